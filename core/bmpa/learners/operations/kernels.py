"""Kernel values between one example and the stored ones.

gaussian     exp(−γ ‖x − z‖²)        polynomial   (1 + γ x·z)^degree
exponential  exp(−γ ‖x − z‖)         linear       x·z
"""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from bmpa.learners.compiler.jit import compiled
from bmpa.learners.compiler.simd import QUAD_MASK, at, exp, keep_first, load, put, quad, sqrt
from bmpa.types import Floats, Value

KERNEL_NAMES = ("gaussian", "exponential", "polynomial", "linear")
GAUSSIAN, EXPONENTIAL, POLYNOMIAL, LINEAR = range(4)  # the first two depend on ‖x − z‖ alone
SMALLEST_SELF_KERNEL = 1e-140  # with a smaller k(x, x), x counts as zero: τ² would overflow


class Kernel(NamedTuple):
    """A kernel named by numbers, since a function as an argument would miss the cache."""

    kind: int
    gamma: float
    degree: int


def kernel_from(params: Mapping[str, Value]) -> Kernel:
    """Return the kernel that a learner's parameters name, or the linear one if they name none."""
    return Kernel(
        KERNEL_NAMES.index(str(params.get("kernel", "linear"))),
        float(params.get("gamma", 1.0)),
        int(params.get("degree", 2)),
    )


def self_kernels(kernel: Kernel, squared_norms: Floats) -> Floats:
    """Return k(x, x) for many examples, given ‖x‖² of each."""
    if kernel.kind == LINEAR:
        return squared_norms
    if kernel.kind == POLYNOMIAL:
        return (1.0 + kernel.gamma * squared_norms) ** kernel.degree
    return np.ones_like(squared_norms)


@compiled
def kernel_with_itself(kernel: Kernel, x: Floats) -> float:
    """Return k(x, x)."""
    if kernel.kind <= EXPONENTIAL:
        return 1.0
    dot = 0.0
    for j in range(len(x)):
        dot += x[j] * x[j]
    if kernel.kind == LINEAR:
        return dot
    power = 1.0
    for _ in range(kernel.degree):
        power *= 1.0 + kernel.gamma * dot
    return power


@compiled
def kernel_column(kernel: Kernel, points: Floats, n: int, x: Floats, out: Floats) -> None:
    """Set out[i] to k(points[:, i], x) for i < n, and to zero up to the end of that Quad."""
    last = (n - 1) & QUAD_MASK
    # Four Quads a pass give the processor four sums to work on. Past the end, the last repeats.
    for i0 in range(0, n, 16):
        i1 = min(i0 + 4, last)
        i2 = min(i0 + 8, last)
        i3 = min(i0 + 12, last)
        s0 = s1 = s2 = s3 = quad(0.0)
        if kernel.kind <= EXPONENTIAL:
            for j in range(len(x)):
                d0 = load(points, j, i0) - at(x, j)
                d1 = load(points, j, i1) - at(x, j)
                d2 = load(points, j, i2) - at(x, j)
                d3 = load(points, j, i3) - at(x, j)
                s0 += d0 * d0
                s1 += d1 * d1
                s2 += d2 * d2
                s3 += d3 * d3
        else:
            for j in range(len(x)):
                s0 += load(points, j, i0) * at(x, j)
                s1 += load(points, j, i1) * at(x, j)
                s2 += load(points, j, i2) * at(x, j)
                s3 += load(points, j, i3) * at(x, j)
        put(s0, out, i0)
        put(s1, out, i1)
        put(s2, out, i2)
        put(s3, out, i3)
    apply_kernel(kernel, n, out)


@compiled
def apply_kernel(kernel: Kernel, n: int, out: Floats) -> None:
    """Turn squared distances, or for the last two kernels dot products, into kernel values."""
    for i in range(0, n, 4):
        value = load(out, i)
        if kernel.kind <= EXPONENTIAL:
            if kernel.kind == EXPONENTIAL:
                value = sqrt(value)
            value = exp(value * -kernel.gamma)
        elif kernel.kind == POLYNOMIAL:
            base = value * kernel.gamma + 1.0
            value = quad(1.0)
            for _ in range(kernel.degree):
                value *= base
        put(keep_first(value, n - i), out, i)
