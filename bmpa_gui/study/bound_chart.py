"""This module has the chart of the mistake bound's dialog: some curves along the stream."""

import math
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QPainter

from bmpa.types import Floats, Ints
from bmpa.units import percent
from bmpa_gui.charts.chart import TICK_SIZE, Chart, Span, Ticks, count_text, round_ticks
from bmpa_gui.widgets import painting
from bmpa_gui.widgets.theme import faded, theme

TERM_TITLES = ("T1, the comparator's size", "T2, its losses", "T3, projection errors")
_UNSETTLED_SHARE = 0.05  # this much of the stream's start does not count for the y axis
_MOST_DECADE_TICKS = 8
_SMALLEST_RATE = 1e-12  # a rate of 0 has no logarithm
_FARTHEST_PIXEL = 1e4  # Qt is slow to draw lines that reach far outside the chart


class BoundCurve(NamedTuple):
    """A BoundCurve is one curve of a BoundChart, with a value for each of the chart's steps."""

    title: str
    colour: int  # an index into the lane colours
    values: Floats


def rate_text(rate: float) -> str:
    """Return a rate in percent. A bound's rate may be far above 100 %."""
    return percent(rate) if rate < 1 else f"{100 * rate:,.0f} %"


class BoundChart(Chart):
    """A BoundChart draws curves with their last values beside them.

    With `shows_rates`, the values are shares of the examples, and the y axis is logarithmic.
    """

    def __init__(self, name: str, shows_rates: bool) -> None:
        super().__init__(name)
        self.curves: list[BoundCurve] = []
        self._steps: Ints = np.ones(1, int)
        self._shows_rates = shows_rates
        self.restyle()

    def show_curves(self, steps: Ints, curves: list[BoundCurve]) -> None:
        """Show the curves, which have a value for each of `steps`."""
        self._steps = steps
        self.curves = curves
        self.message = ""
        self.lay_out()
        self.redraw()

    def lay_out(self) -> None:
        """Fit the axes to the curves, and leave room for their labels."""
        for side in ("left", "bottom"):
            self.show_axis(side, bool(self.curves))
        if not self.curves:
            return
        y_span, y_ticks = self._y_axis()
        texts = ["100,000 %", *(text for _, text in y_ticks)]  # so that both charts line up
        widest = max(painting.text_width(text, TICK_SIZE) for text in texts)
        self.set_left_axis_width(widest + 12)

        label_width = painting.text_width(f"000.00  {TERM_TITLES[0]}", bold=True) + 12
        data_width = max(1.0, self.area.width() - label_width)
        last_step = float(self._steps[-1])
        self.set_spans((0, last_step * self.area.width() / data_width), y_span)
        self.set_ticks("left", y_ticks)
        steps = round_ticks(0, last_step, min(int(last_step), int(data_width / theme.px(70))))
        self.set_ticks("bottom", [(step, count_text(step)) for step in steps])

    def paint_under(self, painter: QPainter) -> None:
        """Paint the curves and their labels."""
        if not self.curves:
            return
        right = self.to_pixel(self._steps[-1], 0).x()
        self.paint_grid(painter, right)
        if self._shows_rates:
            self._shade_above_100_percent(painter, right)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setClipRect(self.area, painting.INTERSECT)
        line = painting.line_height()
        # Labels are placed from the bottom upwards, each above the one before.
        lowest_free = self.area.height() - line
        for curve in sorted(self.curves, key=lambda curve: self._heights(curve)[-1]):
            pixels = self.to_pixels(self._steps, self._heights(curve))
            clipped = np.clip(pixels, -_FARTHEST_PIXEL, _FARTHEST_PIXEL)
            colour = self.colours.lane(curve.colour)
            painter.setPen(theme.pen(colour, 2))
            painter.drawPolyline([QPointF(x, y) for x, y in clipped.tolist()])
            top = min(lowest_free, pixels[-1, 1] - line / 2)
            box = QRectF(right + 8, top, self.area.width() - right - 8, line)
            painting.text(painter, box, self._label(curve, -1), colour)
            lowest_free = top - line

    def paint_over(self, painter: QPainter) -> None:
        """Paint a card with the curves' values at the step under the pointer."""
        if self.pointer is None or not self.curves:
            return
        pointed_step, _ = self.to_data(self.pointer)
        index = int(np.abs(self._steps - pointed_step).argmin())
        x = self.to_pixel(self._steps[index], 0).x()
        painter.setPen(theme.pen(self.colours.text, opacity=0.7))
        painter.drawLine(QPointF(x, 0), QPointF(x, self.area.height()))
        lines = [(self.colours.text, f"after {self._steps[index]:,} examples")]
        for curve in self.curves:
            lines.append((self.colours.lane(curve.colour), self._label(curve, index)))
        self.paint_card(painter, QPointF(x, 1), lines)

    def _y_axis(self) -> tuple[Span, Ticks]:
        first = int(len(self._steps) * _UNSETTLED_SHARE)
        values = np.concatenate([curve.values[first:] for curve in self.curves])
        if not self._shows_rates:
            high = 1.08 * float(values.max(initial=1e-3))
            ticks = round_ticks(0, high, int(self.area.height() / 36))
            return (0, high), [(tick, f"{tick:,g}") for tick in ticks]
        low = math.floor(math.log10(values[values > 0].min(initial=0.5)))
        high = math.log10(values.max(initial=1.0)) + 0.25
        powers = range(low, math.floor(high) + 1, math.ceil((high - low) / _MOST_DECADE_TICKS))
        return (low, high), [(float(power), f"{100 * 10.0**power:,.10g} %") for power in powers]

    def _shade_above_100_percent(self, painter: QPainter, right: float) -> None:
        shaded = QRectF(0, 0, right, self.to_pixel(0, math.log10(1)).y())
        painter.fillRect(shaded, faded(self.colours.faint, 0.13))
        line = painting.line_height()
        box = QRectF(0, max(0, shaded.bottom() - line - 2), right - 8, line)
        text = "Above 100 % a bound says nothing"
        painting.text(painter, box, text, self.colours.muted, Qt.AlignmentFlag.AlignRight)

    def _heights(self, curve: BoundCurve) -> Floats:
        if self._shows_rates:
            return np.log10(np.maximum(curve.values, _SMALLEST_RATE))
        return curve.values

    def _label(self, curve: BoundCurve, index: int) -> str:
        value = float(curve.values[index])
        number = rate_text(value) if self._shows_rates else f"{value:,.2f}"
        return f"{number}  {curve.title}"
