"""Operations on a weight matrix W, which has one row for each class."""

import math
from typing import NamedTuple

import numpy as np

from bmpa.learners.compiler.jit import compiled, inlined
from bmpa.learners.operations.log import Model
from bmpa.types import Floats


class WeightMatrix(NamedTuple):
    """W, with room for one example's scores. A model has it as `matrix`."""

    weights: Floats  # (classes, features)
    scores: Floats


def weight_matrix_of(weights: Floats) -> WeightMatrix:
    """Return a WeightMatrix that shares its memory with `weights`."""
    return WeightMatrix(weights, np.zeros(len(weights)))


@inlined
def linear_scores(model: Model, z: Floats) -> Floats:
    """Return the class scores f = W z."""
    matrix: WeightMatrix = model.matrix
    apply_weights(matrix.weights, z, matrix.scores)
    return matrix.scores


@inlined
def add_gradient(model: Model, rate: float, g: Floats, z: Floats) -> None:
    """Take the step W += rate · g zᵀ."""
    add_to_weights(model.matrix.weights, rate, g, z)


@inlined
def add_to_rows(model: Model, x: Floats, y: int, rival: int, tau: float) -> None:
    """Add τ x to the row of y, and subtract it from the row of the rival."""
    model.log.tau = tau
    add_multiple(model.matrix.weights[y], tau, x)
    add_multiple(model.matrix.weights[rival], -tau, x)


@inlined
def project_on_unit_ball(model: Model) -> None:
    """Divide W by max(1, √2 ‖W‖). With two classes, √2 ‖W‖ is the binary weight vector's norm."""
    _shrink_to_unit_ball(model.matrix.weights)


@compiled
def _shrink_to_unit_ball(weights: Floats) -> None:
    squared = 0.0
    for s in range(len(weights)):
        squared += 2.0 * dot(weights[s], weights[s])
    if squared > 1.0:
        scale = 1.0 / math.sqrt(squared)
        for s in range(len(weights)):
            for j in range(weights.shape[1]):
                weights[s, j] *= scale


@compiled
def dot(a: Floats, b: Floats) -> float:
    """Return a · b."""
    total = 0.0
    for j in range(len(a)):
        total += a[j] * b[j]
    return total


@compiled
def apply_weights(weights: Floats, z: Floats, out: Floats) -> None:
    """Set out to W z."""
    for s in range(len(weights)):
        out[s] = dot(weights[s], z)


@compiled
def add_to_weights(weights: Floats, scale: float, row: Floats, z: Floats) -> None:
    """Add scale · row zᵀ to W. Most rows have only two entries, so zeros are skipped."""
    for s in range(len(weights)):
        if row[s] != 0.0:
            add_multiple(weights[s], scale * row[s], z)


@compiled
def add_multiple(target: Floats, factor: float, z: Floats) -> None:
    """Add factor · z to the vector `target`, in place."""
    for j in range(len(target)):
        target[j] += factor * z[j]
