"""Turn a text file into UTF-8 with plain line ends, and find lines in it."""

import codecs
import io
import math
import re
from collections.abc import Iterator

import charset_normalizer
from charset_normalizer.constant import IANA_SUPPORTED
from charset_normalizer.utils import iana_name

from bmpa.data.import_report import ENCODING_TITLES
from bmpa.data.readers.table import ReadState
from bmpa.data.wording import quoted
from bmpa.errors import BmpaError

# Left to choose among all code pages, charset_normalizer often misreads a small table.
# It tries UTF-16 and UTF-32 only after a byte-order mark.
_USUAL_ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252"]
# A user who names one of these need not know whether the file starts with a byte-order mark.
_ENCODING_FAMILIES = {
    "utf_8_sig": ["utf_8"],
    "utf_16": ["utf_16", "utf_16_le", "utf_16_be"],
    "utf_32": ["utf_32", "utf_32_le", "utf_32_be"],
}
_CONTROL = re.compile(rb"[\x01-\x08\x0e-\x1a]|\x00+")
_SAMPLE_BYTES = 4096
_MOST_CONTROL_SHARE = 0.04  # with more control characters than this, a file is binary
_NOT_TEXT = (
    "this is neither text nor an .xlsx, .npz or .mat file; if it is text in an unusual encoding, "
    "name that (--encoding)"
)


def to_utf8(content: bytes, state: ReadState) -> bytes:
    """Return the text as UTF-8 without a byte-order mark, each line ending in a line feed."""
    content = _decode(content, state)
    # Files that were joined have a byte-order mark at each joint.
    if not content.isascii():
        content = content.removeprefix(codecs.BOM_UTF8).replace(b"\n" + codecs.BOM_UTF8, b"\n")
    content = content.rstrip(b"\x00\x1a")  # padding, and the end-of-file mark of DOS
    sample = content[:_SAMPLE_BYTES]
    if len(_CONTROL.findall(sample)) > _MOST_CONTROL_SHARE * len(sample):
        raise _wrong_encoding(state.options.encoding)
    if b"\r" in content:
        # Python's csv module on Windows ends lines in \r\r\n unless it is told otherwise.
        ending = b"\r\r\n" if b"\r\r\n" in sample else b"\r\n"
        content = content.replace(ending, b"\n").replace(b"\r", b"\n")
    if b"\0" in content:
        content = content.replace(b"\0", b" ")
    if not content or content.isspace():
        raise BmpaError("the file is empty")
    return content if content.endswith(b"\n") else content + b"\n"


def _decode(content: bytes, state: ReadState) -> bytes:
    """Return the content as UTF-8, from the encoding that the user named.

    Without one, it is the one that a byte-order mark states, else UTF-8, else Windows-1252.
    """
    named = state.options.encoding
    state.record_layout(encoding="")
    match = charset_normalizer.from_bytes(
        content,
        cp_isolation=_USUAL_ENCODINGS if named is None else _encodings_called(named),
        # It would prefer the decoding that looks most like prose, which garbles some tables in
        # valid UTF-8. With no limit and a sample of one character, the first that fits wins.
        threshold=math.inf,
        steps=1,
        chunk_size=1 if named is None else _SAMPLE_BYTES,  # A named UTF-16 has two byte orders.
        preemptive_behaviour=False,  # a cell may say "encoding: x" without meaning this file
    ).best()
    if match is None:
        raise _wrong_encoding(named)
    if match.encoding in ("ascii", "utf_8"):
        state.record_layout(encoding="utf-8")
        return content  # a second copy of a large file would cost time and memory
    encoding = codecs.lookup(match.encoding).name
    state.record_layout(encoding=encoding)
    if named is None and not match.bom:
        state.encoding_is_uncertain = True
        state.notes.append(
            f"Read the text as {ENCODING_TITLES[encoding]}. "
            "If letters look wrong, name its encoding (--encoding)."
        )
    return match.output()


def _encodings_called(name: str) -> list[str]:
    """Return charset_normalizer's names for the encoding that the user calls `name`."""
    try:
        encoding = iana_name(codecs.lookup(name).name, strict=False)
    except (LookupError, ValueError):
        encoding = ""
    if encoding in _ENCODING_FAMILIES:
        return _ENCODING_FAMILIES[encoding]
    if encoding not in IANA_SUPPORTED:
        raise BmpaError(
            f"no text encoding is called {quoted(name)}; "
            "try a name such as utf-8, utf-16, cp1252, latin-1 or shift-jis"
        )
    return [encoding]


def _wrong_encoding(named: str | None) -> BmpaError:
    if named is None:
        return BmpaError(_NOT_TEXT)
    return BmpaError(
        f"this is not text in the encoding {quoted(named)}; name another, or leave it to be guessed"
    )


def lines_from(text: bytes, offset: int = 0) -> Iterator[str]:
    """Return the lines from a byte offset on, with their line ends."""
    stream = io.BytesIO(text)
    stream.seek(offset)
    return map(bytes.decode, stream)


def split_first_word(line: str) -> tuple[str, str]:
    """Return a line's first word and the rest of it. Either may be empty."""
    parts = line.split(maxsplit=1)
    if len(parts) == 2:
        return parts[0], parts[1]
    return line.strip(), ""


def offset_after(text: bytes, lines: int, offset: int = 0) -> int:
    """Return the byte offset that lies a number of `lines` after `offset`."""
    for _ in range(lines):
        offset = text.index(b"\n", offset) + 1
    return offset


def block_end(text: bytes, offset: int, size: int) -> int:
    """Return the end of a block of whole lines that starts at `offset` and is about `size` long."""
    return text.find(b"\n", offset + size) + 1 or len(text)
