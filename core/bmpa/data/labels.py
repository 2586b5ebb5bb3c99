"""Which column of a table holds the classes, and what they are."""

import re
from collections.abc import Iterable

import numpy as np

from bmpa.data import limits
from bmpa.data.features import reason_to_leave_out
from bmpa.data.readers.cells import as_text, is_number, parse_number, spelled
from bmpa.data.readers.table import Column, Reading, Table, pick
from bmpa.data.wording import listed, quoted
from bmpa.errors import BmpaError

# These say what a column is for. The other names count only if the column looks the part.
_SURE_NAMES = ("label", "class", "target")
_FOREIGN_NAMES = ("klasse", "classe", "clase")
_LIKELY_NAMES = ("labels", "classes", "y", "outcome", "species", "diagnosis", "survived", "digit")
_NAMES = _SURE_NAMES + _FOREIGN_NAMES + _LIKELY_NAMES
_COMPOUND = re.compile(r"(class|label|target)[ _.-]?(label|name|id|class)|.*[ _.](label)")
# These speak for or against a first column, where the last one could be a quantity to predict.
_SORTS = re.compile(
    r"(.*[ _.-])?(kind|type|class|category|group|variety|cultivar|wine|lett?e?r|activity)"
)
_TRAITS = re.compile(
    r"sex|gender|country|state|city|town|region|month|(week)?day|season|make|brand"
)
_QUANTITIES = re.compile(
    r".*price|(.*[ _.-])?(cost|charges|salary|income|wage|rent|sales|revenue|profit|amount"
    r"|count|cnt|yield|mpg|medv|output|response|target)"
)
_FEW = 10
_MANY = 50


def is_label_name(name: str) -> bool:
    name = name.strip().casefold()
    return name in _NAMES or bool(_COMPOUND.fullmatch(name))


def choose_label(table: Table, reading: Reading) -> int:
    names = [column.name for column in table.columns]
    if reading.options.label is not None:
        return pick(reading.options.label, names, "column")
    if table.label is not None:
        return table.label
    folded = [name.casefold() for name in names]
    for name in _SURE_NAMES:
        if name in folded:
            # "class" can be a feature, as on a ship, beside a column with a surer name.
            rivals = [i for i, other in enumerate(folded) if other in ("target", "survived")]
            return rivals[0] if name == "class" and rivals else folded.index(name)
    label, rival = _guess(table)
    also = "" if rival is None else f"; {quoted(names[rival])} could be it too"
    if label == 0 and rival is None and not is_label_name(names[0]):
        also = f", since the last column, {quoted(names[-1])}, does not hold classes"
    reading.notes.append(f"Took {quoted(names[label])} as the label{also}.")
    return label


def _guess(table: Table) -> tuple[int, int | None]:
    """The likeliest label column, and a runner-up."""
    columns = table.columns
    named = [i for i, c in enumerate(columns) if is_label_name(c.name) and _class_count(c) > 1]
    # Beside an x, a y is a coordinate.
    plane = any(column.name.casefold() == "x" for column in columns) and len(columns) > 2
    if plane:
        named = [i for i in named if columns[i].name.casefold() != "y"]
    if named:
        return named[-1], named[0] if len(named) > 1 else None

    def usable(order: Iterable[int]) -> int | None:
        return next((i for i in order if not _is_bystander(table, i)), None)

    first, last = usable(range(len(columns))), usable(reversed(range(len(columns))))
    if first is None or last is None:
        return len(columns) - 1, None
    # A file of one class still has a label, and it is the column that never changes.
    if _class_count(columns[-1]) == 1 and not any(
        _is_text(c) and _class_count(c) > 1 for c in columns
    ):
        lone_text = _is_text(columns[-1]) and _class_count(columns[last]) == 0
        if lone_text or _class_count(columns[first]) == _class_count(columns[last]) == 0:
            return len(columns) - 1, None
    if first == last or not _class_count(columns[first]):
        return last, None
    if not _class_count(columns[last]):
        meant = is_label_name(columns[last].name) and not plane
        return (first if not meant and _may_lead(table, first, last) else last), None
    # An image ends in a corner, which is blank in all of them.
    blank_end = not _is_text(columns[last]) and first == 0 and not columns[-1].values.any()
    stands_out = _first_stands_out(columns[first : last + 1])
    if blank_end or (stands_out and _may_lead(table, first, last)):
        return first, last
    if stands_out and not _is_text(columns[first]):
        raise BmpaError(
            f"the label could be {quoted(columns[first].name)}, or {quoted(columns[last].name)}, "
            "which looks continuous; choose one (--label)"
        )
    return last, first


def _may_lead(table: Table, first: int, last: int) -> bool:
    """Whether the first column can be the label, rather than a feature for predicting the last."""
    if not table.named:
        return True
    *others, before, end = (column.name.casefold() for column in table.columns[first : last + 1])
    name = others[0] if others else before
    if _QUANTITIES.fullmatch(end) or _TRAITS.fullmatch(name):
        return False
    # The end of a series such as V12, V13 is one more feature.
    in_series = end[-1].isdecimal() and _stem(before) == _stem(end)
    rest = table.columns[first + 1 : last]
    rivals = any(_is_text(column) and _class_count(column) > 1 for column in rest)
    only_text = _is_text(table.columns[first]) and not rivals
    return in_series or only_text or bool(_SORTS.fullmatch(name))


def _stem(name: str) -> str:
    return name.rstrip("0123456789.,")


def _is_bystander(table: Table, index: int) -> bool:
    column = table.columns[index]
    return bool(reason_to_leave_out(table, index)) or bool(
        np.all(column.values == column.values[0])
    )


def _first_stands_out(columns: list[Column]) -> bool:
    """Of two ends that could both be classes, whether the first is the odd one out."""
    first, *middle, last = columns
    if _is_text(last):
        return False
    values = np.unique(last.values[np.isfinite(last.values)])
    if _is_text(first):
        like_the_rest = bool(middle) and all(_class_count(column) for column in middle[-5:])
        return not any(map(_is_text, middle)) and (len(values) > 2 or like_the_rest)
    numbered = values[-1] - values[0] < len(values)
    return len(values) > _FEW >= _class_count(first) and not numbered


def _is_text(column: Column) -> bool:
    return column.levels is not None


def _class_count(column: Column, chosen: bool = False) -> int:
    """How many classes the column would give; 0 if it holds measurements or names instead.

    Many whole numbers pass for codes if they count from 0 or 1, or if the user has `chosen` them.
    """
    values = column.values[np.isfinite(column.values)]
    distinct = np.unique(values)
    count, rows = len(distinct), len(values)
    if count > limits.MAX_CLASSES:
        return 0
    if _is_text(column):
        plausible = column.kind == "category" or count <= max(_FEW, 0.8 * rows)
    elif (distinct % 1 != 0).any():
        plausible = count <= min(_FEW, rows / 3)
    else:
        numbered = count > 0 and distinct[-1] - distinct[0] < count <= 0.8 * rows
        plausible = numbered or count <= max(rows / 3, min(_FEW, max(rows - 1, 3)))
        if count > _FEW and not chosen:
            name = column.name.casefold()
            codes = count <= _MANY or (distinct[0] in (0, 1) and distinct[-1] < 1.25 * count)
            plausible = plausible and codes and (name in _NAMES or not _QUANTITIES.fullmatch(name))
    return count if plausible else 0


def read_classes(table: Table, label: int, reading: Reading) -> Column:
    """The label column with its classes as levels, in sorted order."""
    column = table.columns[label]
    if not np.isfinite(column.values).any():
        raise BmpaError(f"the label column {quoted(column.name)} is empty")
    if not _class_count(column):
        if reading.options.label is None or not _class_count(column, chosen=True):
            raise BmpaError(_why_not_classes(table, column))
        reading.notes.append(f"{quoted(column.name)} looks continuous; each number is a class.")
    if not _is_text(column):
        _note_merged_spellings(table, label, reading)
    column = column if _is_text(column) else as_text(column)
    names = column.levels or ()
    if not names:
        raise BmpaError(f"the label column {quoted(column.name)} holds only missing values")
    try:
        classes = sorted(names, key=float)
    except ValueError:
        classes = sorted(names)
    if len(classes) == 1:
        reading.notes.append(f"There is only one class, {quoted(classes[0])}.")
    index = np.array([*map(classes.index, names), np.nan])
    return Column(column.name, index[np.nan_to_num(column.values, nan=-1).astype(int)], (*classes,))


def _note_merged_spellings(table: Table, label: int, reading: Reading) -> None:
    """1.1 and 1.10, or 01 and 001, are one number, but may be meant as two codes."""
    cells = (row[label].strip() for row in table.sample)
    usual: dict[float, str] = {}
    for cell in dict.fromkeys(filter(is_number, cells)):
        twin = usual.setdefault(parse_number(cell, table.decimal), cell)
        if spelled(twin.replace(",", ".")) != spelled(cell.replace(",", ".")):
            reading.notes.append(
                f"Counted the labels {quoted(twin)} and {quoted(cell)} as one class: they are the "
                "same number. To keep them apart, put a letter before each label."
            )
            return


def _why_not_classes(table: Table, column: Column) -> str:
    known = np.isfinite(column.values)
    count = len(np.unique(column.values[known]))
    fractional = known & (np.where(known, column.values, 0) % 1 != 0)
    row = int(np.argmax(fractional if fractional.any() else known))
    if _is_text(column):
        problem = f"has {count:,} different values in {len(known):,} rows, too many for classes"
    else:
        problem = f"looks continuous ({count:,} different numbers), but classes are needed"
    if count > limits.MAX_CLASSES and not fractional.any():
        problem += f" (the limit is {limits.MAX_CLASSES:,})"
    others = [c.name for c in table.columns[:200] if 1 < _class_count(c) <= 3 * _FEW]
    remedy = f"; choose another, such as {listed(others, 3)} (--label)" if others else ""
    if _class_count(column, chosen=True):
        remedy += "; if its numbers do stand for classes, choose it yourself (--label)"
    example = f"row {table.lines[row]} holds {quoted(column.cell(row))}"
    return f"the label column {quoted(column.name)} {problem}: {example}{remedy}"
