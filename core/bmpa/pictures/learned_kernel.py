"""A learned kernel and its points' moves, as a map shows them."""

import math
from typing import NamedTuple

import numpy as np

from bmpa.pictures.data_map import Box
from bmpa.types import Floats

OUTLINE_LEVEL = 0.5  # the kernel's value on its outline
_OUTLINE_POINTS = 96
_LONGEST_AXIS = 4.0  # times the map's longer side; an ellipse is endless along an ignored direction


class LearnedKernel(NamedTuple):
    """What a map of two features shows of a learner that moves its points."""

    outline: Floats  # (points, 2): the ellipse around the origin on which k(x, 0) is OUTLINE_LEVEL
    arrivals: Floats  # (stored examples, 2): where each was when it arrived


def kernel_outline(metric: Floats, box: Box) -> Floats:
    """Return points around the ellipse on which exp(−‖L x‖²) is OUTLINE_LEVEL, for a 2 × 2 L.

    There are none while L is zero, as it is until two different rows have arrived.
    """
    if not metric.any():
        return np.zeros((0, 2))
    _, stretches, directions = np.linalg.svd(metric)
    radius = math.sqrt(-math.log(OUTLINE_LEVEL))
    longest = _LONGEST_AXIS * max(box.width, box.height)
    half_axes = radius / np.maximum(stretches, radius / longest)
    angles = np.linspace(0, 2 * math.pi, _OUTLINE_POINTS, endpoint=False)
    circle = np.column_stack([np.cos(angles), np.sin(angles)])
    outline: Floats = (circle * half_axes) @ directions
    return outline
