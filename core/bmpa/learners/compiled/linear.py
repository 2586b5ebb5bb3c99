"""A weight matrix with one row for each class."""

from bmpa.learners.compiled.jit import compiled
from bmpa.types import Floats


@compiled
def dot(a: Floats, b: Floats) -> float:
    total = 0.0
    for j in range(len(a)):
        total += a[j] * b[j]
    return total


@compiled
def multiply(weights: Floats, z: Floats, out: Floats) -> None:
    """out ← W z."""
    for s in range(len(weights)):
        total = 0.0
        for j in range(weights.shape[1]):
            total += weights[s, j] * z[j]
        out[s] = total


@compiled
def add_outer(weights: Floats, scale: float, row: Floats, z: Floats) -> None:
    """W += scale · row zᵀ. Most rows have two entries, so zeros are skipped."""
    for s in range(len(weights)):
        if row[s] != 0.0:
            target, size = weights[s], scale * row[s]
            for j in range(len(target)):
                target[j] += size * z[j]
