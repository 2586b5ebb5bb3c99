"""Encode a further table, such as a test file, as the training set was encoded."""

from collections.abc import Sequence
from dataclasses import replace
from weakref import WeakKeyDictionary

import numpy as np

from bmpa.data import features
from bmpa.data.dataset import Dataset
from bmpa.data.import_report import ColumnUse, uses_by_position
from bmpa.data.readers.cells import MISSING_TEXTS, as_text, is_number, parse_number
from bmpa.data.readers.table import Column, FileTable, ReadState, look_up
from bmpa.data.wording import counted, listed, quoted
from bmpa.errors import BmpaError

BY_POSITION = "Matched the columns to the training set's by position."
_SHORTEST_MERGED_NAME = 3  # as in training, a and A stay apart
# Each lane and each run of a study asks, and the medians go through all the data.
_filled_uses_by_dataset: WeakKeyDictionary[Dataset, tuple[ColumnUse, ...]] = WeakKeyDictionary()


def filled_uses(training: Dataset) -> tuple[ColumnUse, ...]:
    """Return how the training set used its columns, with a `fill` for each column of numbers."""
    if training not in _filled_uses_by_dataset:
        uses = []
        start = 0  # the index of the column's first feature
        for use in _training_uses(training):
            if use.role == "number" and use.fill is None:
                median = float(np.median(training.x[:, start])) if len(training.x) else 0.0
                use = replace(use, fill=median)
            uses.append(use)
            start += len(use.feature_names)
        _filled_uses_by_dataset[training] = tuple(uses)
    return _filled_uses_by_dataset[training]


def _training_uses(training: Dataset) -> tuple[ColumnUse, ...]:
    """Return a file's own uses. A built-in set has only numbers and a label."""
    if training.report:
        return training.report.columns
    numbers = (ColumnUse(name, "number") for name in training.feature_names)
    return (*numbers, ColumnUse(training.label_name, "label"))


def find_by_name(table: FileTable, uses: Sequence[ColumnUse]) -> dict[str, Column]:
    """Return the table's column for each feature column of training that it has, by that name."""
    if not table.named:
        return {}
    by_name = {c.name.casefold(): c for c in table.columns} | {c.name: c for c in table.columns}
    found = {}
    for use in uses:
        column = by_name.get(use.name, by_name.get(use.name.casefold()))
        if column and use.feature_names:
            found[use.name] = column
    return found


def has_own_names(uses: Sequence[ColumnUse]) -> bool:
    """Return whether the training set named its features, so that their names were not made up."""
    names = [use.name for use in uses if use.feature_names]
    return not all(name.removeprefix("column ").isdecimal() for name in names)


def match_columns(
    table: FileTable, uses: Sequence[ColumnUse], state: ReadState
) -> list[tuple[Column, ColumnUse]]:
    """Pair each column that training used with the table's: by name, or else by position.

    Only a table that is matched by name may still have its label column.
    """
    used = [use for use in uses if use.feature_names]
    unlabelled = [use for use in uses if use.role != "label"]
    if table.sparse:
        # Only a LIBSVM file has indices for the columns that were left out.
        indexed = unlabelled if all(use.name.isdecimal() for use in unlabelled) else used
        pairs = zip(_sparse_columns(table, indexed, state), indexed, strict=True)
        return [(column, use) for column, use in pairs if use.feature_names]
    found = find_by_name(table, uses)
    if len(found) == len(used):
        known = {use.name.casefold() for use in uses}
        if extra := [c.name for c in table.columns if c.name.casefold() not in known]:
            state.notes.append(f"Left out {listed(extra)}: not in the training set.")
        return [(found[use.name], use) for use in used]
    if found and has_own_names(uses):
        absent = [use.name for use in used if use.name not in found]
        raise BmpaError(f"it lacks the training set's {listed(absent)}")
    in_order = uses_by_position(unlabelled, len(table.columns))
    if not in_order:
        raise BmpaError(
            f"it has {counted(len(table.columns), 'column')} beside the label, "
            f"but the training set has {len(unlabelled):,}"
        )
    if table.named or has_own_names(uses) or len(in_order) < len(unlabelled):
        state.notes.append(BY_POSITION)
    pairs = zip(table.columns, in_order, strict=True)
    return [(column, use) for column, use in pairs if use.feature_names]


def _sparse_columns(table: FileTable, used: Sequence[ColumnUse], state: ReadState) -> list[Column]:
    """Return a LIBSVM file's columns for the training set's features, with zeros for absent ones.

    LIBSVM leaves out zeros, so a file's own width and lowest index say little.
    """
    if any(use.categories for use in used):
        raise BmpaError("a LIBSVM file cannot supply the training set's columns of categories")
    by_index = {int(column.name): column for column in table.columns}
    names = [use.name for use in used]
    named_by_index = any(names == [str(base + i) for i in range(len(used))] for base in (0, 1))
    base = int(names[0]) if named_by_index else min([1, *by_index])
    if base == 1 and 0 in by_index:
        raise BmpaError("its feature indices count from 0, but the training set's from 1")
    if beyond := sum(index >= base + len(used) for index in by_index):
        state.notes.append(f"Left out {counted(beyond, 'feature')} past the training set's last.")
    zeros = Column("", np.zeros(len(table.lines)))
    return [by_index.get(base + i, zeros) for i in range(len(used))]


def as_in_training(
    table: FileTable, column: Column, use: ColumnUse, state: ReadState
) -> tuple[Column, ColumnUse]:
    """Return a column as the numbers or the categories of training, and count its gaps."""
    # This table's own habits of spelling must not decide which category is meant.
    column = column.as_written or column
    if use.role == "number":
        column = features.truth_values_as_numbers(column)
        numbers = features.numbers_of(table, column, can_be_left_out=False)
        missing = int(np.count_nonzero(~np.isfinite(numbers)))
        return Column(column.name, numbers), replace(use, missing=missing)
    text = as_text(column) if column.levels is None else column
    levels = text.levels or ()
    known = {spelling_key(category): i for i, category in enumerate(use.categories)}
    exact = {category: i for i, category in enumerate(use.categories)}
    indices = [exact.get(level, known.get(spelling_key(level), np.nan)) for level in levels]
    unseen = [i for i, level in enumerate(levels) if np.isnan(indices[i])]
    unseen = [i for i in unseen if levels[i] not in MISSING_TEXTS]
    if unseen:
        state.notes.append(
            f"Put 0 in all features of {quoted(use.name)} for "
            f"{listed(sorted(levels[i] for i in unseen))}: not in the training set."
        )
    codes = look_up(indices, text.values)
    missing = int(np.count_nonzero(np.isnan(codes) & ~np.isin(text.values, unseen)))
    return Column(column.name, codes, use.categories), replace(use, missing=missing)


def spelling_key(text: str) -> str | float:
    """Return what two spellings of a category share: "Mild" and "mild.", or 01, 1 and True."""
    if text.casefold() in ("true", "false"):
        return float(text.casefold() == "true")
    if is_number(text):
        return parse_number(text, ".")
    return features.normalise_name(text) if len(text) >= _SHORTEST_MERGED_NAME else text
