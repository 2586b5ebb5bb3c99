"""Decide what becomes of each column of a table, and build the matrix of features."""

import unicodedata
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from bmpa.data import limits
from bmpa.data.import_report import AS_ASKED, EMPTY, ColumnUse
from bmpa.data.leaving_out import FEW_VALUES, IDENTIFIER_NAME, reason_to_leave_out, repeats_label
from bmpa.data.readers.cells import as_numbers, as_text, is_word
from bmpa.data.readers.table import Column, FileTable, ReadState, look_up, text_column
from bmpa.data.wording import counted, quoted
from bmpa.errors import BmpaError
from bmpa.types import Bools, Floats

COPY_OF_LABEL = "a copy of the label"
_PIECE_ROWS = 2000
_PIECE_COLUMNS = 32


def infer_type(column: Column, decimal: str) -> Column:
    """Return the column as numbers if all its text spells numbers, and otherwise as categories."""
    if column.kind != "category" and not any(map(is_word, column.levels or ())):
        numbers, _ = as_numbers(column, decimal)
        if column.levels is None or np.isfinite(numbers).any():
            return replace(column, values=numbers, levels=None)
    return replace(as_text(column), kind=column.kind)


def normalise_name(name: str) -> str:
    """Return a name without its case, character width and final full stop, which typists vary."""
    return unicodedata.normalize("NFKC", name).casefold().removesuffix(".")


def merge_misspellings(column: Column, state: ReadState) -> Column:
    """Return the column with a rare spelling such as "mild." counted as the usual "Mild".

    Short names such as a and A, or Aa and AA, stay apart.
    """
    names = list(column.levels or ())
    if not 1 < len(names) <= limits.MAX_CLASSES or column.kind == "ignored":
        return column
    counts = np.bincount(column.values[np.isfinite(column.values)].astype(int))
    usual: dict[str, int] = {}
    for i in np.argsort(-counts, kind="stable").tolist():
        usual_index = usual.setdefault(normalise_name(names[i]), i)
        if usual_index == i or len(names[i]) < 3:
            continue
        where = f"In {quoted(column.name)}"
        rare = quoted(names[i])
        name = quoted(names[usual_index])
        if 2 * counts[i] <= counts[usual_index] and column.kind != "category":
            state.notes.append(f"{where}, counted {rare} ({counted(counts[i], 'row')}) as {name}.")
            names[i] = names[usual_index]
        else:
            state.notes.append(f"{where}, kept {rare} apart from {name}.")
    return replace(text_column(column.name, column.values, names), kind=column.kind)


def plan_use(table: FileTable, index: int, label: int, wanted: bool | None) -> ColumnUse:
    """Return how a column will be used: as a number, as categories, or not at all.

    `wanted` says whether the user wants it as a feature. None leaves that to the guess.
    """
    column = table.columns[index]
    if wanted is False:
        return ColumnUse(column.name, "left out", AS_ASKED)
    if column.levels is not None and _has_stray_words(column, table.decimal):
        numbers_of(table, column)  # raises the error that points to the first word
    reason = reason_to_leave_out(table, index, table.columns[label].values)
    if not reason and repeats_label(column.values, table.columns[label].values):
        reason = COPY_OF_LABEL
    if reason == EMPTY or (reason and not wanted):
        return ColumnUse(column.name, "left out", reason)
    known = np.isfinite(column.values)
    missing = len(known) - int(np.count_nonzero(known))
    if column.levels is not None and not set(column.levels) <= {"0", "1"}:
        return ColumnUse(column.name, "category", "", missing, categories=(*sorted(column.levels),))
    fill = float(np.median(numbers_of(table, column)[known])) if missing else None
    return ColumnUse(column.name, "number", "", missing, fill)


def truth_values_as_numbers(column: Column) -> Column:
    """Return a column of True and False as 1 and 0, and any other column as it is."""
    levels = [level.casefold() for level in column.levels or ()]
    if not levels or not set(levels) <= {"true", "false"}:
        return column
    numbers = look_up([float(level == "true") for level in levels], column.values)
    return Column(column.name, numbers, kind="number")


def numbers_of(table: FileTable, column: Column, can_be_left_out: bool = True) -> Floats:
    """Return a column's values as numbers, or raise BmpaError at the first word among them."""
    numbers, words = as_numbers(column, table.decimal)
    if words.any():
        row = int(np.argmax(words))
        advice = "correct it, or leave it empty to mark it as missing"
        if can_be_left_out:
            advice = (
                "correct it, leave it empty to mark it as missing, "
                "or leave the column out (--ignore)"
            )
        raise BmpaError(
            f"{table.place(row, column)}: {quoted(column.cell(row))} is not a number; {advice}"
        )
    return numbers


def encode(
    table: FileTable, columns: Sequence[tuple[Column, ColumnUse]], state: ReadState
) -> Floats:
    """Return the matrix of features, with categories one-hot encoded.

    A missing or unknown category is 0 in all the features of its column.
    """
    rows = len(table.lines)
    width = sum(len(use.feature_names) for _, use in columns)
    limits.check_shape(rows, width)
    vectors: list[Floats | Bools] = []
    for column, use in columns:
        if use.role == "number":
            vectors.append(_filled(table, column, use))
        else:
            text = column if column.levels is not None else as_text(column)
            code = {level: i for i, level in enumerate(text.levels or ())}
            vectors += [text.values == code.get(category, -1) for category in use.categories]
    # Turning columns into rows is fastest in pieces that stay in the processor's cache.
    x = np.empty((rows, width))
    for start in range(0, rows, _PIECE_ROWS):
        span = slice(start, start + _PIECE_ROWS)
        for left in range(0, width, _PIECE_COLUMNS):
            some = vectors[left : left + _PIECE_COLUMNS]
            x[span, left : left + len(some)] = np.array([v[span] for v in some]).T
        state.advance(start / rows)
    return x


def _filled(table: FileTable, column: Column, use: ColumnUse) -> Floats:
    """Return a column's numbers with the missing ones filled in. Refuse any that is too large."""
    values = numbers_of(table, column)
    if use.fill is not None:
        values = np.where(np.isfinite(values), values, use.fill)
    if max(values.max(), -values.min()) > limits.MAX_MAGNITUDE:
        row = int(np.argmax(np.abs(values)))
        raise BmpaError(
            f"{table.place(row, column)}: {values[row]:g} is over the limit of "
            f"{limits.MAX_MAGNITUDE:g}"
        )
    return values


def _has_stray_words(column: Column, decimal: str) -> bool:
    """Return whether a few words stand among numbers, unlike categories such as 1, 2 and "more"."""
    if column.kind != "unknown" or IDENTIFIER_NAME.fullmatch(column.name):
        return column.kind == "number"
    if all(map(is_word, (column.levels or ())[:100])):
        return False
    numbers, words = as_numbers(column, decimal)
    numbers = numbers[np.isfinite(numbers)]
    few_words = len(np.unique(column.values[words])) <= 3 or 9 * words.sum() <= len(numbers)
    are_measurements = len(np.unique(numbers)) > FEW_VALUES and few_words
    have_fractions = (numbers % 1).any() and words.sum() < len(numbers)
    return bool(are_measurements or have_fractions or (words.sum() == 1 and len(numbers) > 2))
