"""A learned metric: the matrix L of the kernel exp(−‖L (x − x′)‖²).

L is R · diag(s). The scale s_j of a feature is width · relevance_j / unit_j, over a common divisor
that makes the examples' total variance 1 while the width and every relevance are 1. The unit is
measured on the rows seen so far. The width, the relevances and R are learned.

No wild value may set a unit for good. One that comes late is clipped. The first values of a feature
have nothing to be clipped by, so each unit is checked whenever the stream has doubled in length:
if it is far larger than the range of the values since the last check, it shrinks to that range.

R mixes the features, so that the kernel can tilt. That takes d² numbers, so wide data and small
memories have no R.
"""

import math
from typing import NamedTuple

import numpy as np

from bmpa.learners.compiler.jit import compiled, inlined
from bmpa.learners.compiler.simd import at, load, padded_zeros, put, quad
from bmpa.learners.operations.linear import dot
from bmpa.learners.operations.log import Model, time
from bmpa.learners.operations.matrices import multiply
from bmpa.types import Floats, Ints

_LEAST_VARIANCE = 1e-280  # A feature with less counts as constant, since its squares underflow.
_UNCLIPPED_ROWS = 6  # Fewer rows say too little about what is an outlier.
_FIRST_CHECK = 4  # rows
_LARGEST_UNIT = 8.0  # times the recent range; less would shrink the unit of a seldom inked pixel


class Metric(NamedTuple):
    """L and what it is made from. A model has it as `metric`.

    R covers the first `len(mixing)` features. Any others are only scaled.
    """

    mean: Floats  # of each feature
    deviation: Floats  # the mean absolute deviation of each feature
    variance: Floats
    lowest: Floats  # of each feature, since the last check of the units
    highest: Floats
    checked: Ints  # one number: after how many rows that was
    width: Floats  # one number; the larger it is, the narrower the kernel
    relevance: Floats
    mixing: Floats  # Rᵀ, padded
    scales: Floats  # s, as of the last `rebuild_metric`; it is 0 for a constant feature
    matrix: Floats  # scratch: Lᵀ over the mixed features, as of the last `multiply_out`, padded
    mapped: Floats  # scratch: L x of the last example scored, if there is an R


def new_metric(features: int, mixed: int, width: float) -> Metric:
    """Return the metric before the first row, when L is zero."""
    mixing = padded_zeros(mixed, mixed)
    np.fill_diagonal(mixing, 1.0)
    return Metric(
        mean=np.zeros(features),
        deviation=np.zeros(features),
        variance=np.zeros(features),
        lowest=np.full(features, np.inf),
        highest=np.full(features, -np.inf),
        checked=np.zeros(1, np.int64),
        width=np.full(1, width),
        relevance=np.ones(features),
        mixing=mixing,
        scales=np.zeros(features),
        matrix=padded_zeros(mixed, mixed),
        mapped=np.zeros(features),
    )


def feature_map(metric: Metric) -> Floats:
    """Return L as a matrix, or as a factor for each feature if it mixes none."""
    mixed = len(metric.mixing)
    if not mixed:
        return metric.scales.copy()
    whole = np.diag(metric.scales)
    whole[:mixed, :mixed] = metric.mixing[:, :mixed].T * metric.scales[:mixed]
    return whole


def feature_importance(metric: Metric) -> Floats:
    """Return how far one standard deviation of each feature moves L x, over the mean of that."""
    moves = metric.scales * np.sqrt(metric.variance)
    moves[: len(metric.mixing)] *= np.linalg.norm(metric.mixing, axis=1)
    return moves / moves[moves > 0.0].mean() if moves.any() else moves


@inlined
def measure_spread(model: Model, x: Floats, farthest: float) -> None:
    """Count x into each feature's mean and spread, as if at most `farthest` units from the mean."""
    _measure(model.metric, x, model.log.step, farthest)


@compiled
def _measure(metric: Metric, x: Floats, earlier_rows: int, farthest: float) -> None:
    for j in range(len(x)):
        metric.lowest[j] = min(metric.lowest[j], x[j])
        metric.highest[j] = max(metric.highest[j], x[j])
    if earlier_rows == 0:
        for j in range(len(x)):
            metric.mean[j] = x[j]
        return
    pace_of_mean = 1.0 / (earlier_rows + 1)
    pace = 1.0 / earlier_rows
    for j in range(len(x)):
        offset = x[j] - metric.mean[j]
        if earlier_rows >= _UNCLIPPED_ROWS and metric.variance[j] > _LEAST_VARIANCE:
            limit = farthest * _unit(metric.deviation[j], metric.variance[j])
            offset = max(-limit, min(limit, offset))
        metric.mean[j] += pace_of_mean * offset
        metric.deviation[j] += pace * (abs(offset) - metric.deviation[j])
        metric.variance[j] += pace * (offset * offset - metric.variance[j])


@inlined
def check_units(model: Model, farthest: float) -> None:
    """Shrink each unit that the later half of the rows shows to be far too large, if that is due.

    In such a feature, a stored point more than `farthest` units from the new mean moves to it.
    """
    metric: Metric = model.metric
    if time(model) >= max(_FIRST_CHECK, 2 * metric.checked[0]):
        metric.checked[0] = time(model)
        _check_units(metric, model.posterior.places, model.store.size[0], farthest)


@compiled
def _check_units(metric: Metric, places: Floats, n: int, farthest: float) -> None:
    for j in range(len(places)):
        extent = metric.highest[j] - metric.lowest[j]
        if extent > 0.0 and metric.variance[j] > _LARGEST_UNIT * extent * metric.deviation[j]:
            metric.deviation[j] *= extent / _unit(metric.deviation[j], metric.variance[j])
            metric.variance[j] = extent * metric.deviation[j]
            metric.mean[j] = middle = metric.lowest[j] + extent / 2.0
            for i in range(n):
                if abs(at(places, j, i) - middle) > farthest * extent:
                    places[j, i] = middle
        metric.lowest[j] = math.inf
        metric.highest[j] = -math.inf


@compiled
def _unit(deviation: float, variance: float) -> float:
    """Return the size of a typical deviation, with each weighted by its own size.

    Unlike the standard deviation, it does not shrink for a feature that is nearly always zero. So
    a pixel that is seldom inked does not come to outweigh the others.
    """
    return variance / deviation


@compiled
def rebuild_metric(metric: Metric) -> None:
    """Work out L anew from the units, the width, the relevances and R."""
    scales = metric.scales
    for j in range(len(scales)):
        scales[j] = 0.0
        if metric.variance[j] > _LEAST_VARIANCE:
            scales[j] = 1.0 / _unit(metric.deviation[j], metric.variance[j])
    total_variance = dot(metric.deviation, scales)  # Each term is variance / unit².
    common = metric.width[0] / math.sqrt(total_variance) if total_variance > 0.0 else 0.0
    for j in range(len(scales)):
        scales[j] *= common * metric.relevance[j]
    multiply_out(metric)


@compiled
def multiply_out(metric: Metric) -> None:
    """Set `matrix` to the product of R and the scales."""
    for j in range(len(metric.mixing)):
        for k in range(0, len(metric.mixing), 4):
            put(load(metric.mixing, j, k) * at(metric.scales, j), metric.matrix, j, k)


@compiled
def map_example(metric: Metric, x: Floats) -> None:
    """Set `mapped` to L x."""
    mixed = len(metric.mixing)
    for k in range(mixed):
        value = 0.0
        for j in range(mixed):
            value += at(metric.mixing, j, k) * at(metric.scales, j) * at(x, j)
        metric.mapped[k] = value
    for j in range(mixed, len(x)):
        metric.mapped[j] = at(metric.scales, j) * at(x, j)


@compiled
def scaled_distances(scales: Floats, columns: Floats, n: int, x: Floats, out: Floats) -> None:
    """Set out[i] to ‖L (columns[:, i] − x)‖² for i < n, where L is diag(scales)."""
    for i in range(0, n, 4):
        put(quad(0.0), out, i)
    # Wide points outgrow the nearest caches, and this order reads them in one sequence.
    for j in range(len(x)):
        scale = at(scales, j)
        if scale == 0.0:  # such as a pixel at the edge
            continue
        value = scale * at(x, j)
        for i in range(0, n, 4):
            difference = load(columns, j, i) * scale - value
            put(load(out, i) + difference * difference, out, i)


@compiled
def map_columns(metric: Metric, columns: Floats, n: int, out: Floats) -> None:
    """Set out to L times the first n columns. It must follow `multiply_out`."""
    mixed = len(metric.mixing)
    multiply(metric.matrix, True, columns, out, (mixed, mixed, n))
    for j in range(mixed, len(columns)):
        for i in range(0, n, 4):
            put(load(columns, j, i) * at(metric.scales, j), out, j, i)
