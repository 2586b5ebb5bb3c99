"""Random Fourier features, which imitate the Gaussian kernel."""

import math
from typing import NamedTuple

import numpy as np

from bmpa.learners.compiler.jit import compiled, inlined
from bmpa.learners.operations.log import Model
from bmpa.types import Floats

# Taylor coefficients, from the highest power down.
_SINE = tuple((-1) ** k / math.factorial(2 * k + 1) for k in reversed(range(8)))
_COSINE = tuple((-1) ** k / math.factorial(2 * k) for k in reversed(range(8)))


class FourierMap(NamedTuple):
    """The D frequencies ω. A model has them as `fourier`."""

    frequencies: Floats  # (features, D)
    z: Floats  # scratch: the 2D features of one example


def fourier_map_of(frequencies: Floats) -> FourierMap:
    """Return the map with these frequencies."""
    return FourierMap(frequencies, np.zeros(2 * frequencies.shape[1]))


@inlined
def fourier_features(model: Model, x: Floats) -> Floats:
    """Return z(x) = (cos ω_1·x … cos ω_D·x, sin ω_1·x … sin ω_D·x) / √D."""
    fourier: FourierMap = model.fourier
    _map(fourier.frequencies, x, fourier.z)
    return fourier.z


@compiled
def _map(frequencies: Floats, x: Floats, z: Floats) -> None:
    count = frequencies.shape[1]
    cosines = z[:count]
    sines = z[count:]
    angles = sines  # until each is replaced by its sine
    for i in range(count):
        angles[i] = 0.0
    for j in range(len(x)):
        row = frequencies[j]
        value = x[j]
        if value != 0.0:
            for i in range(count):
                angles[i] += row[i] * value
    scale = 1.0 / math.sqrt(count)
    for i in range(count):
        cos, sin = _cos_sin(angles[i])
        cosines[i] = scale * cos
        sines[i] = scale * sin


@compiled
def _cos_sin(angle: float) -> tuple[float, float]:
    """Return the cosine and the sine, from series for a quarter of the angle, doubled twice.

    Unlike math.cos and math.sin, this vectorises.
    """
    turns = angle * (0.5 / math.pi)
    quarter = (turns - np.rint(turns)) * (0.5 * math.pi)
    cos = sin = 0.0
    for k in range(len(_SINE)):
        cos = cos * (quarter * quarter) + _COSINE[k]
        sin = sin * (quarter * quarter) + _SINE[k]
    sin *= quarter
    half_cos = cos * cos - sin * sin
    half_sin = 2.0 * cos * sin
    return half_cos * half_cos - half_sin * half_sin, 2.0 * half_cos * half_sin
