"""What every reader is given (a ReadState) and returns (a FileTable)."""

import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal

import numpy as np

from bmpa.data.import_report import ColumnUse, FileLayout
from bmpa.data.read_options import ReadOptions
from bmpa.data.wording import listed, number_name, quoted
from bmpa.errors import BmpaError
from bmpa.types import Bools, Floats, Ints, Progress, Value

Kind = Literal["unknown", "number", "category", "ignored"]


@dataclass(frozen=True, eq=False)
class Column:
    """The cells under one heading, as numbers or as codes for their distinct texts."""

    name: str
    values: Floats  # numbers, or for text the index into `levels`; NaN where missing
    levels: tuple[str, ...] | None = None  # the distinct texts
    kind: Kind = "unknown"  # as the file declares it
    as_written: "Column | None" = None  # the text before it was merged or parsed

    def cell(self, row: int) -> str:
        """Return the text of one cell, which is empty if the value is missing."""
        value = float(self.values[row])
        if np.isnan(value):
            return ""
        return number_name(value) if self.levels is None else self.levels[int(value)]


@dataclass(frozen=True, eq=False)
class FileTable:
    """A file's columns, before any is chosen as the label or as a feature."""

    columns: list[Column]
    lines: Ints  # for each row, the number under which the user finds it in the file
    label: int | None = None  # the column that the file declares to hold the classes
    named: bool = True  # False if the names of the columns are made up
    decimal: str = "."
    sparse: bool = False  # a column that is not there is all zeros
    image_shape: tuple[int, int] | None = None
    sample: Sequence[Sequence[str]] = ()  # the first rows of a text table, as they are spelled
    # Only for an (X, y) from Python: the label that y had for each class name.
    python_labels: Mapping[str, Value] | None = None

    def place(self, row: int, column: Column) -> str:
        """Return the words by which a message points to a cell."""
        return f"row {self.lines[row]}, column {quoted(column.name)}"


@dataclass
class ReadState:
    """The options, progress and findings of one attempt to read a file.

    The findings outlive an error, so that the preview can show which guess led to it.
    """

    options: ReadOptions
    progress: Progress | None = None
    content: bytes | None = None  # the file's bytes, if it is in memory and not on a disk
    label_hint: str | None = None  # for a test file, the label column of the training set
    known_columns: tuple[ColumnUse, ...] = ()  # for a file to predict, those of the model
    known_decimal: str | None = None  # for a test file or one to predict, that of training
    archive: bytes = b""  # the zip that the table came from, if it holds other files too
    files: dict[str, str] = field(default_factory=dict)  # a label file's fingerprint, by its path
    layout: FileLayout = field(default_factory=FileLayout)
    notes: list[str] = field(default_factory=list)
    encoding_is_uncertain: bool = False  # it was guessed, and is neither UTF-8 nor marked
    _stage: tuple[float, float] = (0.0, 0.0)

    def record_layout(self, **facts: Any) -> None:
        """Record facts about the file's layout, by the names of FileLayout's fields."""
        self.layout = replace(self.layout, **facts)

    def begin_stage(self, until: float) -> None:
        """Start a stage of the work that ends when the fraction `until` of the whole is done."""
        self._stage = (self._stage[1], until)
        self.advance(0.0)

    def advance(self, fraction: float) -> None:
        """Report that a fraction of the current stage is done.

        This raises if the user cancelled.
        """
        if self.progress:
            start, stop = self._stage
            self.progress(start + (stop - start) * min(fraction, 1.0))


def tidy(text: str) -> str:
    """Return text with one form of each accent, single spaces, and no space at either end."""
    return " ".join(unicodedata.normalize("NFC", text).split())


def look_up(table: Sequence[float], codes: Floats | Ints) -> Floats:
    """Return `table[code]` for each code, and NaN where the code is NaN or −1."""
    with_missing_last = np.array([*table, np.nan])
    values: Floats = with_missing_last[np.nan_to_num(codes, nan=-1).astype(np.intp)]
    return values


def text_column(name: str, codes: Floats | Ints, texts: Iterable[str | None]) -> Column:
    """Return a column whose cell i holds `texts[codes[i]]`.

    Equal texts become one level. A text of None or "", and a code of NaN or −1, mean missing.
    """
    levels: dict[str, int] = {}
    index = [levels.setdefault(text, len(levels)) if text else np.nan for text in texts]
    return Column(name, look_up(index, codes), tuple(levels))


def rows_of(column: Column, kept: Bools) -> Column:
    """Return some rows of a column, without the levels that only the other rows held."""
    values = column.values[kept]
    if column.levels is None or column.kind == "category":
        return replace(column, values=values)
    present = set(np.unique(values).tolist())
    texts = (level if i in present else None for i, level in enumerate(column.levels))
    return replace(text_column(column.name, values, texts), kind=column.kind)


def column_names(cells: Sequence[str]) -> list[str]:
    """Return a distinct name for each cell of a header, making one up for a blank cell."""
    names: dict[str, None] = {}
    for number, cell in enumerate(cells, 1):
        name = tidy(cell) or f"column {number}"
        while name in names:
            name += f" ({number})"
        names[name] = None
    return list(names)


def pick(wanted: str, names: Sequence[str], what: str) -> int:
    """Return the index in `names` that the user means: by name, number from 1, first or last."""
    folded = [name.casefold() for name in names]
    key = tidy(wanted).casefold()
    if wanted in names:
        return names.index(wanted)
    if key in folded:
        return folded.index(key)
    if key in ("first", "last"):
        return 0 if key == "first" else len(names) - 1
    if key.isdecimal() and len(key) < 10 and 1 <= int(key) <= len(names):
        return int(key) - 1
    raise BmpaError(f"no {what} is called {quoted(wanted)}; there are {listed(names, 12)}")


def with_labels(table: FileTable, labels: list[int], state: ReadState) -> FileTable:
    """Mark the columns that a file declares as labels. Of several, the user must choose one."""
    if len(labels) < 2:
        return replace(table, label=labels[0] if labels else None)
    if state.options.label is None and state.label_hint is None:
        names = listed([table.columns[i].name for i in labels])
        raise BmpaError(f"the file declares several labels ({names}); choose one as the label")
    columns = [
        replace(c, kind="ignored") if i in labels else c for i, c in enumerate(table.columns)
    ]
    return replace(table, columns=columns)
