"""Kernel values between one example and the stored ones."""

import math
from collections.abc import Mapping
from typing import NamedTuple

from bmpa.learners.compiled.jit import compiled
from bmpa.types import Floats, Value

KERNEL_NAMES = ("gaussian", "exponential", "polynomial", "linear")
GAUSSIAN, EXPONENTIAL, POLYNOMIAL, LINEAR = range(4)


class Kernel(NamedTuple):
    """Plain numbers, because a function passed as an argument would miss numba's cache."""

    kind: int
    gamma: float
    degree: int


def kernel_from(params: Mapping[str, Value]) -> Kernel:
    return Kernel(
        KERNEL_NAMES.index(str(params.get("kernel", "linear"))),
        float(params.get("gamma", 1.0)),
        int(params.get("degree", 2)),
    )


def self_kernels(kernel: Kernel, squared_norms: Floats) -> Floats:
    """k(x, x) for many examples."""
    if kernel.kind == LINEAR:
        return squared_norms
    if kernel.kind == POLYNOMIAL:
        return (1.0 + kernel.gamma * squared_norms) ** kernel.degree
    return squared_norms**0


@compiled
def self_kernel(kernel: Kernel, x: Floats) -> float:
    if kernel.kind <= EXPONENTIAL:
        return 1.0
    dot = 0.0
    for j in range(len(x)):
        dot += x[j] * x[j]
    return dot if kernel.kind == LINEAR else (1.0 + kernel.gamma * dot) ** kernel.degree


@compiled
def kernel_column(kernel: Kernel, points: Floats, n: int, x: Floats, out: Floats) -> None:
    """out[i] = k(points[:, i], x) for i < n."""
    for i in range(n):
        out[i] = 0.0
    for j in range(len(x)):
        row, value = points[j], x[j]
        if kernel.kind <= EXPONENTIAL:
            for i in range(n):
                out[i] += (row[i] - value) ** 2
        else:
            for i in range(n):
                out[i] += row[i] * value
    if kernel.kind == GAUSSIAN:
        for i in range(n):
            out[i] = math.exp(-kernel.gamma * out[i])
    elif kernel.kind == EXPONENTIAL:
        for i in range(n):
            out[i] = math.exp(-kernel.gamma * math.sqrt(out[i]))
    elif kernel.kind == POLYNOMIAL:
        for i in range(n):
            out[i] = (1.0 + kernel.gamma * out[i]) ** kernel.degree
