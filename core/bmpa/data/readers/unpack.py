"""Read a file's bytes and undo any compression, within the size limit."""

import bz2
import gzip
import hashlib
import io
import lzma
import re
import zipfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from bmpa.data import limits
from bmpa.data.read_options import ReadOptions
from bmpa.data.readers.table import ReadState, pick
from bmpa.data.wording import quoted
from bmpa.errors import BmpaError, Cancelled

_CHUNK = 1 << 22
_ONE_PASS_BYTES = 1 << 28  # a stream that unpacks to more is measured before it is kept
_ESTIMATE_FACTOR = 0.85  # the rest of a stream may be less compressed than its start
_MAX_LAYERS = 3
_COMPRESSIONS: dict[bytes, Callable[[io.BytesIO], Any]] = {
    rb"\x1f\x8b": gzip.open,
    rb"BZh[1-9](1AY&SY|\x17rE8P)": bz2.open,
    rb"\xfd7zXZ\x00": lzma.open,
}
_HIDDEN_OR_FOLDER = re.compile(r"(^|/)(__MACOSX/|\.[^./])|/$")
_DOCUMENTATION = re.compile(
    r"readme|licen[cs]e|\.(names|md|pdf|html?|docx?|png|jpe?g)$", re.IGNORECASE
)


@contextmanager
def reporting_damage(what: str) -> Iterator[None]:
    """Turn any exception that a library raises on a damaged file into a BmpaError."""
    try:
        yield
    except (BmpaError, Cancelled, MemoryError):
        raise
    except Exception as error:
        cause = " ".join(str(error).split())[:100] or type(error).__name__
        raise BmpaError(f"the {what} is damaged or cut short ({cause})") from error


def read_bytes(path: Path, state: ReadState) -> tuple[bytes, str]:
    """Return the file's bytes and their fingerprint."""
    if state.content is not None:
        return state.content, hashlib.sha256(state.content).hexdigest()
    if path.is_dir():
        raise BmpaError("this is a folder, not a file")
    try:
        size = path.stat().st_size
        limits.check_bytes(size)
        with path.open("rb") as file:
            if size:
                content = file.read(size)
            else:  # a pipe has no size to go by
                content = b"".join(_within_limit(iter(partial(file.read, _CHUNK), b"")))
    except OSError as error:
        raise BmpaError(f"it cannot be opened ({error.strerror or error})") from error
    state.advance(0.5)
    return content, hashlib.sha256(content).hexdigest()


def unpack(content: bytes, state: ReadState) -> bytes:
    """Undo gzip, bzip2, xz and zip. Workbooks and .npz files, zips as well, stay whole."""
    for _ in range(_MAX_LAYERS + 1):
        opener = next((o for magic, o in _COMPRESSIONS.items() if re.match(magic, content)), None)
        if opener:
            content = _decompress(content, opener, state, refuse_early=True)
        elif zip_kind(content) == "archive":
            content = _member(content, state)
        else:
            return content
    raise BmpaError(f"it is compressed more than {_MAX_LAYERS} times over")


def zip_kind(content: bytes) -> str | None:
    """Return "xlsx", "npz" or "archive" for a zip file, and None for anything else."""
    if not content.startswith((b"PK\x03\x04", b"PK\x05\x06")):
        return None
    with (
        reporting_damage("zip, .xlsx or .npz file"),
        zipfile.ZipFile(io.BytesIO(content)) as zipped,
    ):
        names = zipped.namelist()
        limits.check_bytes(sum(member.file_size for member in zipped.infolist()))
        if any(member.flag_bits & 1 for member in zipped.infolist()):
            raise BmpaError("the zip archive is protected by a password; unpack it first")
    if "xl/workbook.xml" in names:
        return "xlsx"
    if "[Content_Types].xml" in names or "mimetype" in names:
        raise BmpaError(
            "this office document is no Excel .xlsx workbook; save it as one, or as CSV"
        )
    return "npz" if names and all(name.endswith(".npy") for name in names) else "archive"


def _decompress(
    content: bytes, opener: Callable[[io.BytesIO], Any], state: ReadState, refuse_early: bool
) -> bytes:
    """Return the unpacked bytes, without ever holding much of a file that is over the limit.

    With `refuse_early`, the size is extrapolated, and one that will be far too large is refused.
    """

    def chunks() -> Iterator[bytes]:
        packed = io.BytesIO(content)
        with reporting_damage("compressed file"), opener(packed) as stream:
            while chunk := stream.read(_CHUNK):
                done = packed.tell() / len(content)
                state.advance(done)
                if refuse_early and stream.tell() > _ONE_PASS_BYTES:
                    limits.check_bytes(int(_ESTIMATE_FACTOR * stream.tell() / done))
                yield chunk

    kept = []
    size = 0
    for chunk in _within_limit(chunks()):
        size += len(chunk)
        if size <= _ONE_PASS_BYTES:
            kept.append(chunk)
    if size <= _ONE_PASS_BYTES:
        return b"".join(kept)
    return b"".join(chunks())  # the first pass only measured it


def _within_limit(chunks: Iterator[bytes]) -> Iterator[bytes]:
    size = 0
    for chunk in chunks:
        size += len(chunk)
        limits.check_bytes(size)
        yield chunk


def _member(content: bytes, state: ReadState) -> bytes:
    """Return the file of a zip archive that the user named, or else the largest."""
    with reporting_damage("zip archive"), zipfile.ZipFile(io.BytesIO(content)) as archive:
        members = archive.infolist()
    sizes = {m.filename: m.file_size for m in members if not _HIDDEN_OR_FOLDER.search(m.filename)}
    names = tuple(name for name in sizes if not _DOCUMENTATION.search(name)) or tuple(sizes)
    if not names:
        raise BmpaError("the zip archive is empty")
    name = max(names, key=sizes.__getitem__)
    if len(names) > 1:
        state.archive = content
        state.record_layout(sheets=names)
        if state.options.sheet is None:
            state.notes.append(f"Read {quoted(name)}, the largest of {len(names)} files inside.")
        else:
            name = names[pick(state.options.sheet, names, "file in the archive")]
            state.options = replace(state.options, sheet=None)
        state.record_layout(sheet=name)
    return _decompress(content, partial(_open_member, name), state, refuse_early=False)


def read_member(archive: bytes, name: str) -> bytes:
    """Return one file of a zip archive."""
    state = ReadState(ReadOptions())
    return _decompress(archive, partial(_open_member, name), state, refuse_early=False)


def _open_member(name: str, packed: io.BytesIO) -> Any:
    return zipfile.ZipFile(packed).open(name)
