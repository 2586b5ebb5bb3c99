"""A model of one feature, painted on any Chart: bumps, curves and the gap between two.

The chart's x axis is the feature and its y axis is the score.
"""

import math
from collections.abc import Collection, Iterable

import numpy as np
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QColor, QPainter, QPen

from bmpa.pictures.bumps import Bumps
from bmpa.pictures.class_colours import class_colour
from bmpa.types import Floats, Ints
from bmpa_gui.charts.chart import Chart
from bmpa_gui.widgets import painting
from bmpa_gui.widgets.theme import faded, theme

CURVE_WIDTH = 2.4
BLANK_REACH = 1.5  # of the y axis of an empty model; it has room for a margin of 1
STRIP_HEIGHT = 6  # pixels, of the strip of predicted classes
_FAR_OUTSIDE = 4  # chart heights; Qt is slow to paint what reaches much further
_FLAT = 0.3  # pixels; a bump's tails end where they are nearer than this to the axis
_FEW_BUMPS = 6  # More than these are painted paler, since they pile up.
_BUMP_OPACITY = 0.24
_TALLEST_FITTED_BUMP = 2.0  # times the curves' height
_HEADROOM = 1.12
_HIGHEST_MARKER = 0.94  # of the y axis; the marker of a taller bump is moved down its stem
_MOVED_MARKER = 0.7  # of the y axis, which is clear of the axes' titles


def score_reach(curves: Iterable[Floats], heights: Floats) -> float:
    """Return how far the y axis must reach each way, for these curves and bumps of these heights.

    Close examples can have huge weights that cancel. The axis does not grow for those.
    The result changes only by doubling or halving, so that it seldom changes.
    """
    highest_curve = max(float(np.abs(curve).max(initial=0.0)) for curve in curves)
    sizes = np.abs(heights)
    fitted = sizes[sizes <= _TALLEST_FITTED_BUMP * highest_curve]
    needed = _HEADROOM * float(fitted.max(initial=highest_curve))
    if not 1e-100 < needed < math.inf:
        return BLANK_REACH
    return BLANK_REACH * 2.0 ** math.ceil(math.log2(needed / BLANK_REACH))


def marker_heights(heights: Floats, reach: float) -> Floats:
    """Return how high the markers of these bumps are: at the tips, as far as those are in view."""
    is_in_view = np.abs(heights) <= _HIGHEST_MARKER * reach
    return np.where(is_in_view, heights, np.sign(heights) * _MOVED_MARKER * reach)


def paint_zero_line(painter: QPainter, chart: Chart) -> None:
    """Paint the line on which the bumps stand."""
    y = chart.to_pixel(0, 0).y()
    painter.setPen(theme.pen(chart.colours.faint))
    painter.drawLine(QPointF(0, y), QPointF(chart.area.width(), y))


def paint_bumps(
    painter: QPainter,
    chart: Chart,
    bumps: Bumps,
    lit: int | None = None,
    hidden_rows: Collection[int] = (),
) -> None:
    """Paint the bumps in the colours of their classes. Those of the example `lit` stand out."""
    opacity = _BUMP_OPACITY * min(1.0, math.sqrt(_FEW_BUMPS / max(len(bumps.ids), 1)))
    zero = chart.to_pixel(0, 0).y()
    outlines = _pixels(chart, bumps.xs, bumps.shapes)
    for row, pixels in enumerate(outlines):
        colour = class_colour(bumps.classes[row])
        is_lit = bumps.ids[row] == lit
        if row in hidden_rows and not is_lit:
            continue
        outline = pixels[_part_apart(pixels[:, 1], zero)]
        if not len(outline):
            continue
        if bumps.is_local:
            feet = [(outline[-1, 0], zero), (outline[0, 0], zero)]
            fill = faded(colour, 2 * _BUMP_OPACITY if is_lit else opacity)
            _fill(painter, np.concatenate([outline, feet]), fill)
        pen = theme.pen(colour, 2.0) if is_lit else QPen(faded(colour, 2.5 * opacity), 1)
        painter.strokePath(painting.path_through(outline), pen)


def paint_stems(painter: QPainter, chart: Chart, tips: Floats, labels: Ints) -> None:
    """Paint a line from the zero line to each of `tips`, in the colour of its label."""
    zero = chart.to_pixel(0, 0).y()
    pixels = np.clip(chart.to_pixels(*tips.T), (-np.inf, 0), (np.inf, chart.area.height()))
    for (x, y), label in zip(pixels.tolist(), labels, strict=True):
        painter.setPen(QPen(faded(class_colour(label), 0.7), 1))
        painter.drawLine(QPointF(x, zero), QPointF(x, y))


def paint_sums(painter: QPainter, chart: Chart, bumps: Bumps) -> None:
    """Paint the model's curve, or with more than two classes each one's in its colour."""
    if not bumps.curves.any():
        return  # An empty model's curve would only hide the dots on the zero line.
    colours = [class_colour(label) for label in bumps.curve_classes] or [chart.colours.text]
    for curve, colour in zip(bumps.curves, colours, strict=True):
        paint_curve(painter, chart, bumps.xs, curve, theme.pen(colour, CURVE_WIDTH))


def paint_predictions(painter: QPainter, chart: Chart, bumps: Bumps) -> None:
    """Paint a strip along the bottom of the chart, in the colour of the predicted class."""
    if not bumps.curves.any():
        return
    starts = np.flatnonzero(np.diff(bumps.predictions, prepend=-1))
    edges = chart.to_pixels(bumps.xs, bumps.xs)[[*starts, -1], 0]
    height = theme.px(STRIP_HEIGHT)
    for label, left, right in zip(bumps.predictions[starts], edges, edges[1:], strict=False):
        part = QRectF(left, chart.area.bottom() - height, right - left, height)
        painter.fillRect(part.intersected(chart.area), faded(class_colour(label), 0.75))


def paint_curve(
    painter: QPainter,
    chart: Chart,
    xs: Floats,
    values: Floats,
    pen: QPen,
    without_tails: bool = False,
) -> None:
    """Paint a curve. `without_tails` leaves out the ends that lie on the zero line."""
    pixels = _pixels(chart, xs, values)
    if without_tails:
        pixels = pixels[_part_apart(pixels[:, 1], chart.to_pixel(0, 0).y())]
    painting.line(painter, pixels, pen)


def paint_gap(
    painter: QPainter, chart: Chart, xs: Floats, one: Floats, other: Floats, colour: QColor
) -> None:
    """Fill the area between two curves."""
    there = _pixels(chart, xs, one)
    back = _pixels(chart, xs, other)
    part = _part_apart(there[:, 1], back[:, 1])
    _fill(painter, np.concatenate([there[part], back[part][::-1]]), colour)


def _fill(painter: QPainter, corners: Floats, colour: QColor) -> None:
    painter.save()
    painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)  # The curves cover its edges.
    painter.fillPath(painting.path_through(corners), colour)
    painter.restore()


def _pixels(chart: Chart, xs: Floats, values: Floats) -> Floats:
    """Return the pixels of a curve, or of each row of curves, as far as they are in view."""
    (left, right), (bottom, top) = chart.spans
    first, last = np.searchsorted(xs, (left, right))
    part = slice(max(first - 1, 0), last + 1)  # with one more sample at each end
    downs = (top - values[..., part]) / (top - bottom)
    pixels = np.empty((*downs.shape, 2))
    pixels[..., 0] = (xs[part] - left) / (right - left) * chart.area.width()
    # Unlike clip, fmax and fmin also replace the NaN of a learner that has overflowed.
    pixels[..., 1] = np.fmin(np.fmax(downs, -_FAR_OUTSIDE), 1 + _FAR_OUTSIDE) * chart.area.height()
    return pixels


def _part_apart(one: Floats, other: Floats | float) -> slice:
    """Return the stretch outside which two curves, given in pixels, lie on each other."""
    apart = np.flatnonzero(np.abs(one - other) > _FLAT)
    return slice(max(apart[0] - 1, 0), apart[-1] + 2) if len(apart) else slice(0)
