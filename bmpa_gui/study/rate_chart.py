"""This module draws a RatePlot: a measure against a parameter, time or memory."""

from collections.abc import Sequence

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QPainter, QPen, QPolygonF

from bmpa.study.chart_data import RatePlot, RateSeries, SeriesKind, SeriesStyle
from bmpa.study.measures import Measure
from bmpa.study.setting import Setting
from bmpa.types import Floats
from bmpa_gui.charts.chart import TICK_SIZE, Span, round_ticks
from bmpa_gui.study.setting_chart import SettingChart
from bmpa_gui.widgets import painting
from bmpa_gui.widgets.theme import faded, theme

_NO_PLOT = RatePlot(x_title="", x_is_log=False, x_ticks=[], series=[], note="")
_HIT_DISTANCE = 14  # the pointer is on a point within this many pixels
_LINE_HANDICAP = 0.7  # this share of it is added for a horizontal line, so that a near point wins
_RUNS_FOR_A_STEADY_BAND = 3  # a band of fewer runs is so wide that it would make the axis jump


class RateChart(SettingChart):
    """A RateChart draws the series of a RatePlot, with a legend on their right."""

    def __init__(self) -> None:
        super().__init__("Results of the study")
        self.rate_plot = _NO_PLOT
        self._data_width = 1.0  # in pixels; the legend starts here
        self.restyle()

    def show_plot(self, plot: RatePlot | None) -> None:
        """Show the plot, or nothing."""
        self.rate_plot = plot or _NO_PLOT
        self.measure = self.rate_plot.measure
        self.lay_out()
        self.redraw()

    def lay_out(self) -> None:
        """Fit the axes to the plot, and leave room for the legend."""
        plot = self.rate_plot
        measure = plot.measure
        width = self.area.width()
        widest_label = max((painting.text_width(each.label) for each in plot.series), default=0)
        self._data_width = width - min(widest_label + theme.px(56), width / 3)

        x_values = [value for value, _ in plot.x_ticks]
        y_values = []
        for series in plot.series:
            if series.kind is not SeriesKind.HORIZONTAL:
                x_values += series.x.tolist()
            y_values += _rates_to_fit(series, measure)
        left, right = _padded_span(self._on_x_axis(x_values).tolist(), share=0.05, if_flat=0.1)
        bottom, top = _padded_span(y_values, share=0.06, if_flat=0.005 * measure.factor)
        self.set_spans((left, left + (right - left) * width / self._data_width), (bottom, top))

        has_points = bool(self._drawn_series())
        for side in ("left", "bottom"):
            self.show_axis(side, has_points)
        low = max(bottom, measure.factor * measure.lowest)
        high = min(top, measure.factor * measure.highest)
        values = round_ticks(low, high, int(self.area.height() / theme.px(48)))
        unit = " %" if measure.is_percentage else ""
        ticks = [(value, f"{value:z,.6g}{unit}".replace("-", "−")) for value in values]
        self.set_ticks("left", ticks if has_points else [])
        self.set_left_axis_width(painting.text_width("100.5 %", TICK_SIZE) + 12)
        self.set_ticks("bottom", self._x_ticks_that_fit())

    def points(self, series: RateSeries, rates: Floats) -> list[QPointF]:
        """Return the pixels of the series' means or band. A horizontal line's is its right end."""
        return [QPointF(x, y) for x, y in self._pixels(series, rates).tolist()]

    def setting_at(self, pixel: QPointF) -> tuple[Setting, QPointF] | None:
        """Return the nearest setting within reach of this pixel, and where it is drawn."""
        reach = float(theme.px(_HIT_DISTANCE))
        least_distance = reach
        found = None
        for series in self._drawn_series():
            pixels = self._pixels(series, series.mean)
            dx = pixels[:, 0] - pixel.x()
            dy = pixels[:, 1] - pixel.y()
            if series.kind is SeriesKind.HORIZONTAL:  # it can be hit anywhere along its length
                dx[:] = max(pixel.x() - self._data_width, 0) + _LINE_HANDICAP * reach
            distances = np.hypot(dx, dy)
            index = int(distances.argmin())
            if distances[index] < least_distance:
                least_distance = distances[index]
                found = series.settings[index], QPointF(*pixels[index].tolist())
        return found

    def highlight(self, painter: QPainter, setting: Setting, centre: QPointF) -> None:
        """Paint a ring around the setting's marker."""
        self.paint_ring(painter, centre, theme.px(8), self.colours.text)

    def paint_under(self, painter: QPainter) -> None:
        """Paint the bands, then the lines over them, then the markers, and the legend."""
        drawn = self._drawn_series()
        if not drawn:
            return
        self.paint_grid(painter, self._data_width)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        for series in drawn:
            if series.has_band:
                self._paint_band(painter, series)
        for series in drawn:
            self._paint_line(painter, series, self._line_through(series, series.mean))
        for series in drawn:
            for point in self.points(series, series.mean):
                self._paint_marker(painter, series, point)
        self._paint_legend(painter)

    def _drawn_series(self) -> list[RateSeries]:
        return [series for series in self.rate_plot.series if series.settings]

    def _on_x_axis(self, values: Sequence[float] | Floats) -> Floats:
        """Return the chart's own x for these values, since its axes are always linear."""
        array = np.array(values, float)
        return np.log10(array) if self.rate_plot.x_is_log else array

    def _pixels(self, series: RateSeries, rates: Floats) -> Floats:
        pixels = self.to_pixels(self._on_x_axis(series.x), rates)
        if series.kind is SeriesKind.HORIZONTAL:
            pixels[:, 0] = self._data_width - theme.px(5)
        return pixels

    def _line_through(self, series: RateSeries, rates: Floats) -> list[QPointF]:
        points = self.points(series, rates)
        if series.kind is SeriesKind.HORIZONTAL:
            return [QPointF(0, points[0].y()), points[0]]
        if series.kind is SeriesKind.PARETO_FRONT:
            step_ends = [point.x() for point in points[1:]] + [self._data_width]
            staircase = []
            for point, end in zip(points, step_ends, strict=True):
                staircase += [point, QPointF(end, point.y())]
            return staircase
        return points

    def _paint_band(self, painter: QPainter, series: RateSeries) -> None:
        colour = self._colour_of(series.style)
        opacity = self.rate_plot.band_opacity
        low = self._line_through(series, series.low)
        high = self._line_through(series, series.high)
        if len(low) == 1:  # the band of a single point has no area
            painter.setPen(theme.pen(colour, 8, opacity=opacity))
        else:
            painter.setPen(QPen(Qt.PenStyle.NoPen))
        painter.setBrush(faded(colour, opacity))
        painter.drawPolygon(QPolygonF([*low, *reversed(high)]))

    def _paint_legend(self, painter: QPainter) -> None:
        entries = self.rate_plot.series
        left = self._data_width + theme.px(14)
        right = left + theme.px(26)
        text_left = right + theme.px(7)
        height = min(painting.line_height() + theme.px(7), self.area.height() / len(entries))
        for index, series in enumerate(entries):
            y = (index + 0.5) * height
            self._paint_line(painter, series, [QPointF(left, y), QPointF(right, y)])
            self._paint_marker(painter, series, QPointF((left + right) / 2, y))
            box = QRectF(text_left, y - height / 2, self.area.width() - text_left, height)
            painting.text(painter, box, series.label, self.colours.text)

    def _x_ticks_that_fit(self) -> list[tuple[float, str]]:
        """Return the plot's ticks without those whose text would run into the one before."""
        ticks = []
        free_from = -float(theme.px(20))
        for value, text in self.rate_plot.x_ticks:
            position = float(self._on_x_axis([value])[0])
            centre = self.to_pixel(position, 0).x()
            half_width = painting.text_width(text, TICK_SIZE) / 2
            if centre - half_width >= free_from:
                ticks.append((position, text))
                free_from = centre + half_width + theme.px(10)
        return ticks

    def _colour_of(self, style: SeriesStyle) -> str:
        return self.colours.faint if style.colour is None else self.colours.lane(style.colour)

    def _paint_line(self, painter: QPainter, series: RateSeries, points: list[QPointF]) -> None:
        if series.kind is SeriesKind.SCATTER:
            return
        pen = theme.pen(
            self._colour_of(series.style), 2.0 if series.kind is SeriesKind.CURVE else 1.4
        )
        if series.style.dashes:
            pen.setDashPattern(list(series.style.dashes))
        painter.setPen(pen)
        painter.drawPolyline(points)

    def _paint_marker(self, painter: QPainter, series: RateSeries, centre: QPointF) -> None:
        style = series.style
        if style.marker:
            size = theme.px(12 if series.kind is SeriesKind.SCATTER else 10)
            painting.marker(painter, centre, style.marker, size, self._colour_of(style))


def _rates_to_fit(series: RateSeries, measure: Measure) -> list[float]:
    """Return the rates that the y axis must cover: the means, and the bands that are steady."""
    rates: list[float] = series.mean.tolist()
    if series.has_band:
        for setting, low, high in zip(series.settings, series.low, series.high, strict=True):
            if setting.estimate(measure).size >= _RUNS_FOR_A_STEADY_BAND:
                rates += [float(low), float(high)]
    return rates


def _padded_span(values: Sequence[float], share: float, if_flat: float) -> Span:
    """Return the values' range, widened by a share of it, or by `if_flat` if it has no width."""
    low = min(values, default=0.0)
    high = max(values, default=1.0)
    padding = share * (high - low) if high - low > 1e-12 else if_flat
    return low - padding, high + padding
