"""A trace reduced to the pixel columns of a chart.

Each step is taken in once, and not once a frame, so a frame costs the same on any stream.
"""

import math
from itertools import pairwise

import numpy as np

from bmpa.pictures.class_colours import class_pixels
from bmpa.pictures.frames import Curve, Membership
from bmpa.run.trace import Trace
from bmpa.types import Floats, Ints

_MOST_COLUMNS = 500
_MOST_ROWS = 160
_EMPTY = -1  # a slot that holds no example
_FULL_COLOUR_SHARE = 1 / 20  # of the axis: an example stored that long has its full colour
_FULL_COLOUR_LEAST_BUDGETS = 3  # It takes at least as many steps as this many times the slots.
_NEWCOMER_OPACITY = 0.6  # Any less is hard to see on a dark background.


class DownsampledTrace:
    """A time axis divided into columns of steps.

    For each column it keeps the example in each slot at the column's end, and two of the
    removal errors within it. With too many slots, only every so many get a row. The axis begins
    at step 0, unless this is a `part` of another.
    """

    def __init__(self, trace: Trace, axis_end: int, slots: int, axis_start: int = 0) -> None:
        self._trace = trace
        self._axis_start = axis_start
        self._axis_end = axis_end
        self._length = axis_end - axis_start
        self._columns = min(self._length, _MOST_COLUMNS)
        self._slots = slots
        self._slots_per_row = _slots_per_row(slots)
        self._rows = math.ceil(slots / self._slots_per_row)
        # Column c holds the steps from _edges[c] up to _edges[c + 1]. The division rounds up.
        scaled = np.arange(self._columns + 1) * self._length
        self._edges = axis_start + (scaled + self._columns - 1) // self._columns
        self._first_occupants: Ints = np.full(self._rows, _EMPTY, np.int32)
        self._occupants = np.full((self._rows, self._columns), _EMPTY, np.int32)
        self._pixels = np.zeros((self._rows, self._columns), np.uint32)
        self._errors = np.zeros((2, self._columns))
        # Each of these counts the whole columns that are filled in.
        self._occupants_done = 0
        self._pixels_done = 0
        self._errors_done = 0

    def part(self, start: int, stop: int) -> "DownsampledTrace":
        """Return the steps from `start`, which the trace has reached, in columns of their own."""
        part = DownsampledTrace(self._trace, stop, self._slots, start)
        part._first_occupants = self._occupants_at(start)
        return part

    def latest(self, steps: int, step: int) -> "DownsampledTrace":
        """Return the part that is `steps` long and ends at `step`, or else begins at step 0."""
        # It moves by whole columns, so that the picture scrolls and does not shimmer.
        per_column = math.ceil(steps / _MOST_COLUMNS)
        start = math.ceil(max(step - steps, 0) / per_column) * per_column
        return self.part(start, start + steps)

    def extend(self, step: int) -> int:
        """Take in the occupants of the whole columns up to `step`, and return their number."""
        whole = self._whole_columns(step)
        done = self._occupants_done
        if whole > done:
            self._occupants[:, done:whole] = self._find_occupants(done, int(self._edges[whole]))
            self._occupants_done = whole
        return whole

    def membership(self, step: int) -> Membership:
        """Return the picture of the support set up to `step`."""
        whole = self.extend(step)
        if whole > self._pixels_done:
            new = slice(self._pixels_done, whole)
            self._pixels[:, new] = self._paint(self._occupants[:, new], self._edges[1:][new])
            self._pixels_done = whole
        occupants = self._occupants[:, :whole]
        image = self._pixels.copy()
        image[:, whole:] = 0
        if self._ends_within_column(step, whole):
            last = self._find_occupants(whole, step)
            image[:, whole : whole + 1] = self._paint(last, np.array([step]))
            occupants = np.hstack([occupants, last])
        slots = self._rows * self._slots_per_row
        return Membership(image, occupants, slots, self._axis_start, self._axis_end)

    def typical_age(self, step: int) -> int | None:
        """Return the median number of steps since the examples in the rows came, if any did."""
        occupants = self._occupants_at(step)
        ids = np.sort(occupants[occupants != _EMPTY])
        return step - int(ids[len(ids) // 2]) - 1 if len(ids) else None

    def removal_errors(self, step: int) -> Curve:
        """Return the largest and the first removal error in each column up to `step`.

        The largest shows the peaks, and the first serves as a random sample of the rest.
        """
        whole = self._whole_columns(step)
        done = self._errors_done
        if whole > done:
            self._errors[:, done:whole] = self._sample_errors(done, int(self._edges[whole]))
            self._errors_done = whole
        errors = self._errors[:, :whole]
        if self._ends_within_column(step, whole):
            errors = np.hstack([errors, self._sample_errors(whole, step)])
        steps = np.minimum(self._edges[1 : errors.shape[1] + 1], step)
        shown = errors > 0
        shown[1] &= errors[1] != errors[0]
        return Curve(np.broadcast_to(steps, errors.shape)[shown], errors[shown])

    def _occupants_at(self, step: int) -> Ints:
        """Return the example in each row's slot after `step` examples."""
        whole = self.extend(step)
        if self._ends_within_column(step, whole):
            return self._find_occupants(whole, step)[:, -1]
        return self._occupants_before(whole)

    def _occupants_before(self, column: int) -> Ints:
        return self._occupants[:, column - 1] if column else self._first_occupants

    def _whole_columns(self, step: int) -> int:
        """Return how many columns end at or before `step`."""
        return int(self._edges[1:].searchsorted(step, side="right"))

    def _ends_within_column(self, step: int, column: int) -> bool:
        return column < self._columns and step > self._edges[column]

    def _column_of(self, steps: Ints | int) -> Ints:
        return (np.asarray(steps, np.int64) - self._axis_start) * self._columns // self._length

    def _find_occupants(self, first_column: int, stop: int) -> Ints:
        """Return the example in each row's slot, for the columns from this one to step `stop`."""
        start = int(self._edges[first_column])
        width = int(self._column_of(stop - 1)) - first_column + 1
        occupants = np.full((self._rows, width), _EMPTY, np.int32)
        current = self._occupants_before(first_column)
        # A cut in the budget moves examples to other slots, so the steps are taken cut by cut.
        cuts = sorted(step for step in self._trace.budget_cuts if start < step < stop)
        for begin, end in pairwise([start, *cuts, stop]):
            left = int(self._column_of(begin))
            right = int(self._column_of(end - 1))
            block = occupants[:, left - first_column : right - first_column + 1]
            block[:, 0] = current
            rows, ids = self._arrivals(begin, end)
            block[rows, self._column_of(ids) - left] = ids  # of several, the last one stays
            # Ids grow with time, so a running maximum carries each one on until it is replaced.
            np.maximum.accumulate(block, axis=1, out=block)
            if cut := self._trace.budget_cuts.get(end):
                kept = cut.ids[:: self._slots_per_row][: self._rows]
                block[:, -1] = np.pad(kept, (0, self._rows - len(kept)), constant_values=_EMPTY)
            current = block[:, -1].copy()
        return occupants

    def _arrivals(self, start: int, stop: int) -> tuple[Ints, Ints]:
        """Return the rows and ids of the examples that these steps stored in a slot with a row."""
        slots = self._trace.record.slot[start:stop]
        stored = np.flatnonzero((slots >= 0) & (slots < self._rows * self._slots_per_row))
        if self._slots_per_row > 1:
            stored = stored[slots[stored] % self._slots_per_row == 0]
        return slots[stored] // self._slots_per_row, stored + start

    def _paint(self, occupants: Ints, steps: Ints) -> Ints:
        """Return pixels in the class colours, stronger the longer an example has been stored."""
        full_age = max(self._length * _FULL_COLOUR_SHARE, self._slots * _FULL_COLOUR_LEAST_BUDGETS)
        age = np.clip((steps - occupants) / full_age, 0.0, 1.0)
        opacity = _NEWCOMER_OPACITY + (1 - _NEWCOMER_OPACITY) * np.sqrt(age)
        opacity[occupants == _EMPTY] = 0.0
        return class_pixels(self._trace.labels[occupants], opacity)

    def _sample_errors(self, first_column: int, stop: int) -> Floats:
        """Return two rows, each column's largest and first error, from this column to `stop`."""
        start = int(self._edges[first_column])
        errors = self._trace.record.error[start:stop]
        starts = self._edges[first_column : int(self._column_of(stop - 1)) + 1] - start
        ends = np.append(starts[1:], len(errors))
        removals = np.append(np.flatnonzero(errors), len(errors))  # the last stands for "none"
        next_removal = removals[np.searchsorted(removals, starts)]
        next_error = errors[np.minimum(next_removal, len(errors) - 1)]
        first = np.where(next_removal < ends, next_error, 0.0)
        return np.stack([np.maximum.reduceat(errors, starts), first])


def _slots_per_row(slots: int) -> int:
    """Return how many slots share a row: few, and if possible a divisor of their number."""
    least = math.ceil(slots / _MOST_ROWS)
    for candidate in range(least, 2 * least):
        if slots % candidate == 0:
            return candidate
    return least
