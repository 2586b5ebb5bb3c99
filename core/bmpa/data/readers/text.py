"""Text in any common encoding, brought to UTF-8 with plain line ends."""

import codecs
import io
import re
from collections.abc import Iterator

from bmpa.data.readers.table import Reading
from bmpa.errors import BmpaError

_MARKS = (
    (codecs.BOM_UTF32_LE, "UTF-32"),
    (codecs.BOM_UTF32_BE, "UTF-32"),
    (codecs.BOM_UTF16_LE, "UTF-16"),
    (codecs.BOM_UTF16_BE, "UTF-16"),
)
_CONTROL = re.compile(rb"[\x01-\x08\x0e-\x1a]|\x00+")
_SAMPLE = 4096


def to_utf8(content: bytes, reading: Reading) -> bytes:
    """UTF-8 without a byte-order mark, in which every line ends in a line feed."""
    if wide := _wide_encoding(content):
        try:
            content = content.decode(wide).encode()
        except UnicodeError:
            raise BmpaError(f"the {wide} text is damaged or cut short") from None
    content = content.removeprefix(codecs.BOM_UTF8).rstrip(b"\x00\x1a")
    sample = content[:_SAMPLE]
    if len(_CONTROL.findall(sample)) > 0.04 * len(sample):
        raise BmpaError("this is neither text nor an .xlsx, .npz or .mat file")
    if not content.isascii():
        try:
            content.decode()
        except UnicodeError:
            content = content.decode("cp1252", errors="replace").encode()
            reading.notes.append("The text is not UTF-8, and was read as Windows-1252.")
        content = content.replace(b"\n" + codecs.BOM_UTF8, b"\n")  # where files were joined
    if b"\r" in content:
        # Python's csv module on Windows ends lines in \r\r\n unless it is told otherwise.
        ending = b"\r\r\n" if b"\r\r\n" in sample else b"\r\n"
        content = content.replace(ending, b"\n").replace(b"\r", b"\n")
    if b"\0" in content:
        content = content.replace(b"\0", b" ")
    if not content or content.isspace():
        raise BmpaError("the file is empty")
    return content if content.endswith(b"\n") else content + b"\n"


def lines_from(text: bytes, offset: int = 0) -> Iterator[str]:
    """The lines from a byte offset on, with their line ends."""
    stream = io.BytesIO(text)
    stream.seek(offset)
    return map(bytes.decode, stream)


def offset_after(text: bytes, lines: int, offset: int = 0) -> int:
    for _ in range(lines):
        offset = text.index(b"\n", offset) + 1
    return offset


def block_end(text: bytes, offset: int, size: int) -> int:
    """Where the whole lines end that make up about `size` bytes from `offset`."""
    return text.find(b"\n", offset + size) + 1 or len(text)


def _wide_encoding(content: bytes) -> str | None:
    for mark, encoding in _MARKS:
        if content.startswith(mark):
            return encoding
    sample = content[:_SAMPLE]
    even, odd = sample[::2].count(0), sample[1::2].count(0)
    if max(even, odd) > len(sample) / 3 and min(even, odd) < len(sample) / 20:
        return "UTF-16-LE" if odd > even else "UTF-16-BE"
    return None
