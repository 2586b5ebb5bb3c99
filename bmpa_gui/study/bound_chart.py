"""The chart of the mistake bound's dialog: some curves along the stream."""

import math
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QPainter

from bmpa.types import Floats, Ints
from bmpa.units import percent
from bmpa_gui.charts.chart import Span
from bmpa_gui.charts.end_labels import EndLabel, end_label_width, paint_end_labels
from bmpa_gui.charts.plot_chart import Line, ZoomablePlot
from bmpa_gui.widgets import painting
from bmpa_gui.widgets.theme import faded, theme

TERM_TITLES = ("T1, the comparator's size", "T2, its losses", "T3, projection errors")
_UNSETTLED_SHARE = 0.05  # this much of the stream's start does not count for the y axis


class BoundCurve(NamedTuple):
    """One curve of a BoundChart, with a value for each of the chart's steps."""

    title: str
    colour: int  # an index into the lane colours
    values: Floats


def rate_text(rate: float) -> str:
    """Return a rate in percent. A bound's rate may be far above 100 %."""
    return percent(rate) if rate < 1 else f"{100 * rate:,.0f} %"


class BoundChart(ZoomablePlot):
    """Curves along the stream, each with its last value and its name at its end.

    With `shows_rates`, the values are shares of the examples, and the y axis is logarithmic.
    """

    grid_axes = ("left",)
    widest_label = "100,000 %"  # so that the dialog's two charts line up
    zooms_y = False

    def __init__(self, name: str, shows_rates: bool) -> None:
        super().__init__(name)
        self.curves: list[BoundCurve] = []
        self._steps: Ints = np.ones(1, int)
        self._shows_rates = shows_rates
        self.axis("bottom").set_labels(counts=True)
        if shows_rates:
            self.axis("left").setLogMode(True)
            self.axis("left").set_labels(lambda rate: f"{100 * rate:,.10g} %")
        self.restyle()

    def show_curves(self, steps: Ints, curves: list[BoundCurve]) -> None:
        """Show the curves, which have a value for each of `steps`."""
        self._steps = steps
        self.curves = curves
        self.show_axes("left", "bottom")
        self.lay_out()
        self.redraw_all()

    def lay_out(self) -> None:
        if not self.curves:
            return
        self.set_margins(right=end_label_width("000.00", TERM_TITLES[0], is_lane=False))
        self.set_whole_spans((0, float(self._steps[-1])), self._y_span())
        pens = [theme.pen(self.colours.lane(curve.colour), 2) for curve in self.curves]
        self.show_lines(
            [
                Line(self._steps, each.values, pen)
                for each, pen in zip(self.curves, pens, strict=True)
            ]
        )

    def paint_under(self, painter: QPainter) -> None:
        if self.curves and self._shows_rates:
            self._shade_above_100_percent(painter)

    def paint_over(self, painter: QPainter) -> None:
        if not self.curves:
            return
        (_, right), _ = self.spans
        last = self._index_near(right)
        labels = []
        for curve in self.curves:
            (height,) = self.axis("left").places(curve.values[[last]])
            colour = self.colours.lane(curve.colour)
            end = self.to_pixel(right, height)
            labels.append(EndLabel(end, self._figure(curve, last), curve.title, colour))
        paint_end_labels(painter, self, labels)
        super().paint_over(painter)
        if self.pointer is not None:
            self._paint_readout(painter, self._index_near(self.to_data(self.pointer)[0]))

    def _index_near(self, step: float) -> int:
        return int(np.abs(self._steps - step).argmin())

    def _paint_readout(self, painter: QPainter, index: int) -> None:
        x = self.to_pixel(self._steps[index], 0).x()
        painter.setPen(theme.pen(self.colours.text, opacity=0.7))
        painter.drawLine(QPointF(x, 0), QPointF(x, self.area.height()))
        lines = [(self.colours.text, f"after {self._steps[index]:,} examples")]
        for curve in self.curves:
            words = f"{self._figure(curve, index)}  {curve.title}"
            lines.append((self.colours.lane(curve.colour), words))
        self.paint_card(painter, QPointF(x, 1), lines)

    def _y_span(self) -> Span:
        first = int(len(self._steps) * _UNSETTLED_SHARE)
        values = np.concatenate([curve.values[first:] for curve in self.curves])
        if not self._shows_rates:
            return 0, 1.08 * float(values.max(initial=1e-3))
        low = math.floor(math.log10(values[values > 0].min(initial=0.5)))
        return low, math.log10(values.max(initial=1.0)) + 0.25

    def _shade_above_100_percent(self, painter: QPainter) -> None:
        right = self.area.width()
        shaded = QRectF(0, 0, right, self.to_pixel(0, math.log10(1)).y())
        painter.fillRect(shaded, faded(self.colours.faint, 0.13))
        line = painting.line_height()
        box = QRectF(0, max(0, shaded.bottom() - line - 2), right - 8, line)
        text = "Above 100 % a bound says nothing"
        painting.text(painter, box, text, self.colours.muted, Qt.AlignmentFlag.AlignRight)

    def _figure(self, curve: BoundCurve, index: int) -> str:
        value = float(curve.values[index])
        return rate_text(value) if self._shows_rates else f"{value:,.2f}"
