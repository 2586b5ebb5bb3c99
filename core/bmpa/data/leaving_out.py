"""The columns that should not be features: identifiers, the row's position, copies of the label.

They flatter a learner, since they give the class away in this file but would not in a new one.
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
_JUDGED_ROWS = 10_000  # a position shows in the first rows, and a long table stays quick
_MOST = 0.75  # the share of a column that must fit a pattern
_UNIX_TIME_IN_1990 = 6.3e8
_POSITION = "a counter, a date or a time, which gives the row's position away"
_TIME_NAME = re.compile(r"(?i)(^|[ _.-])(t|time|timestamp|date|elapsed|seconds)($|[ _.(-])")
_DATE = re.compile(r"(\d{4}([-/.]\d\d?){2}|\d\d?[-/. ]\w{1,3}([-/. ]\d\d|[-/])\d\d)([ T].*)?")


def reason_to_leave_out(table: FileTable, index: int, labels: Floats | None = None) -> str:
    """Return why a column can be neither a feature nor the label, or "" if it can."""
    column = table.columns[index]
    if not np.isfinite(column.values[0]) and not np.isfinite(column.values).any():
        return EMPTY
    if column.kind == "ignored":
        return "the file marks it as no feature"
    if IDENTIFIER_NAME.fullmatch(column.name) and not (np.nan_to_num(column.values) % 1).any():
        return "an identifier"
    if column.levels is not None:
        is_date = all(map(_DATE.fullmatch, column.levels[:_SAMPLE_ROWS]))
        return _POSITION if is_date else _reason_for_text(column, len(column.levels))
    if len(table.columns) <= 2 or len(column.values) < _FEWEST_ROWS or table.image_shape:
        return ""
    if _is_position(column, labels):
        return _POSITION
    return "an identifier" if index == 0 and not table.named and _are_codes(column.values) else ""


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


def _is_position(column: Column, labels: Floats | None) -> bool:
    """Return whether a column moves on with the rows as a clock does, or did before a shuffle.

    A measurement by which the table is sorted does not: its steps are uneven and its range wide.
    """
    rows = np.flatnonzero(np.abs(column.values[:_JUDGED_ROWS]) <= limits.MAX_MAGNITUDE)
    if len(rows) < _FEWEST_ROWS:
        return False
    values = column.values[rows]
    steps = np.diff(values)
    steps *= 1 if np.sign(steps).sum() >= 0 else -1  # it may count down
    restarts = steps < 0
    is_in_order = (steps > 0).sum() >= max(FEW_VALUES, 9 * restarts.sum())
    low, high = values.min(), values.max()
    starts_far_back = low >= 10_000 and high < 1.35 * low  # as dates and serial codes do
    if starts_far_back and (is_in_order or low > _UNIX_TIME_IN_1990):
        return True
    if len(rows) < 2 * FEW_VALUES and (values % 1).any():
        return False  # in a few rows, only plain counting is telling
    # Once sorted, a shuffled counter steps by 1 and hardly ever by 0. A measurement does both.
    gaps = np.diff(np.sort(values))
    if len(rows) >= FEW_VALUES and (gaps == 1).sum() >= min(30, len(gaps)) + 20 * (gaps == 0).sum():
        return True
    if len(rows) < 2 * FEW_VALUES:
        return not restarts.any() and bool(np.mean(steps == 1) >= _MOST)
    usual = np.median(steps)
    is_even = np.mean(np.abs(steps - usual) < usual / 4) >= _MOST
    if not (is_even or (is_in_order and _TIME_NAME.search(column.name))):
        return False
    # A cycle such as the hour of the day is a feature, unless it starts again with each class.
    is_cycle = restarts.sum() > 1 and -np.median(steps[restarts]) >= 0.9 * (high - low)
    return not is_cycle or (labels is not None and not np.diff(labels[rows])[~restarts].any())


def _are_codes(values: Floats) -> bool:
    """Return whether most values are long whole numbers that differ and are not rounded."""
    codes = values[np.isfinite(values) & (values >= 100_000)]
    return len(np.unique(codes[(codes % 1 == 0) & (codes % 100 != 0)])) > _MOST * len(values)
