"""The reader of LIBSVM and SVMlight files: on each line a label, then index:value pairs."""

import re
from collections.abc import Iterator
from itertools import islice
from typing import NoReturn

import numpy as np

from bmpa.data import limits
from bmpa.data.readers.table import Column, FileTable, ReadState, text_column, tidy
from bmpa.data.readers.text import block_end, lines_from, split_first_word
from bmpa.data.wording import quoted
from bmpa.errors import BmpaError
from bmpa.types import Floats, Ints

_BLOCK_BYTES = 1 << 20
_VALUE = r"(?:[+-]?+(?:\d++[.,]?+\d*+|\.\d++)(?:[eE][+-]?+\d++)?+|(?i:[+-]?inf(?:inity)?|nan)|\?)"
_PAIRS = re.compile(rf"(?:\d++:{_VALUE}(?:\s++|$))*+", re.ASCII)
_QUERY = re.compile(r"^qid:\S*\s*")
_START = re.compile(
    r"\s*(?:[^\s:]+\s+)?(?:[\d,]+\s+)*(?:qid:\S+\s+)?-?\d+:[^\s:;]+(?:\s+\d+:|\s*$)"
)


def recognises(text: bytes) -> bool:
    """Return whether most of the first lines that hold more than a label go on in pairs."""
    lines = islice(filter(None, map(_uncommented, lines_from(text))), 100)
    starts = [_start_of(line) for line in lines]
    longer = [start for start in starts if len(start.split()) > 1]
    in_pairs = sum(bool(_START.match(start)) for start in longer) > len(longer) / 2
    return in_pairs and not _are_clock_times("\n".join(longer))


def _are_clock_times(text: str) -> bool:
    """Return whether each colon is that of a time such as 07:00, in a table of another kind."""
    all_have_minutes = len(re.findall(r":[0-5]\d(?!\d)", text)) == text.count(":")
    return all_have_minutes and bool(re.search(r"[,;]|:0\d", text))


def read(text: bytes, state: ReadState) -> FileTable:
    """Return the table in a LIBSVM file, with zeros for the values that it leaves out."""
    state.record_layout(format="LIBSVM")
    labels: list[str] = []
    lines: list[int] = []
    blocks: list[tuple[Ints, Ints, Floats]] = []
    low = 1  # the lowest feature index so far
    high = 0
    for block in _blocks(text, state):
        rows, indices, values = _entries(block)
        blocks.append((rows + len(lines), indices, values))
        lines += [line for line, _, _ in block]
        labels += [label for _, label, _ in block]
        low = int(indices.min(initial=low))
        high = int(indices.max(initial=high))
        limits.check_shape(len(lines), high + 1 - low)
    by_column = np.zeros((high + 1 - low, len(lines)))
    for rows, indices, values in blocks:
        by_column[indices - low, rows] = values
    if low == 0:
        state.notes.append("The feature indices count from 0.")
    names, codes = np.unique(np.array(labels, dtype=object), return_inverse=True)
    columns = [text_column("label", codes, map(tidy, names))]
    columns += [Column(str(i), values, kind="number") for i, values in enumerate(by_column, low)]
    return FileTable(columns, np.array(lines), label=0, sparse=True)


def _start_of(line: str, length: int = 200) -> str:
    """Return the line, or of a long one the whole words among its first `length` characters."""
    return line if len(line) <= length else line[:length].rsplit(None, 1)[0]


def _uncommented(line: str) -> str:
    return "" if line.startswith(("%", "```")) else line.partition("#")[0].strip()


def _blocks(text: bytes, state: ReadState) -> Iterator[list[tuple[int, str, str]]]:
    """Yield the line number, label and pairs of each row, a megabyte of rows at a time."""
    offset = number = 0
    while offset < len(text):
        end = block_end(text, offset, _BLOCK_BYTES)
        block = []
        for line in text[offset : end - 1].decode().split("\n"):
            number += 1
            if line := _uncommented(line):
                label, pairs = split_first_word(line)
                pairs = _QUERY.sub("", pairs)
                if ":" in label or "," in label or not _PAIRS.fullmatch(pairs):
                    _refuse(number, label, pairs)
                block.append((number, label, pairs))
        yield block
        offset = end
        state.advance(offset / len(text))


def _refuse(line: int, label: str, pairs: str) -> NoReturn:
    if ":" in label:
        raise BmpaError(f"row {line} has no label: it starts with {quoted(label)}")
    if "," in label:
        raise BmpaError(f"row {line} has several labels ({quoted(label)}); each row needs one")
    wrong = next((pair for pair in pairs.split() if not _PAIRS.fullmatch(pair)), pairs)
    raise BmpaError(f"row {line}: {quoted(wrong)} is not of the form index:number")


def _entries(block: list[tuple[int, str, str]]) -> tuple[Ints, Ints, Floats]:
    """Return three arrays: each pair's row within the block, its index and its value."""
    rows = np.repeat(np.arange(len(block)), [pairs.count(":") for _, _, pairs in block] or 0)
    joined = " ".join(pairs for _, _, pairs in block)
    words = joined.replace(":", " ").replace(",", ".").replace("?", "nan").split()
    indices, values = np.array(words, dtype=np.float64).reshape(-1, 2).T
    if indices.max(initial=0) > limits.MAX_FEATURES:
        at = int(np.argmax(indices > limits.MAX_FEATURES))
        raise BmpaError(
            f"row {block[rows[at]][0]} has the feature index {words[2 * at][:20]}, "
            f"over the limit of {limits.MAX_FEATURES:,} features"
        )
    whole = indices.astype(np.int32)
    # One number for each (row, index), so that sorting puts repeats side by side.
    places = np.sort(rows * (limits.MAX_FEATURES + 1) + whole, kind="stable")
    if (twice := places[1:][np.diff(places) == 0]).size:
        row, index = divmod(int(twice[0]), limits.MAX_FEATURES + 1)
        raise BmpaError(f"row {block[row][0]} gives the feature index {index} twice")
    return rows.astype(np.int32), whole, values.copy()
