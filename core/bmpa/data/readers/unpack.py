"""From a path to the bytes that it holds, out of any compression and within the size limit."""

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
from bmpa.data.readers.table import Reading, pick
from bmpa.data.wording import quoted
from bmpa.errors import BmpaError, Cancelled

_CHUNK = 1 << 22
_KEPT_ON_TRUST = 1 << 28  # a stream that unpacks to more is measured before it is kept
_BENEFIT_OF_DOUBT = 0.85  # the rest of a stream may be less compressed than its start
_MAX_LAYERS = 3
_COMPRESSIONS: dict[bytes, Callable[[io.BytesIO], Any]] = {
    rb"\x1f\x8b": gzip.open,
    rb"BZh[1-9](1AY&SY|\x17rE8P)": bz2.open,
    rb"\xfd7zXZ\x00": lzma.open,
}
_CLUTTER = re.compile(r"(^|/)(__MACOSX/|\.[^./])|/$")
_PROSE = re.compile(r"readme|licen[cs]e|\.(names|md|pdf|html?|docx?|png|jpe?g)$", re.IGNORECASE)


@contextmanager
def damage_reported(what: str) -> Iterator[None]:
    """Libraries answer a damaged file with any exception at all: turn it into a message."""
    try:
        yield
    except (BmpaError, Cancelled, MemoryError):
        raise
    except Exception as error:
        cause = " ".join(str(error).split())[:100] or type(error).__name__
        raise BmpaError(f"the {what} is damaged or cut short ({cause})") from error


def read_bytes(path: Path, reading: Reading) -> tuple[bytes, str]:
    """The file's bytes and their fingerprint."""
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
    reading.advance(0.5)
    return content, hashlib.sha256(content).hexdigest()


def unpack(content: bytes, reading: Reading) -> bytes:
    """Undo gzip, bzip2, xz and zip. Workbooks and .npz files, zips as well, stay whole."""
    for _ in range(_MAX_LAYERS + 1):
        opener = next((o for magic, o in _COMPRESSIONS.items() if re.match(magic, content)), None)
        if opener:
            content = _decompress(content, opener, reading, foresee=True)
        elif zip_kind(content) == "archive":
            content = _member(content, reading)
        else:
            return content
    raise BmpaError(f"it is compressed more than {_MAX_LAYERS} times over")


def zip_kind(content: bytes) -> str | None:
    """One of xlsx, npz and archive, or None if it is no zip."""
    if not content.startswith((b"PK\x03\x04", b"PK\x05\x06")):
        return None
    with damage_reported("zip, .xlsx or .npz file"), zipfile.ZipFile(io.BytesIO(content)) as zipped:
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
    content: bytes, opener: Callable[[io.BytesIO], Any], reading: Reading, foresee: bool
) -> bytes:
    """With `foresee`, a stream that is plainly heading past the limit is refused early."""

    def chunks() -> Iterator[bytes]:
        packed = io.BytesIO(content)
        with damage_reported("compressed file"), opener(packed) as stream:
            while chunk := stream.read(_CHUNK):
                done = packed.tell() / len(content)
                reading.advance(done)
                if foresee and stream.tell() > _KEPT_ON_TRUST:
                    limits.check_bytes(int(_BENEFIT_OF_DOUBT * stream.tell() / done))
                yield chunk

    kept, size = [], 0
    for chunk in _within_limit(chunks()):
        size += len(chunk)
        if size <= _KEPT_ON_TRUST:
            kept.append(chunk)
    return b"".join(kept if size <= _KEPT_ON_TRUST else chunks())


def _within_limit(chunks: Iterator[bytes]) -> Iterator[bytes]:
    size = 0
    for chunk in chunks:
        size += len(chunk)
        limits.check_bytes(size)
        yield chunk


def _member(content: bytes, reading: Reading) -> bytes:
    with damage_reported("zip archive"), zipfile.ZipFile(io.BytesIO(content)) as archive:
        members = archive.infolist()
    sizes = {m.filename: m.file_size for m in members if not _CLUTTER.search(m.filename)}
    names = tuple(name for name in sizes if not _PROSE.search(name)) or tuple(sizes)
    if not names:
        raise BmpaError("the zip archive is empty")
    name = max(names, key=sizes.__getitem__)
    if len(names) > 1:
        reading.found(sheets=names)
        if reading.options.sheet is None:
            reading.notes.append(f"Read {quoted(name)}, the largest of {len(names)} files inside.")
        else:
            name = names[pick(reading.options.sheet, names, "file in the archive")]
            reading.options = replace(reading.options, sheet=None)
        reading.found(sheet=name)
    return _decompress(content, partial(_open_member, name), reading, foresee=False)


def _open_member(name: str, packed: io.BytesIO) -> Any:
    return zipfile.ZipFile(packed).open(name)
