"""The covariance Σ of a second-order learner, which all classes share.

Σ says how unsure the learner is. It is kept in the orthonormal basis of the Cholesky factor, in
which an example is its column of U. There it starts as the identity and stays between 0 and that,
however ill-conditioned the Gram matrix is. Projecting is rotating the basis and dropping its last
direction. Only the lower triangle is kept up to date.
"""

from bmpa.learners.compiler.jit import compiled
from bmpa.learners.compiler.simd import at, keep_first, load, put, quad, total
from bmpa.types import Floats


@compiled
def add_direction(covariance: Floats, n: int) -> None:
    """Add direction n, with variance 1 and no correlation with the others."""
    for j in range(0, n, 4):
        put(quad(0.0), covariance, n, j)
    covariance[n, n] = 1.0


@compiled
def multiply_symmetric(covariance: Floats, n: int, z: Floats, out: Floats) -> None:
    """Set out to Σ z. z must be zero from n to the end of that Quad, and out will be."""
    for i in range(0, n, 4):
        z0 = at(z, i)
        z1 = at(z, i + 1)
        z2 = at(z, i + 2)
        z3 = at(z, i + 3)
        s0 = s1 = s2 = s3 = quad(0.0)
        for j in range(0, i, 4):  # each entry serves as itself and as its mirror image
            a = load(covariance, i, j)
            b = load(covariance, i + 1, j)
            c = load(covariance, i + 2, j)
            d = load(covariance, i + 3, j)
            zj = load(z, j)
            s0 += a * zj
            s1 += b * zj
            s2 += c * zj
            s3 += d * zj
            put(load(out, j) + a * z0 + b * z1 + c * z2 + d * z3, out, j)
        # Of the four-by-four block on the diagonal, only the lower triangle is valid.
        a = load(covariance, i, i)
        b = load(covariance, i + 1, i)
        c = load(covariance, i + 2, i)
        d = load(covariance, i + 3, i)
        zj = load(z, i)
        s0 += keep_first(a, 1) * zj
        s1 += keep_first(b, 2) * zj
        s2 += keep_first(c, 3) * zj
        s3 += d * zj
        mirrored = keep_first(b, 1) * z1 + keep_first(c, 2) * z2 + keep_first(d, 3) * z3
        sums = quad(total(s0), total(s1), total(s2), total(s3))
        put(keep_first(sums + mirrored, n - i), out, i)


@compiled
def subtract_outer(covariance: Floats, n: int, s: Floats, gain: float, forgetting: float) -> None:
    """Subtract gain · s sᵀ from Σ, and then add forgetting · (I − Σ)."""
    kept = 1.0 - forgetting
    for i in range(0, n, 4):
        scale = gain * kept
        s0 = at(s, i) * scale
        s1 = at(s, i + 1) * scale
        s2 = at(s, i + 2) * scale
        s3 = at(s, i + 3) * scale
        for j in range(0, i + 1, 4):
            sj = load(s, j)
            put(load(covariance, i, j) * kept - sj * s0, covariance, i, j)
            put(load(covariance, i + 1, j) * kept - sj * s1, covariance, i + 1, j)
            put(load(covariance, i + 2, j) * kept - sj * s2, covariance, i + 2, j)
            put(load(covariance, i + 3, j) * kept - sj * s3, covariance, i + 3, j)
    if forgetting > 0.0:
        for i in range(n):
            covariance[i, i] += forgetting


@compiled
def rotate(covariance: Floats, n: int, q: int, rotations: Floats) -> None:
    """Apply to Σ the rotations by which `cholesky.delete` moved direction q to the end."""
    for i in range(q, n - 1):
        c = at(rotations, 0, i)
        s = at(rotations, 1, i)
        a = at(covariance, i, i)
        b = at(covariance, i + 1, i)
        d = at(covariance, i + 1, i + 1)
        for j in range(0, i, 4):
            upper = load(covariance, i, j)
            lower = load(covariance, i + 1, j)
            put(upper * s + lower * c, covariance, i, j)
            put(upper * c - lower * s, covariance, i + 1, j)
        covariance[i, i] = s * s * a + 2.0 * c * s * b + c * c * d
        covariance[i + 1, i] = c * s * (a - d) + (c * c - s * s) * b
        covariance[i + 1, i + 1] = c * c * a - 2.0 * c * s * b + s * s * d
        for j in range(i + 2, n):
            left = at(covariance, j, i)
            right = at(covariance, j, i + 1)
            covariance[j, i] = left * s + right * c
            covariance[j, i + 1] = left * c - right * s
