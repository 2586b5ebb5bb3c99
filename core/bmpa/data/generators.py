"""Generated streams of points in the plane or on a line, of any length.

A shape maps independent random numbers to points and classes. Each kind of number has a random
stream of its own, so a longer stream of a shape that does not drift begins with the shorter one,
and a change of noise leaves the points where they were.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from bmpa.data.catalogue import CATALOGUE
from bmpa.errors import BmpaError
from bmpa.types import Floats, Ints

MAX_LENGTH = 50_000_000

# These go into the seed, so that held-out points are independent of the stream's.
_FOR_STREAM = 0
_FOR_HOLDOUT = 1


class _RandomDraws(NamedTuple):
    """The random numbers from which a shape makes its points, one entry each."""

    y: Ints  # uniform over the classes
    u: Floats  # uniform in [0, 1)
    v: Floats  # likewise
    normal: Floats  # (count, 2), standard
    at: Floats  # the fraction of the stream that has gone by


def _polar(radius: Floats | float, turns: Floats) -> Floats:
    angle = 2 * np.pi * turns
    return np.column_stack([radius * np.cos(angle), radius * np.sin(angle)])


def _spirals(draws: _RandomDraws, turned: Floats | float = 0.0) -> Floats:
    radius = np.sqrt(0.01 + 0.99 * draws.u)
    return _polar(radius, radius + draws.y / 3 + turned) + 0.04 * draws.normal


def _rotating(draws: _RandomDraws) -> Floats:
    return _spirals(draws, turned=draws.at)


def _blobs(draws: _RandomDraws) -> Floats:
    return _polar(0.62, draws.y / 4 + 0.08) + 0.19 * draws.normal


def _moons(draws: _RandomDraws) -> Floats:
    upper = _polar(0.66, draws.u / 2) - (0.33, 0.16)
    points: Floats = upper * (1 - 2 * draws.y)[:, None]
    return points + 0.07 * draws.normal


def _swap(draws: _RandomDraws) -> Floats:
    return _moons(draws._replace(y=np.where(draws.at < 0.5, draws.y, 1 - draws.y)))


def _checkerboard(draws: _RandomDraws) -> Floats:
    # Each row holds two squares of a class: pick the row, then a place within those two.
    row = 4 * draws.v
    within = 2 * draws.u
    column = within + np.floor(within) + (np.floor(row) + draws.y) % 2
    return np.column_stack([column, row]) / 2 - 1


def _stripes(draws: _RandomDraws) -> Floats:
    # Each class has three of the six stripes: pick a place within those, and then one along it.
    within = 3 * draws.u
    across = (within + np.floor(within) + draws.y) / 3 - 1
    along = 2 * draws.v - 1
    points: Floats = np.column_stack([3 * across + 4 * along, 3 * along - 4 * across]) / 7
    return points


def _rings(draws: _RandomDraws) -> Floats:
    return _polar(0.18 + 0.39 * draws.y, draws.u) + 0.06 * draws.normal


def _line(draws: _RandomDraws) -> Floats:
    # Class 1 has the first and third quarters of [-1, 1], where sin 2πx is positive.
    within = 2 * draws.u
    quarters = within + np.floor(within) + 1 - draws.y
    points: Floats = quarters[:, None] / 2 - 1
    return points


_SHAPES: dict[str, Callable[[_RandomDraws], Floats]] = {
    "spirals": _spirals,
    "blobs": _blobs,
    "moons": _moons,
    "checkerboard": _checkerboard,
    "stripes": _stripes,
    "rings": _rings,
    "line": _line,
    "rotating": _rotating,
    "swap": _swap,
}


def generate(name: str, length: int, noise: float, seed: int) -> tuple[Floats, Ints]:
    """Return the points and labels of a stream.

    The share `noise` of the labels is redrawn from all classes.
    """
    if not 1 <= length <= MAX_LENGTH:
        raise BmpaError(f"the length must be from 1 to {MAX_LENGTH:,}, not {length:,}")
    if not 0 <= noise <= 1:
        raise BmpaError(f"label noise is a share from 0 to 1, not {noise!s:.20}")
    return _sample(name, np.arange(length) / length, noise, seed, _FOR_STREAM)


def fresh_points(name: str, count: int, seed: int, at: float) -> tuple[Floats, Ints]:
    """Return new points without label noise, for measuring a held-out error.

    On a stream that drifts, they are distributed as it is when the fraction `at` has gone by.
    """
    return _sample(name, np.full(count, float(at)), 0.0, seed, _FOR_HOLDOUT)


def _sample(name: str, at: Floats, noise: float, seed: int, purpose: int) -> tuple[Floats, Ints]:
    if name not in _SHAPES:
        raise BmpaError(f"no generator is called {name!r}; there are {', '.join(_SHAPES)}")
    if not 0 <= seed < 2**32:
        raise BmpaError(f"the seed must be from 0 to {2**32 - 1:,}, not {seed}")
    count = len(at)
    classes = CATALOGUE[name].classes
    # NumPy keeps only RandomState's numbers the same from version to version.
    streams = (np.random.RandomState([seed, purpose, kind]) for kind in range(6))
    label, u, v, normal, chosen, relabel = streams
    y = label.randint(classes, size=count, dtype=np.int32)
    draws = _RandomDraws(y, u.random(count), v.random(count), normal.normal(size=(count, 2)), at)
    redrawn = relabel.randint(classes, size=count, dtype=np.int32)
    return _SHAPES[name](draws), np.where(chosen.random(count) < noise, redrawn, y)
