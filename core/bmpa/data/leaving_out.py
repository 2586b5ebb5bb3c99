"""This module finds the columns that should not be features, mostly by their values.

Counters, codes and copies of the label flatter a learner: they give the class away in this file,
but would not in a new one.
"""

import re

import numpy as np

from bmpa.data import limits
from bmpa.data.import_report import EMPTY
from bmpa.data.readers.table import Column, FileTable
from bmpa.types import Floats

IDENTIFIER_NAME = re.compile(r"(?i:(.*[ _.-])?(id|uuid|guid)|id[ _.-].*|unnamed: \d+)|.*[a-z]I[dD]")
FEW_VALUES = 10
_FEWEST_ROWS = 5  # fewer can fall into any pattern by chance
_SAMPLE_ROWS = 200  # a test that fails on these is spared the rest of a long column
_UNIX_TIME_IN_1990 = 6.3e8


def reason_to_leave_out(table: FileTable, index: int) -> str:
    """Return why a column can be neither a feature nor the label, or "" if it can."""
    column = table.columns[index]
    if not np.isfinite(column.values[0]) and not np.isfinite(column.values).any():
        return EMPTY
    if column.kind == "ignored":
        return "the file marks it as no feature"
    if IDENTIFIER_NAME.fullmatch(column.name) and not (np.nan_to_num(column.values) % 1).any():
        return "an identifier"
    if column.levels is not None:
        return _reason_for_text(column, len(column.levels))
    if len(table.columns) <= 2 or len(column.values) < _FEWEST_ROWS or table.image_shape:
        return ""
    if _is_counter(column.values):
        return "a counter, such as a row number or a date"
    if _is_serial_code(column.values, leads_unnamed_table=index == 0 and not table.named):
        return "a serial code, a date or a time"
    return ""


def repeats_label(values: Floats, labels: Floats) -> bool:
    """Return whether a column has one value for each class, and another for each other class."""
    for stride in (len(labels) // FEW_VALUES + 1, len(labels) // _SAMPLE_ROWS + 1, 1):
        rows = stride * np.flatnonzero(np.isfinite(values[::stride]))
        pairs = set(zip(values[rows].tolist(), labels[rows].tolist(), strict=True))
        if not len(pairs) == len(dict(pairs)) == len({label for _, label in pairs}):
            return False
    # With hardly any rows outside the largest class, that could be chance.
    counts = np.bincount(labels[rows].astype(int), minlength=1)
    return bool(counts.sum() - counts.max() >= max(_FEWEST_ROWS, len(counts)))


def _reason_for_text(column: Column, count: int) -> str:
    rows = len(column.values)
    is_declared = column.kind == "category"
    if count == 1 and not is_declared and np.isfinite(column.values).all():
        return "the same text in every row"
    if (
        count > max(FEW_VALUES, rows * (0.9 if is_declared else 0.5))
        or count == rows >= _FEWEST_ROWS
    ):
        return "an identifier or free text"
    return f"more than {limits.MAX_CATEGORIES} categories" if count > limits.MAX_CATEGORIES else ""


def _is_counter(values: Floats) -> bool:
    """Return whether these are whole numbers that count the rows, even if shuffled or with gaps."""
    sample = values[:_SAMPLE_ROWS]
    if (sample > np.floor(sample)).any() or len(np.unique(sample)) < 0.9 * len(sample):
        return False
    values = values[np.isfinite(values)]
    rows = len(values)
    ties = rows - len(np.unique(values))
    span = float(values.max()) - float(values.min()) + 1
    if not ties and (np.mean(np.abs(np.diff(values)) == 1) >= 0.75 or span == rows >= FEW_VALUES):
        return True
    # So many measurements in so narrow a range would often be equal.
    expected_ties = min(rows, rows * (rows - 1) / (2 * span))
    return expected_ties >= 15 and ties <= expected_ties / 20 and not (values % 1).any()


def _is_serial_code(values: Floats, leads_unnamed_table: bool) -> bool:
    """Return whether these are long numbers that start alike and rise, as dates and codes do."""
    if not (values[:_SAMPLE_ROWS] >= 10_000).any():
        return False
    values = values[np.isfinite(values)]
    low, high = float(values.min(initial=np.inf)), float(values.max(initial=0))
    start_alike = high < 1.35 * low
    if start_alike and low > _UNIX_TIME_IN_1990:
        return True
    if (values % 1).any():
        return False
    unrounded = values[(values >= 100_000) & (values % 100 != 0)]
    if leads_unnamed_table and len(np.unique(unrounded)) > 0.75 * len(values):
        return True
    rises, falls = (int((sign * np.diff(values) > 0).sum()) for sign in (1, -1))
    in_order = max(rises, falls) >= max(FEW_VALUES, 9 * min(rises, falls))
    # A table may be sorted by a measurement too, but that is smaller or ranges more widely.
    return in_order and (start_alike or 1e6 <= low <= high < 10 * low)
