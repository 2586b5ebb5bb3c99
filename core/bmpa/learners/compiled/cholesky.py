"""The Cholesky factor U of the stored examples' Gram matrix G = UᵀU, in order of age.

An updated factor stays accurate for millions of steps, where an updated inverse ends in NaN.
"""

import math
from typing import NamedTuple

from bmpa.learners.compiled.jit import compiled
from bmpa.learners.compiled.simd import (
    at,
    drop_first,
    keep_first,
    load,
    padded,
    padded_zeros,
    put,
    quad,
    total,
)
from bmpa.learners.compiled.store import Store
from bmpa.types import Floats

JITTER = 1e-8  # times k(x, x), on G's diagonal: duplicates and low-rank kernels make G singular


class Factor(NamedTuple):
    """All by rank, and padded."""

    upper: Floats  # square
    inverse_diagonal: Floats  # of G⁻¹; kept up only by those who need it
    work: Floats
    carried: Floats  # scratch that leaves work alone
    turns: Floats  # (2, capacity): the cosines and sines of the last `delete`


def new_factor(capacity: int) -> Factor:
    diagonal, work, carried = (padded_zeros(capacity) for _ in range(3))
    upper = padded_zeros(padded(capacity), capacity)
    return Factor(upper, diagonal, work, carried, padded_zeros(2, capacity))


@compiled
def reciprocals(upper: Floats, i: int, n: int) -> tuple[float, float, float, float]:
    """Of four diagonal entries from i on; zero past the last, which cancels what is stale."""
    return (
        1.0 / at(upper, i, i),
        1.0 / at(upper, i + 1, i + 1) if i + 1 < n else 0.0,
        1.0 / at(upper, i + 2, i + 2) if i + 2 < n else 0.0,
        1.0 / at(upper, i + 3, i + 3) if i + 3 < n else 0.0,
    )


@compiled
def solve_forward(upper: Floats, start: int, n: int, z: Floats) -> None:
    """z ← U⁻ᵀ z, for a z that is zero before `start`; zero from n to the end of that Quad."""
    for i in range(start & ~3, n, 4):  # four rows a pass, so that z is read a quarter as often
        z0, z1, z2, z3 = at(z, i), at(z, i + 1), at(z, i + 2), at(z, i + 3)
        r0, r1, r2, r3 = reciprocals(upper, i, n)
        z0 *= r0
        z1 = (z1 - z0 * at(upper, i, i + 1)) * r1
        z2 = (z2 - z0 * at(upper, i, i + 2) - z1 * at(upper, i + 1, i + 2)) * r2
        z3 -= z0 * at(upper, i, i + 3) + z1 * at(upper, i + 1, i + 3)
        z3 = (z3 - z2 * at(upper, i + 2, i + 3)) * r3
        put(quad(z0, z1, z2, z3), z, i)
        for j in range(i + 4, n, 4):
            rest = load(z, j) - load(upper, i, j) * z0 - load(upper, i + 1, j) * z1
            put(rest - load(upper, i + 2, j) * z2 - load(upper, i + 3, j) * z3, z, j)


@compiled
def solve_backward(upper: Floats, n: int, z: Floats) -> None:
    """z ← U⁻¹ z; zero from n to the end of that Quad."""
    last = (n - 1) & ~3
    for i in range(last, -1, -4):
        s0 = s1 = s2 = s3 = quad(0.0)
        for j in range(last, i, -4):  # the entries found last are needed last
            known = load(z, j)
            s0, s1 = s0 + load(upper, i, j) * known, s1 + load(upper, i + 1, j) * known
            s2, s3 = s2 + load(upper, i + 2, j) * known, s3 + load(upper, i + 3, j) * known
        z0, z1 = at(z, i) - total(s0), at(z, i + 1) - total(s1)
        z2, z3 = at(z, i + 2) - total(s2), at(z, i + 3) - total(s3)
        r0, r1, r2, r3 = reciprocals(upper, i, n)
        z3 *= r3
        z2 = (z2 - z3 * at(upper, i + 2, i + 3)) * r2
        z1 = (z1 - z3 * at(upper, i + 1, i + 3) - z2 * at(upper, i + 1, i + 2)) * r1
        z0 -= z3 * at(upper, i, i + 3) + z2 * at(upper, i, i + 2)
        put(quad((z0 - z1 * at(upper, i, i + 1)) * r0, z1, z2, z3), z, i)


@compiled
def dot(left: Floats, right: Floats, n: int) -> float:
    """Of the first n entries of two padded rows."""
    sums = quad(0.0)
    for i in range(0, n, 4):
        sums += keep_first(load(left, i) * load(right, i), n - i)
    return total(sums)


@compiled
def span_coordinates(factor: Factor, store: Store, n: int) -> float:
    """work ← U⁻ᵀ k for the last example scored, over the n oldest. Returns kᵀ G⁻¹ k."""
    z = factor.work
    for i in range(n):
        z[i] = at(store.column, store.order[i])
    solve_forward(factor.upper, 0, n, z)
    return dot(z, z, n)


@compiled
def extend(factor: Factor, n: int, k_xx: float, in_span: float) -> None:
    """Add rank n, from what `span_coordinates` left in work and returned."""
    for i in range(n):
        factor.upper[i, n] = factor.work[i]
    factor.upper[n, n] = math.sqrt(max(k_xx - in_span, 0.0) + JITTER * k_xx)


@compiled
def add_squares(diagonal: Floats, u: Floats, scale: float, n: int) -> None:
    for i in range(0, n, 4):
        put(load(diagonal, i) + load(u, i) * load(u, i) * scale, diagonal, i)


@compiled
def extend_inverse_diagonal(factor: Factor, n: int) -> None:
    """Straight after `extend`: diag G⁻¹ gains u² / δ², and work becomes u = G⁻¹ k."""
    scale = 1.0 / (factor.upper[n, n] * factor.upper[n, n])
    solve_backward(factor.upper, n, factor.work)
    add_squares(factor.inverse_diagonal, factor.work, scale, n)
    factor.inverse_diagonal[n] = scale


@compiled
def inverse_entry(factor: Factor, n: int, q: int) -> float:
    """(G⁻¹)_qq."""
    z = factor.carried
    for i in range(0, n, 4):
        put(quad(0.0), z, i)
    z[q] = 1.0
    solve_forward(factor.upper, q, n, z)
    return dot(z, z, n)


@compiled
def shrink_inverse_diagonal(factor: Factor, n: int, q: int, distance: float) -> None:
    """After `delete`, with the leaver's u = G⁻¹ k in work: undo what adding it last would do."""
    diagonal = factor.inverse_diagonal
    for i in range(q, n - 1, 4):
        put(load(diagonal, i + 1), diagonal, i)
    add_squares(diagonal, factor.work, -1.0 / distance, n - 1)


@compiled
def delete(factor: Factor, n: int, q: int) -> float:
    """Drop rank q, and make U triangular again by Givens rotations.

    Leaves in work the leaver's coordinates in the new factor, as `span_coordinates` would, and
    returns its squared distance from the span of the others.
    """
    upper, carried, coordinates = factor.upper, factor.carried, factor.work
    for i in range(q):
        coordinates[i] = at(upper, i, q)
        for j in range(q, n - 1, 4):
            put(load(upper, i, j + 1), upper, i, j)
    for j in range(q & ~3, n, 4):
        put(load(upper, q, j + 1), carried, j)
    # Row q sinks to the bottom. It is carried √h too large, so that no row waits for a root.
    h, own = 1.0, at(upper, q, q)
    for i in range(q, n - 1):
        g = at(carried, i) * (1.0 / at(upper, i + 1, i + 1))
        grown = h + g * g
        root = 1.0 / math.sqrt(h * grown)
        cosine, share = h * root, g * root
        h, coordinates[i] = grown, share * own
        factor.turns[0, i], factor.turns[1, i] = cosine, g / math.sqrt(grown)
        j = i & ~3
        below, rest = load(upper, i + 1, j + 1), load(carried, j)
        put(rest - below * g, carried, j)
        put(drop_first(below * cosine + rest * share, i - j), upper, i, j)
        for j in range((i & ~3) + 4, n - 1, 4):
            below, rest = load(upper, i + 1, j + 1), load(carried, j)
            put(rest - below * g, carried, j)
            put(below * cosine + rest * share, upper, i, j)
    return own * own / h
