"""This module holds the base of the charts that have a curve for each lane, named at its end."""

import math
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QRectF, QSize
from PySide6.QtGui import QPainter

from bmpa.pictures.curves import sampled_steps
from bmpa.pictures.frames import Curve, Frame, LaneFrame
from bmpa.types import Floats, Ints
from bmpa_gui.charts.chart import Span, Ticks, bottom_axis_height
from bmpa_gui.charts.chart_line import paint_line
from bmpa_gui.charts.chart_page import PictureSpec
from bmpa_gui.race.time_chart import NOT_REACHED, X_TITLE, TimeChart
from bmpa_gui.state.app_state import AppState
from bmpa_gui.state.lane_titles import changed_settings
from bmpa_gui.state.previous_curves import PreviousCurves
from bmpa_gui.widgets import painting
from bmpa_gui.widgets.theme import LANE_SYMBOLS, theme

_LEAST_HEIGHT = 172  # of the plotting area, in pixels
_LINE_WIDTHS = {"lane": 2.4, "previous": 1.8, "reference": 1.4, "baseline": 1.0}
_PREVIOUS_OPACITY = 0.3  # of a curve from before the settings were changed
_ROUND_DIGITS = (1, 1.2, 1.5, 2, 2.5, 3, 3.5, 4, 5, 6, 7, 8, 9, 10)
_FIGURE_SIZE = 1.2  # of the type of a lane's figure
_NAME_SIZE = 1.0
_NAME_GAP = 11  # pixels between the ends of the curves and their figures
_WORD_GAP = 5  # pixels between a figure and its name
_MARKER_SIZE = 12
_LARGEST_NAME_SHARE = 0.48  # of the chart's width
_EXPORTED_SIZE = QSize(720, 340)


class NamedCurve(NamedTuple):
    """A NamedCurve is one curve of a CurveChart, with its name and look."""

    kind: str  # a key of _LINE_WIDTHS
    title: str
    colour: str
    curve: Curve
    symbol: str = ""  # the marker at its end
    totals: Ints | Floats | None = None  # the running total behind the curve, for exact readings


class RacingLane(NamedTuple):
    """A RacingLane is a lane's frame, with the name and the look of its curves."""

    title: str
    colour: str
    symbol: str
    frame: LaneFrame


class CurveChart(TimeChart):
    """A CurveChart ends each curve in its figure and name, so that there is no legend to look up.

    A subclass makes the curves, fits the y axis to them and words their values.
    """

    widest_figure = ""  # Room is kept for a figure as wide as this.
    other_names: tuple[str, ...] = ()  # Room is kept for these names of curves that are no lanes.

    def __init__(self, name: str, state: AppState) -> None:
        super().__init__(name, state)
        self.series: list[NamedCurve] = []  # from back to front
        self.y_range: Span = (0.0, 1.0)
        self._laid_out_for: object = None

    # For subclasses to override

    def make_series(self, frame: Frame) -> list[NamedCurve]:
        """Return the curves over the steps that are shown, from back to front."""
        raise NotImplementedError

    def fitted_range(self, exactly: bool) -> Span:
        """Return the range of the y axis. Unless `exactly`, it should seldom change."""
        raise NotImplementedError

    def y_ticks(self, most: int) -> Ticks:
        """Return at most about `most` ticks for `y_range`."""
        raise NotImplementedError

    def figure(self, value: float) -> str:
        """Return a value of a curve as it is shown."""
        raise NotImplementedError

    def heights(self, values: Floats) -> Floats:
        """Return where on the y axis these values are."""
        return values

    def explain_emptiness(self, frame: Frame) -> str:
        """Return why there is nothing to see, or "" if there is something."""
        return ""

    def only_grows(self) -> bool:
        """Return whether playing leaves all but the ends of the curves as they are."""
        return True

    # For subclasses to use

    def racing_lanes(self, frame: Frame) -> Iterator[RacingLane]:
        """Yield the lanes that have a frame."""
        document = self.state.document
        lanes = zip(document.colour_indices, document.lane_titles, frame.lanes, strict=True)
        for colour_index, title, lane_state in lanes:
            if lane_state.frame:
                colour = self.colours.lane(colour_index)
                yield RacingLane(title, colour, LANE_SYMBOLS[colour_index], lane_state.frame)

    def zoomed_steps(self, last_step: int) -> Ints:
        """Return the steps at which to read a run that has come as far as `last_step`."""
        start, stop = self.steps_shown
        return sampled_steps(min(last_step, stop), stop, axis_start=start)

    def shown_part(self, curve: Curve) -> Curve:
        """Return what lies on the time axis of a curve that has no trace to read detail from."""
        if not self.is_zoomed or not len(curve.steps):
            return curve.until(self.axis_end)
        steps = self.zoomed_steps(int(curve.steps[-1]))
        return Curve(steps, np.interp(steps, *curve))

    # Showing and painting

    def show_frame(self, frame: Frame) -> None:
        state, before = self.state, self.frame
        old_series, old_message = self.series, self.message
        goes_on = before is not None and before.generation == frame.generation
        has_new_axis = (
            before is None or before.axis_end != frame.axis_end or before.data_map != frame.data_map
        )
        is_at_rest = frame.settled and not state.playback.playing and not state.document.dragging
        self.frame = frame
        self._make_curves(frame, exactly=has_new_axis or is_at_rest)
        is_steady = goes_on and not is_at_rest and state.cursor.step is None
        if is_steady and self.message == old_message and self.only_grows():
            self.redraw(self._part_that_changed(old_series))
        else:
            self.redraw()

    def show_zoom(self) -> None:
        if self.frame and self.frame.experiment == self.state.document.experiment:
            self._make_curves(self.frame, exactly=True)
            self.redraw()

    def lay_out(self) -> None:
        low, high = self.y_range
        label_room = (high - low) * theme.px(9) / self.area.height()
        name_room = min(self.name_room(), _LARGEST_NAME_SHARE * self.area.width())
        self.set_time_spans((low, high + label_room), name_room)
        self.set_ticks("left", self.y_ticks(min(8, int(self.area.height() / theme.px(30)))))

    def name_room(self) -> float:
        """Return the pixels that the longest figure and name need."""
        titles = self.state.document.lane_titles
        name = max(painting.text_width(title, _NAME_SIZE, bold=True) for title in titles)
        figure = painting.text_width(self.widest_figure, _FIGURE_SIZE, bold=True)
        others = [
            painting.text_width(f"↑ {self.widest_figure}{title}") for title in self.other_names
        ]
        return theme.px(_NAME_GAP + _WORD_GAP) + max([figure + name, *others])

    def paint_under(self, painter: QPainter) -> None:
        self.paint_grid(painter, self._grid_length())
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        self.paint_curves(painter)

    def paint_curves(self, painter: QPainter) -> None:
        """Paint the lines, over the grid."""
        for series in self.series:
            steps, values = series.curve
            if self._is_only_named(series):
                continue
            opacity = _PREVIOUS_OPACITY if series.kind == "previous" else 1
            dashed = series.kind == "baseline"
            pen = theme.pen(series.colour, _LINE_WIDTHS[series.kind], dashed, opacity)
            paint_line(painter, self.to_pixels(steps, self.heights(values)), pen)

    def paint_over(self, painter: QPainter) -> None:
        self.paint_events(painter)
        self._paint_names(painter)
        self.paint_cursor(painter)

    def _grid_length(self) -> float:
        """Return the pixel at which the grid ends, so that it does not run through the names."""
        ends = [series.curve.steps[-1] for series in self.series if series.kind != "previous"]
        if not ends:
            return self.x_axis_length()
        return min(self.to_pixel(max(ends), 0).x(), self.x_axis_length())

    def _make_curves(self, frame: Frame, exactly: bool) -> None:
        self.series = [series for series in self.make_series(frame) if len(series.curve.steps)]
        self.y_range = self.fitted_range(exactly)
        start, _ = self.steps_shown
        is_too_early = 0 < start >= frame.step
        self.message = NOT_REACHED if is_too_early else self.explain_emptiness(frame)
        layout = (frame.generation, self.steps_shown, self.y_range)
        if layout != self._laid_out_for:
            self._laid_out_for = layout
            self.lay_out()

    def _is_only_named(self, series: NamedCurve) -> bool:
        """Return whether this is a baseline above the axis, whose line would only peep in."""
        _, top = self.y_range
        return series.kind == "baseline" and bool(series.curve.values[-1] > top)

    def _part_that_changed(self, old_series: list[NamedCurve]) -> QRectF:
        """Return the strip from the old ends of the curves to the end of their new names."""
        if list(map(self._is_only_named, old_series)) != list(
            map(self._is_only_named, self.series)
        ):
            return self.area
        ends = [
            series.curve.steps[-2:]  # The last point moves, and with it the line that leads to it.
            for series in [*old_series, *self.series]
            if series.kind != "previous"
        ]
        if not ends:
            return self.area
        left = self.to_pixel(min(steps[0] for steps in ends), 0).x() - theme.px(_MARKER_SIZE)
        return QRectF(left, 0, self.area.width() - left, self.area.height())

    def _paint_names(self, painter: QPainter) -> None:
        height = self.area.height()
        full_line = painting.line_height(_FIGURE_SIZE)
        # Where not all names fit, those of the baselines, which come first, are left out.
        most = max(int(height / (0.75 * full_line)), len(self.state.document.colour_indices))
        named = [series for series in self.series if series.kind != "previous"][-most:]
        if not named:
            return
        _, top = self.y_range
        levels = self.heights(np.array([series.curve.values[-1] for series in named])).tolist()
        ends = [
            self.to_pixel(series.curve.steps[-1], min(level, top))
            for series, level in zip(named, levels, strict=True)
        ]
        line = min(full_line, height / len(named))
        shrink = min(1.0, 1.15 * line / full_line)
        left = max(end.x() for end in ends) + theme.px(_NAME_GAP)
        wanted = [self.to_pixel(0, level).y() for level in levels]
        middles = _spread_apart(wanted, line, height)
        for series, level, end, y in zip(named, levels, ends, middles, strict=True):
            if series.symbol:
                painting.marker(painter, end, series.symbol, theme.px(_MARKER_SIZE), series.colour)
            box = QRectF(left, y - line / 2, self.area.width() - left, line)
            self._paint_name(painter, box, series, shrink, is_off_the_top=level > top)

    def _paint_name(
        self,
        painter: QPainter,
        box: QRectF,
        series: NamedCurve,
        shrink: float,
        is_off_the_top: bool,
    ) -> None:
        is_lane = series.kind == "lane"
        figure = self.figure(float(series.curve.values[-1]))
        if is_off_the_top:
            figure = f"↑ {figure}"
        figure_size = shrink * (_FIGURE_SIZE if is_lane else painting.SMALL)
        used = painting.text(painter, box, figure, series.colour, size=figure_size, bold=is_lane)
        box = box.adjusted(used + theme.px(_WORD_GAP), 0, 0, 0)
        size = shrink * (_NAME_SIZE if is_lane else painting.SMALL)
        # The type shrinks a little before a name is cut short.
        fit = box.width() / max(painting.text_width(series.title, size, is_lane), 1)
        size *= min(1.0, max(0.8, math.floor(20 * fit + 0.1) / 20))
        box.translate(0, painting.baseline_drop(figure_size) - painting.baseline_drop(size))
        painting.text(painter, box, series.title, series.colour, size=size, bold=is_lane)


def least_height() -> int:
    """Return the height of a CurveChart that reads from the back of a room."""
    return _LEAST_HEIGHT + bottom_axis_height()


def rounded_up(value: float) -> float:
    """Return a round number that is at least a positive `value`, and not much more."""
    decade = 10.0 ** math.floor(math.log10(value))
    return next(digit * decade for digit in _ROUND_DIGITS if digit * decade >= value * 0.999)


def previous_lanes(frame: Frame, state: AppState) -> Iterator[tuple[str, int, PreviousCurves]]:
    """Yield the former settings, the colour index and the former curves of each changed lane."""
    lanes = zip(state.document.colour_indices, frame.experiment.lanes, strict=True)
    for colour_index, lane in lanes:
        if before := state.previous_curves.get(colour_index):
            settings = changed_settings(before.experiment, before.lane, frame.experiment, lane)
            if settings:
                yield settings, colour_index, before


def previous_remarks(frame: Frame, state: AppState) -> list[str]:
    """Return a remark that says what the pale curves are, if there are any."""
    distinct = dict.fromkeys(settings for settings, _, _ in previous_lanes(frame, state))
    return [f"pale: before, with {', '.join(distinct)}"] if distinct else []


def describe_curves(chart: CurveChart, default: PictureSpec, y_title: str) -> PictureSpec:
    """Return how to export a CurveChart, at a width that cuts no name short."""
    width = max(_EXPORTED_SIZE.width(), round(3 * chart.name_room() / theme.scale))
    size = QSize(width, _EXPORTED_SIZE.height())
    return replace(default, size=size, x_title=X_TITLE, y_title=y_title)


def _spread_apart(wanted: list[float], gap: float, height: float) -> list[float]:
    """Return positions near the wanted ones that are `gap` apart and fit within `height`."""
    order = np.argsort(wanted, kind="stable")
    placed = list(wanted)
    limit = gap / 2
    for index in order:
        placed[index] = max(placed[index], limit)
        limit = placed[index] + gap
    limit = height - gap / 2
    for index in order[::-1]:
        placed[index] = min(placed[index], limit)
        limit = placed[index] - gap
    return placed
