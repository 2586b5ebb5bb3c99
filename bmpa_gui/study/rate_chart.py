"""The plot of a study's measure against a parameter, time or memory."""

from collections.abc import Callable, Sequence

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF
from PySide6.QtGui import QPainter, QPen

from bmpa.study.chart_data import COST_TITLES, RatePlot, RateSeries, SeriesKind, SeriesStyle
from bmpa.study.measures import Measure
from bmpa.study.setting import Setting
from bmpa.types import Floats
from bmpa.units import byte_size, duration
from bmpa_gui.charts.chart import Span
from bmpa_gui.charts.plot_axis import plain_number
from bmpa_gui.charts.plot_chart import Line, ZoomablePlot
from bmpa_gui.charts.plot_items import PlotLegend
from bmpa_gui.study.setting_chart import SettingChart
from bmpa_gui.widgets import painting
from bmpa_gui.widgets.theme import faded, theme

_NO_PLOT = RatePlot(x_title="", x_is_log=False, x_ticks=[], series=[], note="")
_HIT_DISTANCE = 14  # the pointer is on a point within this many pixels
_LINE_HANDICAP = 0.7  # this share of it is added for a horizontal line, so that a near point wins
_RUNS_FOR_A_STEADY_BAND = 3  # a band of fewer runs is so wide that it would make the axis jump
_LEGEND_GAP = 14  # pixels
# These are shares of the x axis.
_LINE_END_SHARE = 0.01  # between a horizontal line's marker and its end
_LONE_BAND_SHARE = 0.005  # on each side of a single point
_X_TEXTS: dict[str, Callable[[float], str]] = {
    COST_TITLES["seconds"]: duration,
    COST_TITLES["memory_bytes"]: byte_size,
}


class RateChart(SettingChart, ZoomablePlot):
    """The series of a RatePlot, with a legend on their right."""

    grid_axes = ("left",)
    widest_label = "100.5 %"

    def __init__(self) -> None:
        super().__init__("Results of the study")
        self.rate_plot = _NO_PLOT
        self._x_span: Span = (0.0, 1.0)  # of the whole plot
        self._items: list[pg.GraphicsObject] = []
        self.legend = PlotLegend(self.plot_item)
        self.plot_widget.setAntialiasing(True)
        self.restyle()

    def show_plot(self, plot: RatePlot | None) -> None:
        """Show the plot, or nothing. A zoom stays while the plot is about the same."""
        plot = plot or _NO_PLOT
        if (plot.x_title, plot.measure) != (self.rate_plot.x_title, self.rate_plot.measure):
            self.reset_zoom()
        self.rate_plot = plot
        self.measure = plot.measure
        if self._drawn_series():
            self.show_axes("left", "bottom")
        else:
            self.hide_plot()
        self.restyle()

    def restyle(self) -> None:
        if self._drawn_series():
            self._fit_axes()
            self._plot_series()
            entries = [(self._sample(series), series.label) for series in self.rate_plot.series]
            self.legend.show_entries(entries, self.colours.text)
        super().restyle()

    def lay_out(self) -> None:
        if self._drawn_series():
            gap = theme.px(_LEGEND_GAP)
            self.legend.fit_into(self.width() / 3, self.area.height())
            self.set_margins(top=theme.px(6), right=gap + self.legend.width() * self.legend.scale())
            self.legend.setPos(self.origin.x() + self.area.width() + gap, self.origin.y())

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
                dx[:] = _LINE_HANDICAP * reach
            distances = np.hypot(dx, dy)
            index = int(distances.argmin())
            if distances[index] < least_distance:
                least_distance = distances[index]
                found = series.settings[index], QPointF(*pixels[index].tolist())
        return found

    def highlight(self, painter: QPainter, setting: Setting, centre: QPointF) -> None:
        """Paint a ring around the setting's marker."""
        self.paint_ring(painter, centre, theme.px(8), self.colours.text)

    def _drawn_series(self) -> list[RateSeries]:
        return [series for series in self.rate_plot.series if series.settings]

    def _pixels(self, series: RateSeries, rates: Floats) -> Floats:
        return self.to_pixels(self._marker_places(series), rates)

    def _marker_places(self, series: RateSeries) -> Floats:
        if series.kind is SeriesKind.HORIZONTAL:
            left, right = self._x_span
            return np.full(len(series.x), right - _LINE_END_SHARE * (right - left))
        return self.axis("bottom").places(series.x)

    def _fit_axes(self) -> None:
        plot = self.rate_plot
        x_values = [value for value, _ in plot.x_ticks]
        y_values = []
        for series in plot.series:
            if series.kind is not SeriesKind.HORIZONTAL:
                x_values += series.x.tolist()
            y_values += _rates_to_fit(series, plot.measure)
        x_axis = self.axis("bottom")
        x_axis.setLogMode(plot.x_is_log)
        x_axis.set_labels(_X_TEXTS.get(plot.x_title, _short_number), dict(plot.x_ticks))
        x_axis.setStyle(showValues=bool(x_values))
        unit = " %" if plot.measure.is_percentage else ""
        self.axis("left").set_labels(lambda value: plain_number(value) + unit)
        self._x_span = _padded_span(x_axis.places(np.array(x_values)).tolist(), 0.05, if_flat=0.1)
        self.set_whole_spans(
            self._x_span, _padded_span(y_values, 0.06, 0.005 * plot.measure.factor)
        )

    def _plot_series(self) -> None:
        """Plot the bands, then the lines over them, and then the markers."""
        for item in self._items:
            self.view_box.removeItem(item)
        drawn = self._drawn_series()
        bands = [self._band(series) for series in drawn if series.has_band]
        markers = [self._markers(series) for series in drawn if series.style.marker]
        self._items = bands + markers
        for item in self._items:
            self.view_box.addItem(item, ignoreBounds=True)
            item.setZValue(-1 if item in bands else 1)
        joined = [series for series in drawn if series.kind is not SeriesKind.SCATTER]
        self.show_lines([Line(*self._course(each, each.mean), self._pen(each)) for each in joined])

    def _course(self, series: RateSeries, rates: Floats) -> tuple[Floats, Floats]:
        """Return the corners of the line through a series' means, or along its band."""
        ends = np.array(self._x_span)
        ends = 10**ends if self.rate_plot.x_is_log else ends
        if series.kind is SeriesKind.HORIZONTAL:
            return ends, np.repeat(rates[0], 2)
        if series.kind is SeriesKind.PARETO_FRONT:  # a staircase
            return np.append(np.repeat(series.x, 2)[1:], ends[1]), np.repeat(rates, 2)
        return series.x, rates

    def _band(self, series: RateSeries) -> pg.FillBetweenItem:
        edges = []
        for rates in (series.low, series.high):
            x, y = self._course(series, rates)
            x = self.axis("bottom").places(x)
            if len(x) == 1:  # The band of a single point would have no width.
                left, right = self._x_span
                x, y = x + np.array([-1, 1]) * _LONE_BAND_SHARE * (right - left), np.repeat(y, 2)
            edges.append(pg.PlotCurveItem(x, y))
        colour = faded(self._colour_of(series.style), self.rate_plot.band_opacity)
        return pg.FillBetweenItem(*edges, brush=colour)

    def _markers(self, series: RateSeries) -> pg.ScatterPlotItem:
        assert series.style.marker
        return pg.ScatterPlotItem(
            self._marker_places(series),
            series.mean,
            symbol=painting.marker_path(series.style.marker),
            size=theme.px(12 if series.kind is SeriesKind.SCATTER else 10),
            brush=self._colour_of(series.style),
            pen=None,
            antialias=True,
        )

    def _sample(self, series: RateSeries) -> pg.PlotDataItem:
        """Return an item without data, which stands for a series in the legend."""
        style = series.style
        sample = pg.PlotDataItem(
            pen=None if series.kind is SeriesKind.SCATTER else self._pen(series)
        )
        if style.marker:
            look = {"size": 10, "pen": None, "brush": self._colour_of(style)}
            sample.setSymbol(painting.marker_path(style.marker))
            sample.scatter.setData(**look)
        return sample

    def _colour_of(self, style: SeriesStyle) -> str:
        return self.colours.faint if style.colour is None else self.colours.lane(style.colour)

    def _pen(self, series: RateSeries) -> QPen:
        width = 2.0 if series.kind is SeriesKind.CURVE else 1.4
        pen = theme.pen(self._colour_of(series.style), width)
        if series.style.dashes:
            pen.setDashPattern(list(series.style.dashes))
        return pen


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


def _short_number(value: float) -> str:
    return plain_number(float(f"{value:.3g}"))
