"""Places for labels along a line, such that none overlaps another."""

import numpy as np

from bmpa.types import Floats


def spread_out(wanted: Floats, widths: Floats, left: float, right: float) -> Floats:
    """Return centres near the `wanted` ones, at which boxes of these widths do not overlap."""
    order = np.argsort(wanted, kind="stable")
    # Take from each centre the room that the boxes before it need. No boxes overlap if what is
    # left never falls. Pushing right achieves that, and so does pushing left; their mean is used.
    offsets = np.cumsum(widths[order]) - widths[order] / 2
    edges = wanted[order] - offsets
    pushed_right = np.maximum.accumulate(edges)
    pushed_left = np.minimum.accumulate(edges[::-1])[::-1]
    edges = np.maximum(np.minimum((pushed_right + pushed_left) / 2, right - widths.sum()), left)
    centres = np.empty(len(wanted))
    centres[order] = edges + offsets
    return centres
