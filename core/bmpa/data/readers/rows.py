"""Read the rows of a text table into columns, block by block.

pandas parses each block. It pads short rows and knows no line numbers, so its answer counts only
if the block is regular: each line is one whole row. Any other block is first checked and tidied
row by row, which is slower.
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
from bmpa.data.readers.cells import MISSING_TEXTS
from bmpa.data.readers.head import TextRow
from bmpa.data.readers.table import Column, ReadState, text_column, tidy
from bmpa.data.readers.text import block_end, lines_from, offset_after
from bmpa.data.wording import counted, number_name
from bmpa.errors import BmpaError
from bmpa.types import Ints

_TIDIED_CELLS = 1 << 21
# Before version 3.1, pandas drops digits unless it is told otherwise. Since then, telling it warns.
_PANDAS_VERSION = tuple(map(int, pd.__version__.split(".")[:2]))
_EXACT_NUMBERS: dict[str, Any] = (
    {"float_precision": "round_trip"} if _PANDAS_VERSION < (3, 1) else {}
)

Splitter = Callable[[Iterator[str], int], Iterator[tuple[TextRow | None, int]]]
"""A Splitter takes lines and the number of the first, and yields each row with the number of the
line after it. It yields None in place of a row that holds no data."""


@dataclass(frozen=True)
class Dialect:
    """What is needed to parse the rows of one text table."""

    names: list[str]
    text_columns: frozenset[int]
    separator: str  # a space stands for any run of white space
    split: Splitter
    irregular: tuple[bytes, ...]  # a block that holds one of these needs `split`
    decimal: str = "."
    columns_with_missing: set[int] = field(default_factory=set)  # found while reading


def read_rows(
    text: bytes, line: int, dialect: Dialect, state: ReadState
) -> tuple[list[Column], Ints]:
    """Return the columns from line number `line` on, and the line number of each row."""
    offset = offset_after(text, line - 1)
    width = len(dialect.names)
    blocks = list(_blocks(text, offset, line, _block_bytes(width)))
    most_rows = blocks[-1][1] - line if blocks else 0
    limits.check_shape(most_rows, width - 1)
    builder = _ColumnBuilder(width, most_rows)
    for end, stop in blocks:
        while line < stop:
            if (frame := _parse_regular(text[offset:end], stop - line, dialect)) is not None:
                builder.add(frame, np.arange(line, stop))
                offset = end
                line = stop
            else:
                frame, lines, after = _parse_tidied(text, offset, line, stop, dialect)
                builder.add(frame, np.array(lines, dtype=np.int64))
                offset = offset_after(text, after - line, offset)
                line = after
            state.advance(offset / len(text))
    if not builder.rows:
        raise BmpaError("there are no rows of data")
    columns = [builder.column(i, name, dialect.decimal) for i, name in enumerate(dialect.names)]
    return columns, np.concatenate(builder.lines)


def _blocks(text: bytes, offset: int, line: int, size: int) -> Iterator[tuple[int, int]]:
    """Yield the byte offset and the line number at which each block ends."""
    while offset < len(text):
        end = block_end(text, offset, size)
        line += int(np.count_nonzero(np.frombuffer(text, np.uint8)[offset:end] == ord("\n")))
        offset = end
        yield end, line


def _block_bytes(width: int) -> int:
    """Return the size of a block. Wide tables get larger ones, as pandas pays for each column."""
    return max(1 << 21, width << 13)


def _parse(block: bytes, separator: str, dialect: Dialect) -> Any:
    """Return a block as a pandas DataFrame.

    Looking for marks such as NA takes time, so only columns that have shown text are searched.
    """
    columns = range(len(dialect.names))
    with_missing = dialect.columns_with_missing
    na_values: Any = [""]
    if with_missing:
        na_values = {i: MISSING_TEXTS if i in with_missing else [""] for i in columns}
    frame = pd.read_csv(
        io.BytesIO(block),
        sep=r"\s+" if separator == " " else separator,
        decimal=dialect.decimal,
        header=None,
        dtype=dict.fromkeys(dialect.text_columns, object) or None,
        na_values=na_values,
        keep_default_na=False,
        skipinitialspace=True,
        low_memory=False,
        **_EXACT_NUMBERS,
    )
    texts = {i for i, kind in zip(columns, frame.dtypes, strict=False) if kind.kind not in "iuf"}
    if unexpected_text := texts - dialect.text_columns - with_missing:
        with_missing |= unexpected_text
        return _parse(block, separator, dialect)
    return frame


def _parse_regular(block: bytes, count: int, dialect: Dialect) -> Any:
    """Return the block as a DataFrame if each of its `count` lines is one whole row, else None."""
    separator = dialect.separator
    width = len(dialect.names)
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
    number_column = next((i for i in range(width) if i not in dialect.text_columns), 0)
    if (
        frame[number_column].dtype.kind not in "iuf"
        and (frame[number_column] == dialect.names[number_column]).any()
    ):
        return None  # the header again, where two files were joined
    last = frame[width - 1].to_numpy()
    if (last == last).all():  # no NaN; on text this is faster than pandas' own check
        return frame
    # A missing value in the last column may be a short row, bare separators or a footnote.
    if separator.encode() * (frame.shape[1] - 1) + b"\n" in block:
        return None
    has_all_separators = block.count(separator.encode()) == count * (frame.shape[1] - 1)
    exact = has_all_separators and separator != " " and b'"' not in block
    return frame if exact and not frame[0].hasnans else None


def _parse_tidied(
    text: bytes, offset: int, line: int, stop: int, dialect: Dialect
) -> tuple[Any, list[int], int]:
    """Return a DataFrame of the rows up to about line `stop`, their lines, and the next line."""
    width = len(dialect.names)
    tidied = io.StringIO()
    lines = []
    after = stop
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


class _ColumnBuilder:
    """Columns that grow by the DataFrame of each block.

    A column may be numbers in one block and text in the next.
    """

    def __init__(self, width: int, most_rows: int) -> None:
        self.rows = 0
        self.lines: list[Ints] = []
        self._values = np.empty((width, most_rows))
        self._texts: dict[int, list[tuple[slice, list[str]]]] = {}

    def add(self, frame: Any, lines: Ints) -> None:
        """Append a block's rows. Text is stored as codes into that block's distinct texts."""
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
        """Return a finished column. If any block held text, the others' numbers become text too."""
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
