"""The Cholesky factor U of the stored examples' Gram matrix G = UᵀU, in order of age.

An updated factor stays accurate for millions of steps, where an updated inverse ends in NaN.
"""

import math
from typing import NamedTuple

import numpy as np

from bmpa.learners.compiled.jit import compiled
from bmpa.learners.compiled.store import Store
from bmpa.types import Floats

JITTER = 1e-8  # times k(x, x), on G's diagonal: duplicates and low-rank kernels make G singular


class Factor(NamedTuple):
    upper: Floats  # (capacity, capacity)
    inverse_diagonal: Floats  # of G⁻¹, by rank; kept up only by those who need it
    work: Floats  # by rank


def new_factor(capacity: int) -> Factor:
    return Factor(np.zeros((capacity, capacity)), np.zeros(capacity), np.zeros(capacity))


@compiled
def solve_forward(upper: Floats, start: int, n: int, z: Floats) -> None:
    """z ← U⁻ᵀ z, for a z that is zero before `start`."""
    for i in range(start, n):
        z[i] /= upper[i, i]
        row, rest, value = upper[i, i + 1 : n], z[i + 1 : n], z[i]
        for j in range(len(row)):
            rest[j] -= value * row[j]


@compiled
def solve_backward(upper: Floats, n: int, z: Floats) -> None:
    """z ← U⁻¹ z."""
    for i in range(n - 1, -1, -1):
        row, rest, total = upper[i, i + 1 : n], z[i + 1 : n], 0.0
        for j in range(len(row)):
            total += row[j] * rest[j]
        z[i] = (z[i] - total) / upper[i, i]


@compiled
def span_coordinates(factor: Factor, store: Store, n: int) -> float:
    """work ← U⁻ᵀ k for the last example scored, over the n oldest. Returns kᵀ G⁻¹ k."""
    z = factor.work
    for i in range(n):
        z[i] = store.column[store.order[i]]
    solve_forward(factor.upper, 0, n, z)
    total = 0.0
    for i in range(n):
        total += z[i] * z[i]
    return total


@compiled
def extend(factor: Factor, n: int, k_xx: float, in_span: float) -> None:
    """Add rank n, from what `span_coordinates` left in work and returned."""
    for i in range(n):
        factor.upper[i, n] = factor.work[i]
    factor.upper[n, n] = math.sqrt(max(k_xx - in_span, 0.0) + JITTER * k_xx)


@compiled
def extend_inverse_diagonal(factor: Factor, n: int) -> None:
    """Straight after `extend`: diag G⁻¹ gains u² / δ, with u = G⁻¹ k."""
    u, scale = factor.work, 1.0 / factor.upper[n, n] ** 2
    solve_backward(factor.upper, n, u)
    for i in range(n):
        factor.inverse_diagonal[i] += u[i] * u[i] * scale
    factor.inverse_diagonal[n] = scale


@compiled
def inverse_entry(factor: Factor, n: int, q: int) -> float:
    """(G⁻¹)_qq, leaving U⁻ᵀ e_q in work."""
    z = factor.work
    for i in range(n):
        z[i] = 0.0
    z[q] = 1.0
    solve_forward(factor.upper, q, n, z)
    total = 0.0
    for i in range(n):
        total += z[i] * z[i]
    return total


@compiled
def inverse_column(factor: Factor, n: int, q: int) -> None:
    """work ← G⁻¹ e_q."""
    inverse_entry(factor, n, q)
    solve_backward(factor.upper, n, factor.work)


@compiled
def shrink_inverse_diagonal(factor: Factor, n: int, q: int) -> None:
    """With v = G⁻¹ e_q in work: diag G⁻¹ loses v² / v_q, and entry q."""
    v, diagonal = factor.work, factor.inverse_diagonal
    scale = 1.0 / v[q]
    for i in range(n):
        diagonal[i] -= v[i] * v[i] * scale
    for i in range(q, n - 1):
        diagonal[i] = diagonal[i + 1]


@compiled
def delete(factor: Factor, n: int, q: int) -> None:
    """Drop rank q, and make U triangular again by Givens rotations."""
    upper, carried = factor.upper, factor.work
    for i in range(q):
        row = upper[i, q:n]
        for j in range(len(row) - 1):
            row[j] = row[j + 1]
    for j in range(q + 1, n):
        carried[j] = upper[q, j]
    for i in range(q + 1, n):
        below, above, rest = upper[i, i:n], upper[i - 1, i - 1 : n - 1], carried[i:n]
        radius = math.sqrt(below[0] ** 2 + rest[0] ** 2)
        c, s = below[0] / radius, rest[0] / radius
        for j in range(len(below)):
            above[j] = c * below[j] + s * rest[j]
            rest[j] = c * rest[j] - s * below[j]
