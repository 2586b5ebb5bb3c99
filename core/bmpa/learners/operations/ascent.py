"""Steps of bmpa-auto's points and metric along the gradients of a batch.

Each gradient is divided by its own running root mean square, as in RMSProp. So a step has the
same size on any data, and the step sizes can be constants.
"""

import math
from typing import NamedTuple

import numpy as np

from bmpa.learners.compiler.jit import compiled, inlined
from bmpa.learners.compiler.simd import at, keep_first, load, put, quad, total
from bmpa.learners.operations.batch import Batch
from bmpa.learners.operations.log import Model
from bmpa.learners.operations.matrices import multiply
from bmpa.learners.operations.metric import Metric, map_columns
from bmpa.types import Floats, Ints

_POINTS, _WIDTH, _RELEVANCE, _MIXING, _CONFIDENCE = range(5)
_LEAST_PACE = 0.05  # A running mean square remembers about twenty batches.
_NEGLIGIBLE = 1e-12  # A gradient whose square is well below this is rounding, and moves nothing.
_OWN_SHARE = 0.5  # of a feature's own mean square in its divisor; the rest is that of all features


class Ascent(NamedTuple):
    """The running sizes of the gradients. A model has them as `ascent`."""

    batches: Ints  # one number: how many have been stepped along
    squares: Floats  # the mean square of each of the five kinds of gradient
    feature_squares: Floats  # and of each feature's own


def new_ascent(features: int) -> Ascent:
    """Return the state before the first batch."""
    return Ascent(np.zeros(1, np.int64), np.zeros(5), np.zeros(features))


@inlined
def count_batch(model: Model) -> int:
    """Count one more batch, and return how many there have been."""
    model.ascent.batches[0] += 1
    count: int = model.ascent.batches[0]
    return count


@compiled
def _pace(ascent: Ascent) -> float:
    pace: float = max(_LEAST_PACE, 1.0 / ascent.batches[0])
    return pace


@compiled
def _running_square(ascent: Ascent, kind: int, square: float) -> float:
    """Count a gradient's square into the running mean of its kind, and return that mean."""
    ascent.squares[kind] += _pace(ascent) * (square - ascent.squares[kind])
    return at(ascent.squares, kind) + _NEGLIGIBLE


@compiled
def _sum_of_squares(matrix: Floats, columns: int) -> float:
    sums = quad(0.0)
    for i in range(len(matrix)):
        for j in range(0, columns, 4):
            entries = keep_first(load(matrix, i, j), columns - j)
            sums += entries * entries
    return total(sums)


@compiled
def _varying_features(metric: Metric) -> int:
    """Return how many features have not been constant, but at least 1."""
    count = 0
    for j in range(len(metric.scales)):
        count += at(metric.scales, j) > 0.0
    return max(count, 1)


@inlined
def move_points(model: Model, step: float) -> None:
    """Move the points along their pulls, by about `step` each as the metric measures it."""
    n = model.store.size[0]
    _move(model.ascent, model.batch, model.metric, model.posterior.places, n, step)


@compiled
def _move(
    ascent: Ascent, batch: Batch, metric: Metric, places: Floats, n: int, step: float
) -> None:
    map_columns(metric, batch.pull, n, batch.columns)
    square = _sum_of_squares(batch.columns, n) / n
    factor = step / math.sqrt(_running_square(ascent, _POINTS, square))
    for j in range(len(places)):
        for i in range(0, n, 4):
            pull = keep_first(load(batch.pull, j, i), n - i)
            put(load(places, j, i) + pull * factor, places, j, i)


@inlined
def width_slope(model: Model) -> float:
    """Return the gradient for the logarithm of the width, over its running size."""
    return _slope(model.ascent, _WIDTH, model.batch.by_feature)


@inlined
def confidence_slope(model: Model) -> float:
    """Return the gradient for the logarithm of the scores' size, over its running size."""
    return _slope(model.ascent, _CONFIDENCE, model.batch.by_confidence)


@compiled
def _slope(ascent: Ascent, kind: int, terms: Floats) -> float:
    gradient = 0.0
    for j in range(len(terms)):
        gradient += at(terms, j)
    return gradient / math.sqrt(_running_square(ascent, kind, gradient * gradient))


@inlined
def change_relevance(model: Model, step: float, decay: float) -> None:
    """Change the logarithm of each relevance by about `step`, and then shrink it by `decay`."""
    _change_relevance(model.ascent, model.batch.by_feature, model.metric, step, decay)


@compiled
def _change_relevance(
    ascent: Ascent, gradient: Floats, metric: Metric, step: float, decay: float
) -> None:
    square = 0.0
    for j in range(len(gradient)):
        square += at(gradient, j) ** 2
    common = _running_square(ascent, _RELEVANCE, square / _varying_features(metric))
    pace = _pace(ascent)
    own = ascent.feature_squares
    for j in range(len(gradient)):
        own[j] += pace * (at(gradient, j) ** 2 - at(own, j))
        size = math.sqrt((1.0 - _OWN_SHARE) * common + _OWN_SHARE * at(own, j))
        logarithm = math.log(at(metric.relevance, j)) + step * at(gradient, j) / size
        metric.relevance[j] = math.exp((1.0 - decay) * logarithm)


@inlined
def change_mixing(model: Model, step: float, decay: float) -> None:
    """Change R to (I + E) R, where E's rows have about the length `step`.

    Then move R the share `decay` of the way back to I.
    """
    _change_mixing(model.ascent, model.batch, model.metric, step, decay)


@compiled
def _change_mixing(ascent: Ascent, batch: Batch, metric: Metric, step: float, decay: float) -> None:
    mixing = metric.mixing
    mixed = len(mixing)
    square = _sum_of_squares(batch.stretch, mixed) / min(_varying_features(metric), max(mixed, 1))
    factor = step / math.sqrt(_running_square(ascent, _MIXING, square))
    multiply(mixing, False, batch.stretch, batch.square, (mixed, mixed, mixed))
    for j in range(mixed):
        for k in range(0, mixed, 4):
            changed = load(mixing, j, k) + load(batch.square, j, k) * factor
            put(changed * (1.0 - decay), mixing, j, k)
        mixing[j, j] += decay
