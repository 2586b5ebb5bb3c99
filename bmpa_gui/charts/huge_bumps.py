"""The bumps that are far too tall for a chart, and their sum.

Examples that lie close together can get weights in the hundreds, with opposite signs. Each such
bump would cross the chart as two upright lines, but their sum is no taller than the model's curve.
"""

from typing import NamedTuple

import numpy as np

from bmpa.pictures.bumps import Bumps
from bmpa.types import Floats
from bmpa_gui.charts.chart import Span

_HUGE = 2.0  # times the reach of the y axis


class HugeBumps(NamedTuple):
    """Those bumps of a model that are shown only by their sum."""

    rows: frozenset[int] = frozenset()  # of `Bumps.shapes`
    sums: tuple[Floats, ...] = ()  # one for each curve that has huge bumps


def find_huge_bumps(bumps: Bumps, x_span: Span, reach: float) -> HugeBumps:
    """Return the huge bumps of a chart that shows `x_span`, and scores up to `reach` each way.

    Smaller bumps join them, the tallest first, until their sum fits the chart.
    """
    if not bumps.is_local:
        return HugeBumps()  # A polynomial's terms are meant to run off the chart.
    in_view = (x_span[0] <= bumps.xs) & (bumps.xs <= x_span[1])

    def heights_of(shapes: Floats) -> Floats:
        heights: Floats = np.abs(shapes[:, in_view]).max(axis=1, initial=0.0)
        return heights

    heights = heights_of(bumps.shapes)
    curve_of_bump = np.zeros_like(bumps.classes) if bumps.is_difference else bumps.classes
    huge_rows: list[int] = []
    sums = []
    for curve in np.unique(curve_of_bump[heights > _HUGE * reach]):
        rows = np.flatnonzero(curve_of_bump == curve)
        rows = rows[np.argsort(-heights[rows], kind="stable")]
        count = int(np.count_nonzero(heights[rows] > _HUGE * reach))
        running_sums = np.cumsum(bumps.shapes[rows], axis=0)
        fitting = np.flatnonzero(heights_of(running_sums)[count - 1 :] <= reach)
        if len(fitting):  # None may fit if the bumps that would cancel them are left out.
            count += int(fitting[0])
            sums.append(running_sums[count - 1])
        huge_rows += rows[:count].tolist()
    return HugeBumps(frozenset(huge_rows), tuple(sums))
