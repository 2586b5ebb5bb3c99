"""The rows of a text table, read into columns block by block.

pandas parses each block. It pads short rows and knows no line numbers, so its answer counts only
if the block proves regular. Any other block is first checked and tidied row by row.
"""

import csv
import io
from collections.abc import Callable, Iterator
from dataclasses import dataclass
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

_TIDIED_CELLS = 1 << 19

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


def read_rows(
    text: bytes, line: int, dialect: Dialect, reading: Reading
) -> tuple[list[Column], Ints]:
    """The columns from line number `line` on, and the line of each row."""
    offset, width = offset_after(text, line - 1), len(dialect.names)
    limits.check_shape(0, width - 1)
    parts: list[list[Any]] = [[] for _ in range(width)]
    lines: list[Ints] = []
    while offset < len(text):
        end = block_end(text, offset, _block_bytes(width))
        block = text[offset:end]
        count = int(np.count_nonzero(np.frombuffer(block, np.uint8) == ord("\n")))
        limits.check_shape(sum(map(len, lines)) + count, width - 1)
        if (frame := _parse_regular(block, count, dialect)) is not None:
            lines.append(np.arange(line, line + count))
            offset, line = end, line + count
        else:
            frame, numbers, after = _parse_tidied(text, offset, line, line + count, dialect)
            lines.append(np.array(numbers, dtype=np.int64))
            offset, line = offset_after(text, after - line, offset), after
        for part, (_, series) in zip(parts, frame.items(), strict=False):
            numeric = series.dtype.kind in "iuf"
            part.append(series.to_numpy() if numeric else pd.factorize(series.to_numpy(object)))
        reading.advance(0.95 * offset / len(text))
    if not any(map(len, lines)):
        raise BmpaError("there are no rows of data")
    columns = []
    for name, part in zip(dialect.names, parts, strict=True):
        columns.append(_join(name, part, dialect.decimal))
        part.clear()
        reading.advance(0.95 + 0.05 * len(columns) / width)
    return columns, np.concatenate(lines)


def _block_bytes(width: int) -> int:
    """pandas spends time on each column of each block, so wide tables get larger blocks."""
    return max(1 << 22, width << 13)


def _parse(block: bytes, separator: str, dialect: Dialect) -> Any:
    texts = dialect.text_columns
    gaps = {i: [""] if i in texts else GAPS for i in range(len(dialect.names))}
    return pd.read_csv(
        io.BytesIO(block),
        sep=r"\s+" if separator == " " else separator,
        decimal=dialect.decimal,
        header=None,
        dtype=dict.fromkeys(texts, object),
        na_values=gaps if texts else GAPS,
        keep_default_na=False,
        skipinitialspace=True,
        low_memory=False,
    )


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
    if not frame[width - 1].hasnans:
        return frame
    # A gap in the last column may be a short row, or a row of bare separators.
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


def _join(name: str, parts: list[Any], decimal: str) -> Column:
    """One column from its blocks, each of them numbers or a pair of codes and texts."""
    if not any(isinstance(part, tuple) for part in parts):
        return Column(name, np.concatenate(parts, dtype=np.float64))
    codes, texts = [], list[str]()
    for part in parts:
        if isinstance(part, tuple):
            block_codes, block_texts = part[0], [tidy(str(text)) for text in part[1]]
        else:
            block_codes, numbers = pd.factorize(part.astype(np.float64))
            block_texts = [number_name(n).replace(".", decimal) for n in numbers.tolist()]
        codes.append(np.where(block_codes < 0, -1, block_codes + len(texts)))
        texts += block_texts
    return text_column(name, np.concatenate(codes), texts)
