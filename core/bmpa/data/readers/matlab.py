"""The reader of MATLAB's .mat files, up to version 7.

SciPy's reader can crash the interpreter on a damaged file. So it runs in a process of its own,
which hands back an .npz.
"""

import struct
import subprocess
import tempfile
from pathlib import Path

from bmpa.child_process import start_child
from bmpa.data import limits
from bmpa.data.readers import mat_to_npz, numpy_files
from bmpa.data.readers.table import FileTable, ReadState
from bmpa.errors import BmpaError


def recognises(content: bytes) -> bool:
    """Return whether the bytes start as a MATLAB file does."""
    if content.startswith(b"MATLAB ") and b"MAT-file" in content[:128]:
        return True
    # Version 4 has no signature: a small type code, two sizes, a flag, and a name's length.
    kind, _, _, imaginary, name = struct.unpack("<5I", content[:20].ljust(20, b"x"))
    return bool(kind < 53 and imaginary < 2 and 1 < name < 65)


def read(content: bytes, state: ReadState) -> FileTable:
    """Return the table in a MATLAB file."""
    state.record_layout(format="MATLAB file")
    if content.startswith(b"MATLAB 7.3"):
        raise BmpaError("MATLAB's version 7.3 files cannot be read; save it with the option -v7")
    return numpy_files.read(_to_npz(content, state), state, "MATLAB file")


def _to_npz(content: bytes, state: ReadState) -> bytes:
    with tempfile.TemporaryDirectory() as folder:
        mat, npz = Path(folder, "in.mat"), Path(folder, "out.npz")
        mat.write_bytes(content)
        with start_child(mat_to_npz.main, mat, npz, str(limits.MAX_CELLS)) as process:
            try:
                while not _has_ended(process):
                    state.advance(0.0)  # this lets the user cancel
            finally:
                process.kill()
        if process.returncode == mat_to_npz.TOO_LARGE:
            raise BmpaError(f"its arrays are over the limit of {limits.MAX_CELLS:,} values")
        if process.returncode:
            raise BmpaError("the MATLAB file is damaged or cut short")
        return npz.read_bytes()


def _has_ended(process: subprocess.Popen[bytes]) -> bool:
    try:
        process.wait(timeout=0.05)
    except subprocess.TimeoutExpired:
        return False
    return True
