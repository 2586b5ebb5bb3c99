"""Judge whether the numbers in a first row name the columns, as years may."""

from itertools import pairwise

import numpy as np

from bmpa.data.readers.cells import decimal_mark, is_number, parse_number
from bmpa.types import Bools, Floats

_FEWEST_ROWS = 8
_MOST_COLUMNS = 40  # more add time, but no certainty
_LONG_RUN = 6  # so many numbers are rarely in order by chance


def rise_in_equal_steps(numbers: list[str]) -> bool:
    """Return whether these are whole numbers of 3 to 6 digits that rise in equal steps."""
    if not all(number.isdecimal() and 2 < len(number) < 7 for number in numbers):
        return False
    steps = {int(b) - int(a) for a, b in pairwise(numbers)}
    return len(steps) == 1 and min(steps) > 0


def numbers_are_names(top: list[str], rest: list[list[str]], new_word: bool) -> bool:
    """Return whether the numbers in `top` are so unlike those in `rest` that they are names.

    `new_word` says that above a column of classes, `top` has a word that is none of them.
    """
    columns = [i for i, cell in enumerate(top) if is_number(cell)]
    numbers = [top[i].strip() for i in columns]
    counting = any(numbers == [str(base + i) for i in range(len(numbers))] for base in (0, 1))
    if len(rest) < _FEWEST_ROWS or not columns or not (new_word or counting):
        return False
    cells = [[row[i] for i in columns[-_MOST_COLUMNS:]] for row in (top, *rest)]
    decimal = decimal_mark((cell for row in cells for cell in row), ".")
    values = np.array([[parse_number(cell, decimal) for cell in row] for row in cells])
    values = np.where(np.isfinite(values), values.clip(-1e100, 1e100), np.nan)
    names = values[0]
    below = values[1:]
    whole_above_fractions = not (names % 1).any() and (below % 1 > 0).mean() > 0.5
    if not new_word:
        new_class = names[-1] not in below[:, -1] and len(set(below[:, -1])) <= len(rest) / 3
        return len(numbers) == len(top) > 2 and bool(whole_above_fractions or new_class)
    low = np.fmin.reduce(below)
    high = np.fmax.reduce(below)
    far_off = (names < 2 * low - high) | (names > 2 * high - low)
    only_top_in_order = len(names) > 1 and _in_order(names) and _in_order(below).mean() < 0.5
    order_is_no_accident = counting or whole_above_fractions or len(names) >= _LONG_RUN
    return bool(far_off.mean() > 0.5 or (only_top_in_order and order_is_no_accident))


def _in_order(rows: Floats) -> Bools:
    """Return for each row whether it only rises or only falls."""
    steps = np.diff(rows)
    return np.asarray((steps > 0).all(axis=-1) | (steps < 0).all(axis=-1))
