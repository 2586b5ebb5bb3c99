"""Tell file formats apart by their content, and hand each to its reader."""

import re

from bmpa.data.readers import libsvm, matlab, numpy_files
from bmpa.data.readers.table import FileTable, ReadState
from bmpa.data.readers.text import to_utf8
from bmpa.data.readers.unpack import unpack, zip_kind
from bmpa.errors import BmpaError

_UNSUPPORTED = {
    rb"\xd0\xcf\x11\xe0": "an old .xls or a protected workbook; save it as plain .xlsx or CSV",
    rb"PAR1\x15": "a Parquet file; save it as CSV",
    rb"ARROW1\0": "a Feather file; save it as CSV",
    rb"\x89HDF": "an HDF5 file; save it as .npz or CSV",
    rb"\x80[\x02-\x05]": "a Python pickle, which is unsafe to load; save it as .npz or CSV",
    rb"SQLite format 3\0": "an SQLite database; export a table as CSV",
    rb"(?s).{257}ustar[\0 ]": "a tar archive; unpack it first",
    rb"7z\xbc\xaf|Rar!\x1a|\x28\xb5\x2f\xfd": "a 7z, RAR or Zstandard archive; unpack it first",
    rb"%PDF-|\x89PNG|\xff\xd8\xff|GIF8[79]a": "a picture or a PDF, not a table",
    rb"(?i)\s*<(!doctype|html|\?xml)": "a web page or XML, not a table",
    rb'\s*(\[\s*)?\{\s*"[^"\n]*"\s*:': "JSON; save it as CSV",
    rb"version https://git-lfs": "a Git LFS pointer; fetch the data with `git lfs pull`",
}


def read_content(content: bytes, state: ReadState) -> FileTable:
    """Return the table in a file's bytes, whatever their format and compression."""
    state.begin_stage(until=0.15)
    content = unpack(content, state)
    state.begin_stage(until=0.85)
    for signature, what in _UNSUPPORTED.items():
        if re.match(signature, content[:1000]):
            raise BmpaError(f"this is {what}")
    kind = zip_kind(content)
    if kind == "npz" or content.startswith(b"\x93NUMPY"):
        return numpy_files.read(content, state)
    if matlab.recognises(content):
        return matlab.read(content, state)
    if kind == "xlsx":
        from bmpa.data.readers import excel

        return excel.read(content, state)
    text = to_utf8(content, state)
    if state.options.separator is None and libsvm.recognises(text):
        return libsvm.read(text, state)
    from bmpa.data.readers import arff, delimited  # these import pandas

    return arff.read(text, state) if arff.recognises(text) else delimited.read(text, state)
