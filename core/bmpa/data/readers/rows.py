"""The rows of a text table, read into columns block by block.

pandas parses each block. It pads short rows and knows no line numbers, so its answer counts only
if the block proves regular. Any other block is first checked and tidied row by row.
"""

import csv
import io
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from itertools import islice
from typing import Any

import numpy as np
import pandas as pd

from bmpa.data import limits
from bmpa.data.readers.cells import GAPS
from bmpa.data.readers.head import Row
from bmpa.data.readers.table import Column, Reading, text_column, tidy
from bmpa.data.readers.text import block_end, lines_from, offset_after
from bmpa.data.wording import counted, number_name
from bmpa.errors import BmpaError
from bmpa.types import Ints

_TIDIED_CELLS = 1 << 21

Splitter = Callable[[Iterator[str], int], Iterator[tuple[Row | None, int]]]
"""Given lines and the number of the first, yields each row (None for one that holds no data)
with the number of the line after it."""


@dataclass(frozen=True)
class Dialect:
    names: list[str]
    text_columns: frozenset[int]
    separator: str  # a space stands for any run of white space
    split: Splitter
    irregular: tuple[bytes, ...]  # a block that holds one of these needs `split`
    decimal: str = "."
    gappy_columns: set[int] = field(default_factory=set)  # found while reading


def read_rows(
    text: bytes, line: int, dialect: Dialect, reading: Reading
) -> tuple[list[Column], Ints]:
    """The columns from line number `line` on, and the line of each row."""
    offset, width = offset_after(text, line - 1), len(dialect.names)
    blocks = list(_blocks(text, offset, line, _block_bytes(width)))
    most_rows = blocks[-1][1] - line if blocks else 0
    limits.check_shape(most_rows, width - 1)
    store = _Store(width, most_rows)
    for end, stop in blocks:
        while line < stop:
            if (frame := _parse_regular(text[offset:end], stop - line, dialect)) is not None:
                store.add(frame, np.arange(line, stop))
                offset, line = end, stop
            else:
                frame, lines, after = _parse_tidied(text, offset, line, stop, dialect)
                store.add(frame, np.array(lines, dtype=np.int64))
                offset, line = offset_after(text, after - line, offset), after
            reading.advance(offset / len(text))
    if not store.rows:
        raise BmpaError("there are no rows of data")
    columns = [store.column(i, name, dialect.decimal) for i, name in enumerate(dialect.names)]
    return columns, np.concatenate(store.lines)


def _blocks(text: bytes, offset: int, line: int, size: int) -> Iterator[tuple[int, int]]:
    """The offset and the line number at which each block ends."""
    while offset < len(text):
        end = block_end(text, offset, size)
        line += int(np.count_nonzero(np.frombuffer(text, np.uint8)[offset:end] == ord("\n")))
        offset = end
        yield end, line


def _block_bytes(width: int) -> int:
    """pandas spends time on each column of each block, so wide tables get larger blocks."""
    return max(1 << 21, width << 13)


def _parse(block: bytes, separator: str, dialect: Dialect) -> Any:
    """Looking for gaps such as NA takes time, so only columns that have shown text get it."""
    columns, gappy = range(len(dialect.names)), dialect.gappy_columns
    frame = pd.read_csv(
        io.BytesIO(block),
        sep=r"\s+" if separator == " " else separator,
        decimal=dialect.decimal,
        header=None,
        dtype=dict.fromkeys(dialect.text_columns, object) or None,
        na_values={i: GAPS if i in gappy else [""] for i in columns} if gappy else [""],
        keep_default_na=False,
        skipinitialspace=True,
        low_memory=False,
    )
    texts = {i for i, kind in zip(columns, frame.dtypes, strict=False) if kind.kind not in "iuf"}
    if surprises := texts - dialect.text_columns - gappy:
        gappy |= surprises
        return _parse(block, separator, dialect)
    return frame


def _parse_regular(block: bytes, count: int, dialect: Dialect) -> Any:
    """The block's frame if each of its `count` lines is one whole row, else None."""
    separator, width = dialect.separator, len(dialect.names)
    if not separator.isascii() or separator == dialect.decimal:
        return None
    if any(mark in block for mark in dialect.irregular):
        return None
    try:
        frame = _parse(block, separator, dialect)
    except (ValueError, OverflowError):
        return None
    if len(frame) != count or frame.shape[1] < width:
        return None
    if frame.shape[1] > width and frame.iloc[:, width:].notna().any(axis=None):
        return None
    probe = next((i for i in range(width) if i not in dialect.text_columns), 0)
    if frame[probe].dtype.kind not in "iuf" and (frame[probe] == dialect.names[probe]).any():
        return None  # the header again, where two files were joined
    last = frame[width - 1].to_numpy()
    if (last == last).all():  # no NaN; on text this is faster than pandas' own check
        return frame
    # A gap in the last column may be a short row, a row of bare separators, or a footnote.
    if separator.encode() * (frame.shape[1] - 1) + b"\n" in block:
        return None
    counted_out = block.count(separator.encode()) == count * (frame.shape[1] - 1)
    exact = counted_out and separator != " " and b'"' not in block
    return frame if exact and not frame[0].hasnans else None


def _parse_tidied(
    text: bytes, offset: int, line: int, stop: int, dialect: Dialect
) -> tuple[Any, list[int], int]:
    """A frame of the rows up to about line `stop`, their lines, and the line to go on from."""
    width, tidied, lines, after = len(dialect.names), io.StringIO(), [], stop
    writer = csv.writer(tidied, delimiter=";", lineterminator="\n", quoting=csv.QUOTE_ALL)
    for row, after in dialect.split(lines_from(text, offset), line):
        if row:
            size = len(row.cells)
            if size < width or (size > width and row.extent > width):
                raise BmpaError(f"row {row.line} has {counted(size, 'value')}, not {width}")
            writer.writerow(row.cells[:width])
            lines.append(row.line)
        if after >= stop or len(lines) >= max(_TIDIED_CELLS // width, 1000):
            break
    try:
        frame = _parse(tidied.getvalue().encode(), ";", dialect) if lines else pd.DataFrame()
    except OverflowError:
        raise BmpaError(f"a number from row {line} on has hundreds of digits") from None
    return frame, lines, after


class _Store:
    """Gathers frames into columns. A column may be numbers in one frame and text in the next."""

    def __init__(self, width: int, most_rows: int) -> None:
        self.rows = 0
        self.lines: list[Ints] = []
        self._values = np.empty((width, most_rows))
        self._texts: dict[int, list[tuple[slice, list[str]]]] = {}

    def add(self, frame: Any, lines: Ints) -> None:
        span = slice(self.rows, self.rows + len(lines))
        for i, series in islice(frame.items(), len(self._values)):
            if series.dtype.kind in "iuf":
                self._values[i, span] = series.to_numpy()
            else:
                self._values[i, span], texts = pd.factorize(series.to_numpy(object))
                self._texts.setdefault(i, []).append((span, [tidy(str(t)) for t in texts]))
        self.rows = span.stop
        self.lines.append(lines)

    def column(self, index: int, name: str, decimal: str) -> Column:
        values = self._values[index, : self.rows]
        if index not in self._texts:
            return Column(name, values)
        texts: list[str] = []
        numeric = np.ones(self.rows, dtype=bool)
        for span, more in self._texts[index]:
            values[span] = np.where(values[span] < 0, -1, values[span] + len(texts))
            numeric[span] = False
            texts += more
        codes, numbers = pd.factorize(values[numeric])
        values[numeric] = np.where(codes < 0, -1, codes + len(texts))
        texts += [number_name(number).replace(".", decimal) for number in numbers.tolist()]
        return text_column(name, values, texts)
