"""The Cholesky factor U of the stored examples' Gram matrix K = UᵀU.

Its rows and columns are in order of rank. An updated factor stays accurate for millions of
steps, where an updated inverse ends in NaN.
"""

import math
from typing import NamedTuple

from bmpa.learners.compiler.jit import compiled
from bmpa.learners.compiler.simd import (
    QUAD_MASK,
    at,
    drop_first,
    keep_first,
    load,
    padded_length,
    padded_zeros,
    put,
    quad,
    total,
)
from bmpa.types import Floats, Ints

JITTER = 1e-8  # times k(x, x), on K's diagonal: duplicates and low-rank kernels make K singular


class Factor(NamedTuple):
    """The matrix U, which a model has as `factor`. Its arrays are by rank, and padded."""

    upper: Floats  # U
    tracks_inverse: bool  # whether `inverse_diagonal` is kept up to date, which takes time
    inverse_diagonal: Floats  # the diagonal of K⁻¹
    work: Floats  # scratch, in which one function leaves a vector for the next
    spare: Floats  # scratch, for use within one function
    rotations: Floats  # (2, capacity): the cosines and sines of the last `delete`


def new_factor(capacity: int, tracks_inverse: bool) -> Factor:
    """Return an empty factor with room for `capacity` examples."""
    return Factor(
        upper=padded_zeros(padded_length(capacity), capacity),
        tracks_inverse=tracks_inverse,
        inverse_diagonal=padded_zeros(capacity),
        work=padded_zeros(capacity),
        spare=padded_zeros(capacity),
        rotations=padded_zeros(2, capacity),
    )


@compiled
def _reciprocals(upper: Floats, i: int, n: int) -> tuple[float, float, float, float]:
    """Return 1 / U_jj for four j from i on. Past the last it is 0, to cancel stale numbers."""
    return (
        1.0 / at(upper, i, i),
        1.0 / at(upper, i + 1, i + 1) if i + 1 < n else 0.0,
        1.0 / at(upper, i + 2, i + 2) if i + 2 < n else 0.0,
        1.0 / at(upper, i + 3, i + 3) if i + 3 < n else 0.0,
    )


@compiled
def solve_forward(upper: Floats, start: int, n: int, z: Floats) -> None:
    """Set z to U⁻ᵀ z, and to zero from n to the end of that Quad. z is zero before `start`."""
    for i in range(start & QUAD_MASK, n, 4):  # with four rows a pass, z is read less often
        r0, r1, r2, r3 = _reciprocals(upper, i, n)
        z0 = at(z, i) * r0
        z1 = (at(z, i + 1) - z0 * at(upper, i, i + 1)) * r1
        z2 = (at(z, i + 2) - z0 * at(upper, i, i + 2) - z1 * at(upper, i + 1, i + 2)) * r2
        z3 = at(z, i + 3) - (z0 * at(upper, i, i + 3) + z1 * at(upper, i + 1, i + 3))
        z3 = (z3 - z2 * at(upper, i + 2, i + 3)) * r3
        put(quad(z0, z1, z2, z3), z, i)
        for j in range(i + 4, n, 4):
            rest = load(z, j) - load(upper, i, j) * z0 - load(upper, i + 1, j) * z1
            put(rest - load(upper, i + 2, j) * z2 - load(upper, i + 3, j) * z3, z, j)


@compiled
def solve_backward(upper: Floats, n: int, z: Floats) -> None:
    """Set z to U⁻¹ z, and to zero from n to the end of that Quad."""
    last = (n - 1) & QUAD_MASK
    for i in range(last, -1, -4):
        s0 = s1 = s2 = s3 = quad(0.0)
        for j in range(last, i, -4):  # backwards, so that the entries found last are needed last
            known = load(z, j)
            s0 += load(upper, i, j) * known
            s1 += load(upper, i + 1, j) * known
            s2 += load(upper, i + 2, j) * known
            s3 += load(upper, i + 3, j) * known
        z0 = at(z, i) - total(s0)
        z1 = at(z, i + 1) - total(s1)
        z2 = at(z, i + 2) - total(s2)
        z3 = at(z, i + 3) - total(s3)
        r0, r1, r2, r3 = _reciprocals(upper, i, n)
        z3 *= r3
        z2 = (z2 - z3 * at(upper, i + 2, i + 3)) * r2
        z1 = (z1 - z3 * at(upper, i + 1, i + 3) - z2 * at(upper, i + 1, i + 2)) * r1
        z0 -= z3 * at(upper, i, i + 3) + z2 * at(upper, i, i + 2)
        z0 = (z0 - z1 * at(upper, i, i + 1)) * r0
        put(quad(z0, z1, z2, z3), z, i)


@compiled
def padded_dot(left: Floats, right: Floats, n: int) -> float:
    """Return the dot product of the first n entries of two padded rows."""
    sums = quad(0.0)
    for i in range(0, n, 4):
        sums += keep_first(load(left, i) * load(right, i), n - i)
    return total(sums)


@compiled
def span_coordinates(upper: Floats, n: int, column: Floats, order: Ints, z: Floats) -> float:
    """Set z to U⁻ᵀ k over the n oldest, for a kernel column k by slot, and return kᵀ K⁻¹ k."""
    for i in range(n):
        z[i] = at(column, order[i])
    solve_forward(upper, 0, n, z)
    return padded_dot(z, z, n)


@compiled
def extend(upper: Floats, n: int, z: Floats, k_xx: float, in_span: float) -> None:
    """Add column n to U, from the z and the result of `span_coordinates`."""
    for i in range(n):
        upper[i, n] = z[i]
    upper[n, n] = math.sqrt(max(k_xx - in_span, 0.0) + JITTER * k_xx)


@compiled
def add_squares(diagonal: Floats, u: Floats, scale: float, n: int) -> None:
    """Add scale · u_i² to each of the first n entries of the diagonal."""
    for i in range(0, n, 4):
        put(load(diagonal, i) + load(u, i) * load(u, i) * scale, diagonal, i)


@compiled
def inverse_entry(upper: Floats, n: int, q: int, scratch: Floats) -> float:
    """Return (K⁻¹)_qq, which is ‖U⁻ᵀ e_q‖²."""
    for i in range(0, n, 4):
        put(quad(0.0), scratch, i)
    scratch[q] = 1.0
    solve_forward(upper, q, n, scratch)
    return padded_dot(scratch, scratch, n)


@compiled
def shrink_inverse_diagonal(diagonal: Floats, n: int, q: int, u: Floats, squared: float) -> None:
    """Take rank q out of the diagonal of K⁻¹, whose other entries each lose u_i² / δ².

    u is K⁻¹ k_q over the others, and `squared` is δ², the squared distance of q from their span.
    """
    for i in range(q, n - 1, 4):
        put(load(diagonal, i + 1), diagonal, i)
    add_squares(diagonal, u, -1.0 / squared, n - 1)


@compiled
def delete(factor: Factor, n: int, q: int) -> float:
    """Delete column q, make U triangular again by Givens rotations, and return δ².

    δ is the distance of example q from the span of the others. Its coordinates in the new factor
    are left in `work`, as `span_coordinates` would give them.
    """
    upper = factor.upper
    coordinates = factor.work
    row_q = factor.spare
    for i in range(q):
        coordinates[i] = at(upper, i, q)
        for j in range(q, n - 1, 4):
            put(load(upper, i, j + 1), upper, i, j)
    for j in range(q & QUAD_MASK, n, 4):
        put(load(upper, q, j + 1), row_q, j)
    # Row q is rotated with each row below it in turn. It stays scaled by √h until the end, so
    # that the next rotation does not have to wait for a square root.
    h = 1.0
    pivot = at(upper, q, q)
    for i in range(q, n - 1):
        g = at(row_q, i) * (1.0 / at(upper, i + 1, i + 1))
        next_h = h + g * g
        root = 1.0 / math.sqrt(h * next_h)
        cosine = h * root
        scaled_sine = g * root
        h = next_h
        coordinates[i] = scaled_sine * pivot
        factor.rotations[0, i] = cosine
        factor.rotations[1, i] = g / math.sqrt(next_h)
        first = i & QUAD_MASK
        below = load(upper, i + 1, first + 1)
        rest = load(row_q, first)
        put(rest - below * g, row_q, first)
        put(drop_first(below * cosine + rest * scaled_sine, i - first), upper, i, first)
        for j in range(first + 4, n - 1, 4):
            below = load(upper, i + 1, j + 1)
            rest = load(row_q, j)
            put(rest - below * g, row_q, j)
            put(below * cosine + rest * scaled_sine, upper, i, j)
    return pivot * pivot / h
