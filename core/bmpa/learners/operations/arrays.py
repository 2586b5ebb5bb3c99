"""Enlarge arrays without losing their contents."""

from typing import Any, TypeVar

import numpy as np

from bmpa.types import Floats

Arrays = TypeVar("Arrays", bound=tuple[Any, ...])


def padded(array: Floats, *shape: int) -> Floats:
    """Return a larger array of zeros, with `array` in its corner."""
    return np.pad(array, [(0, new - old) for new, old in zip(shape, array.shape, strict=True)])


def carried_over(old: Arrays, new: Arrays) -> Arrays:
    """Return the tuple `new`, with as much of each array of `old` as fits copied into it."""
    for source, target in zip(old, new, strict=True):
        if isinstance(source, np.ndarray):
            corner = tuple(slice(n) for n in map(min, source.shape, target.shape))
            target[corner] = source[corner]
    return new
