"""The decision regions of a learner that is slow to ask, found by asking it little.

It starts with a coarse grid. Each round halves the cells, and asks again only where the class
differs from a neighbour's. So the work follows the length of the boundaries, not the area.
"""

import time

import numpy as np

from bmpa.learners.base import Learner
from bmpa.pictures.data_map import Box
from bmpa.types import Bools, Ints

_FIRST_CELLS_ACROSS = (33, 16, 8, 4)  # the first of these that the learner is quick enough for
_FIRST_ROUND_SECONDS = 2.0
_TIMED_POINTS = 8
_SECONDS_PER_CELL = 1.5e-5  # of the finest grid; no round is begun that would take longer in all


def predicted_regions(learner: Learner, box: Box, grid: tuple[int, int]) -> Ints:
    """Return the predicted class in each cell of a grid about as fine as `grid`, if time allows.

    Row 0 is the lowest.
    """
    across, up = grid
    shape = _first_shape(learner, box, up / across)
    classes = np.zeros(shape, np.int16)
    unsure = np.ones(shape, bool)
    seconds = _SECONDS_PER_CELL * across * up
    began = time.monotonic()
    asked = 0
    while True:
        rows, columns = np.nonzero(unsure)
        xs = box.left + (columns + 0.5) * box.width / classes.shape[1]
        ys = box.bottom + (rows + 0.5) * box.height / classes.shape[0]
        classes[rows, columns] = learner.scores(np.column_stack([xs, ys])).argmax(axis=1)
        asked += len(rows)
        unsure = _doubled(_is_at_boundary(classes))
        seconds_with_next = (time.monotonic() - began) * (1 + np.count_nonzero(unsure) / asked)
        if classes.shape[1] >= across or seconds_with_next > seconds:
            return classes
        classes = _doubled(classes)


def _first_shape(learner: Learner, box: Box, aspect: float) -> tuple[int, int]:
    """Return the rows and columns of the first grid, which has fewer for a very slow learner."""
    began = time.monotonic()
    learner.scores(np.tile([box.left, box.bottom], (_TIMED_POINTS, 1)))
    seconds_per_point = (time.monotonic() - began) / _TIMED_POINTS
    for across in _FIRST_CELLS_ACROSS:
        shape = (round(across * aspect), across)
        if shape[0] * shape[1] * seconds_per_point <= _FIRST_ROUND_SECONDS:
            break
    return shape


def _is_at_boundary(classes: Ints) -> Bools:
    """Return which cells have a neighbour of another class."""
    found = np.zeros(classes.shape, bool)
    differs_above = classes[1:] != classes[:-1]
    found[1:] |= differs_above
    found[:-1] |= differs_above
    differs_beside = classes[:, 1:] != classes[:, :-1]
    found[:, 1:] |= differs_beside
    found[:, :-1] |= differs_beside
    return found


def _doubled(cells: np.ndarray) -> np.ndarray:
    return cells.repeat(2, axis=0).repeat(2, axis=1)
