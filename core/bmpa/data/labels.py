"""Find the column of a table that holds the labels, and list its classes."""

import re
from collections.abc import Container, Iterable
from dataclasses import replace

import numpy as np

from bmpa.data import limits
from bmpa.data.leaving_out import FEW_VALUES, reason_to_leave_out
from bmpa.data.readers.cells import as_text, is_number, parse_number, shortest_spelling
from bmpa.data.readers.table import Column, FileTable, ReadState, look_up, pick
from bmpa.data.wording import MOST_NAMES, listed, quoted
from bmpa.errors import BmpaError

_SURE_NAMES = ("label", "target", "survived", "class")  # "class" is last: it can be a passenger's
_LIKELY_NAMES = re.compile(
    r"labels|classes|klasse|class?e|y|outcome|species|diagnosis|digit"
    r"|(class|label|target)[ _.-]?(label|name|id|class)|.*[ _.]label"
)
_KIND_NAMES = re.compile(r"(?i)(.*[ _.-])?(kind|type|class|category|group|variety|cultivar|wine)")
_UNLIKELY_NAMES = re.compile(r"(?i)sex|gender|country|city|.*(price|cost|charges|income|sales)")
_MANY_CLASSES = 50


def is_label_name(name: str) -> bool:
    """Return whether a column's name suggests that it holds the labels."""
    name = name.strip().casefold()
    return name in _SURE_NAMES or bool(_LIKELY_NAMES.fullmatch(name))


def choose_label(table: FileTable, state: ReadState, excluded: Container[int] = ()) -> int:
    """Return the label's index: the user's choice, else the file's, else a guess not `excluded`."""
    if state.options.label is not None:
        return pick(state.options.label, [column.name for column in table.columns], "column")
    if table.label is not None:
        return table.label
    names = [column.name.casefold() for column in table.columns]
    allowed = [i for i in range(len(names)) if i not in excluded] or [len(names) - 1]
    sure = [i for name in _SURE_NAMES for i in allowed if names[i] == name]
    # A "Class" that is not the last column may be that of a ticket or a school.
    if len(sure) == 1 and (names[sure[0]] != "class" or sure[0] == allowed[-1]):
        return sure[0]
    label = sure[0] if sure else _guess_label(table, allowed)
    others = _possible_labels(table, [i for i in allowed if i != label])
    if len(sure) == 1 and not others:
        return label
    note = f"Took {quoted(table.columns[label].name)} as the label"
    if others:
        most = MOST_NAMES if len(others) <= MOST_NAMES else 5
        note += f"; {listed(others, most)} could be it too (--label)"
    state.notes.append(note + ".")
    return label


def _possible_labels(table: FileTable, indices: Iterable[int]) -> list[str]:
    """Return the names of those columns that hold classes, with any that is named so first."""
    # A thousand rows are enough to tell, and keep a large table quick.
    rows = slice(None, None, len(table.lines) // 1000 + 1)
    fitting = [i for i in indices if 1 < _class_count(table.columns[i], rows) <= _MANY_CLASSES]
    names = [table.columns[i].name for i in fitting if not reason_to_leave_out(table, i)]
    return sorted(names, key=lambda name: not is_label_name(name))


def _guess_label(table: FileTable, allowed: list[int]) -> int:
    """Return a column that is named like a label and holds classes, or else one of the two ends."""
    columns = table.columns
    has_x = len(columns) > 2 and any(column.name.casefold() == "x" for column in columns)
    for i in reversed(allowed):
        is_coordinate = has_x and columns[i].name.casefold() == "y"
        if is_label_name(columns[i].name) and not is_coordinate and _class_count(columns[i]) > 1:
            return i

    def is_informative(i: int) -> bool:
        values = columns[i].values
        return bool((values != values[0]).any()) and not reason_to_leave_out(table, i)

    end = allowed[-1]
    first = next(filter(is_informative, allowed), end)
    last = next(filter(is_informative, reversed(allowed)), end)
    # A file of one class still has a label, and it is the column that never changes.
    if _class_count(columns[end]) == 1 and not _class_count(columns[last]):
        has_text_classes = any(column.levels and _class_count(column) > 1 for column in columns)
        if not has_text_classes and (columns[end].levels or not _class_count(columns[first])):
            return end
    return first if first < last and _first_is_label(table, columns[first : last + 1]) else last


def _first_is_label(table: FileTable, columns: list[Column]) -> bool:
    """Return whether the first of `columns` holds classes, and stands out more than the last."""
    first, *middle, last = columns
    last_count = _class_count(last)
    if not _class_count(first) or (last.levels and last_count):
        return False
    is_only_text = bool(first.levels) and not any(c.levels and _class_count(c) > 1 for c in middle)
    if table.named:
        # A first column such as "bedrooms" may be a feature for predicting the last.
        stems = [column.name.rstrip("0123456789.,") for column in columns[-2:]]
        ends_series = stems[0] == stems[1]  # as V12 and V13 do
        may_be_label = is_only_text or ends_series or _KIND_NAMES.fullmatch(first.name)
        is_unlikely = _UNLIKELY_NAMES.fullmatch(first.name) or _UNLIKELY_NAMES.fullmatch(last.name)
        if not may_be_label or is_unlikely or is_label_name(last.name):
            return False
    # In a table of images the last column is a corner pixel, which is 0 in every row.
    if not last_count or not table.columns[-1].values.any():
        return True
    if first.levels:
        is_like_the_rest = bool(middle) and all(map(_class_count, middle[-5:]))
        return is_only_text and (last_count > 2 or is_like_the_rest)
    has_gaps = np.nanmax(last.values) - np.nanmin(last.values) >= last_count
    return bool(has_gaps) and last_count > FEW_VALUES >= _class_count(first)


def _class_count(column: Column, rows: slice = slice(None), chosen: bool = False) -> int:
    """Return how many classes the column would give, or 0 if it holds measurements or names."""
    values = column.values[rows]
    values = values[np.isfinite(values)]
    distinct = np.unique(values)
    count = len(distinct)
    if column.levels:
        plausible = column.kind == "category" or count <= max(FEW_VALUES, 0.8 * len(values))
    elif (distinct % 1).any():
        plausible = count <= min(FEW_VALUES, len(values) / 3)
    elif count <= FEW_VALUES:
        plausible = count < max(len(values), 4)
    else:
        # Many whole numbers must recur. Very many must also count up from 0 or 1.
        counts_up = distinct[0] in (0, 1) and distinct[-1] < 1.25 * count
        recur = count <= len(values) * (0.8 if counts_up else 1 / 3)
        are_codes = counts_up or count <= _MANY_CLASSES
        plausible = recur and (chosen or (are_codes and not _UNLIKELY_NAMES.fullmatch(column.name)))
    return count if plausible and count <= limits.MAX_CLASSES else 0


def read_classes(table: FileTable, label: int, state: ReadState) -> Column:
    """Return the label column with its classes as levels, in sorted order."""
    column = table.columns[label]
    if not np.isfinite(column.values).any():
        raise BmpaError(f"the label column {quoted(column.name)} is empty")
    if not _class_count(column):
        if state.options.label is None or not _class_count(column, chosen=True):
            raise BmpaError(_why_not_classes(table, column))
        state.notes.append(f"{quoted(column.name)} looks continuous; each number is a class.")
    if column.levels is None:
        _note_merged_spellings(table, label, state)
        column = _with_leading_zeros(as_text(column), column.as_written)
    names = column.levels or ()
    try:
        classes = sorted(names, key=float)
    except ValueError:
        classes = sorted(names)
    if len(classes) == 1:
        state.notes.append(f"There is only one class, {quoted(classes[0])}.")
    positions = [classes.index(name) for name in names]
    return Column(column.name, look_up(positions, column.values), tuple(classes))


def _with_leading_zeros(classes: Column, as_written: Column | None) -> Column:
    """Return the classes with the name 007 in place of 7, if the file always writes it so."""
    written = as_written.levels if as_written else None
    spellings: dict[str, list[str]] = {}
    for text in filter(str.isdecimal, written or ()):
        spellings.setdefault(text.lstrip("0") or "0", []).append(text)
    only_spelling = {name: texts[0] for name, texts in spellings.items() if len(texts) == 1}
    names = (only_spelling.get(name, name) for name in classes.levels or ())
    return replace(classes, levels=tuple(names))


def _note_merged_spellings(table: FileTable, label: int, state: ReadState) -> None:
    """Add a note if labels such as 1.1 and 1.10 became one class, as they may mean two."""
    cells = (row[label].strip().replace(",", ".") for row in table.sample)
    spellings: dict[float, str] = {}
    for cell in map(shortest_spelling, filter(is_number, cells)):
        if (first := spellings.setdefault(parse_number(cell, "."), cell)) != cell:
            state.notes.append(
                f"Counted the labels {quoted(first)} and {quoted(cell)} as one class: "
                "they are the same number. To keep them apart, put a letter before each label."
            )
            return


def _why_not_classes(table: FileTable, column: Column) -> str:
    """Return the message that says why a column cannot be the label, and what to do."""
    known = np.isfinite(column.values)
    count = len(np.unique(column.values[known]))
    fractional = np.where(known, column.values, 0) % 1 != 0
    row = int(np.argmax(fractional if fractional.any() else known))
    problem = "has too many values for classes" if column.levels else "looks continuous"
    problem += f" ({count:,} different values in {len(known):,} rows)"
    if count > limits.MAX_CLASSES and not fractional.any():
        problem += f", and the limit is {limits.MAX_CLASSES:,} classes"
    others = _possible_labels(table, range(len(table.columns)))
    remedy = f"; choose another, such as {listed(others, FEW_VALUES)} (--label)" if others else ""
    if _class_count(column, chosen=True):
        remedy += "; if its numbers do stand for classes, choose it yourself (--label)"
    remedy = remedy or "; if the labels are in another file, name that (--label)"
    example = f"row {table.lines[row]} holds {quoted(column.cell(row))}"
    return f"the label column {quoted(column.name)} {problem}: {example}{remedy}"
