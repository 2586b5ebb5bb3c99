"""The base of the plots that have a curve for each lane, named at its end."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QPointF, QRectF, QSize
from PySide6.QtGui import QPainter

from bmpa.pictures.curves import sampled_steps
from bmpa.pictures.frames import Curve, Frame, LaneFrame
from bmpa.types import Floats, Ints
from bmpa_gui.charts.chart import Span, caption_height, count_text
from bmpa_gui.charts.chart_page import PictureSpec
from bmpa_gui.charts.end_labels import (
    MARKER_SIZE,
    EndLabel,
    end_label_width,
    most_end_labels,
    paint_end_labels,
)
from bmpa_gui.charts.plot_axis import plain_number
from bmpa_gui.charts.plot_chart import Line, PlotChart
from bmpa_gui.race.time_chart import NOT_REACHED, X_TITLE, TimeChart
from bmpa_gui.state.app_state import AppState
from bmpa_gui.state.previous_curves import PreviousLane
from bmpa_gui.widgets import painting
from bmpa_gui.widgets.theme import LANE_SYMBOLS, theme

_LEAST_HEIGHT = 172  # of the plotting area, in pixels
_LINE_WIDTHS = {"lane": 2.4, "previous": 1.8, "reference": 1.4, "baseline": 1.0}
_MARKERS_PER_CURVE = 3
_PREVIOUS_OPACITY = 0.3  # of a curve from before the settings were changed
_ROUND_DIGITS = (1, 1.2, 1.5, 2, 2.5, 3, 3.5, 4, 5, 6, 7, 8, 9, 10)
_FEWEST_STEPS = 20  # that zooming in leaves
_LARGEST_NAME_SHARE = 0.48  # of the chart's width
_EXPORTED_SIZE = QSize(720, 340)


class NamedCurve(NamedTuple):
    """One curve of a CurveChart, with its name and look."""

    kind: str  # a key of _LINE_WIDTHS
    title: str
    colour: str
    curve: Curve
    symbol: str = ""  # the marker at its end
    totals: Ints | Floats | None = None  # the running total behind the curve, for exact readings


class RacingLane(NamedTuple):
    """A lane's frame, with the name and the look of its curves."""

    position: int
    title: str
    colour: str
    symbol: str
    frame: LaneFrame


class CurveChart(TimeChart, PlotChart):
    """A plot along the stream, with a figure and a name at the end of each curve.

    A subclass makes the curves, fits and labels the y axis, and words their values.
    """

    is_live = True
    grid_axes = ("left",)
    widest_label = "100 %"
    widest_figure = ""  # Room is kept for a figure as wide as this.
    other_names: tuple[str, ...] = ()  # Room is kept for these names of curves that are no lanes.

    def __init__(self, name: str, state: AppState) -> None:
        super().__init__(name, state)
        self.series: list[NamedCurve] = []  # from back to front
        self.note = ""  # a line above the plot, which `make_series` may set
        self.y_range: Span = (0.0, 1.0)
        self._laid_out_for: object = None
        self.axis("bottom").set_labels(self._step_text, counts=True)
        self.show_axes("left", "bottom")

    # For subclasses to override

    def make_series(self, frame: Frame) -> list[NamedCurve]:
        """Return the curves over the steps that are shown, from back to front."""
        raise NotImplementedError

    def fitted_range(self, exactly: bool) -> Span:
        """Return the range of the y axis. Unless `exactly`, it should seldom change."""
        raise NotImplementedError

    def figure(self, value: float) -> str:
        """Return a value of a curve as it is shown."""
        raise NotImplementedError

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
        for index, (colour_index, title, lane_state) in enumerate(lanes):
            if lane_state.frame:
                colour = self.colours.lane(colour_index)
                yield RacingLane(index, title, colour, LANE_SYMBOLS[colour_index], lane_state.frame)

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

    def wheel_turned(self, pixel: QPointF, factor: float) -> None:
        (start, stop), _ = self.spans
        factor = max(factor, min(1.0, _FEWEST_STEPS / (stop - start)))
        self.zoom_view_box(self.to_pixel(max(start, self.step_at(pixel)), 0), factor)
        self._share_zoom()

    def dragged(self, shift: QPointF) -> None:
        self.pan_view_box(QPointF(shift.x(), 0))
        self._share_zoom()

    def show_zoom(self) -> None:
        if self.frame and self.frame.experiment == self.state.document.experiment:
            self._make_curves(self.frame, exactly=True)
            self.redraw()

    def lay_out(self) -> None:
        name_room = min(self.name_room(), _LARGEST_NAME_SHARE * self.width())
        self.set_margins(top=self.top_room(), right=name_room)
        start, stop = self.steps_shown
        # The shared zoom has whole steps. A slow gesture must keep the fractions that it has made.
        is_near = self.is_zoomed and np.allclose(self.spans[0], (start, stop), rtol=0, atol=1.5)
        low, high = self.y_range
        headroom = (high - low) * theme.px(9) / self.area.height()
        self.set_spans(self.spans[0] if is_near else (start, stop), (low, high + headroom))
        self._plot_series()
        self.redraw_all()

    def top_room(self) -> float:
        """Return the pixels that are needed above the plot."""
        return painting.line_height() if self.note else 1

    def name_room(self) -> float:
        """Return the pixels that the longest figure and name need."""
        figure = self.widest_figure
        lanes = [end_label_width(figure, title, True) for title in self.state.document.lane_titles]
        others = [end_label_width(f"↑ {figure}", title, False) for title in self.other_names]
        return max(lanes + others) + 1

    def paint_over(self, painter: QPainter) -> None:
        if self.note:
            box = self.mark_room()
            box.setBottom(0)
            painting.text(painter, box, self.note, self.colours.muted)
        self.paint_events(painter)
        if not self.state.playback.playing:  # They would slow each frame by a twentieth.
            self._paint_markers_on_curves(painter)
        paint_end_labels(painter, self, self._end_labels())
        self.paint_cursor(painter)

    def _paint_markers_on_curves(self, painter: QPainter) -> None:
        """Repeat each lane's marker along its curve, so that it can be followed without colour."""
        start, stop = self.steps_shown
        lanes = [series for series in self.series if series.kind == "lane"]
        for index, lane in enumerate(lanes):
            # The lanes take turns, so that on curves which coincide no marker hides another.
            shares = (
                np.arange(_MARKERS_PER_CURVE) + (index + 0.5) / len(lanes)
            ) / _MARKERS_PER_CURVE
            steps = start + shares * (stop - start)
            values = np.interp(steps, *lane.curve, left=np.nan, right=np.nan)
            for x, y in self.to_pixels(steps, self.axis("left").places(values)).tolist():
                if 0 <= y <= self.area.height():
                    size = theme.px(MARKER_SIZE)
                    painting.marker(painter, QPointF(x, y), lane.symbol, size, lane.colour)

    def _step_text(self, step: float) -> str:
        """Return a step in short form or, zoomed in, in full."""
        start, stop = self.steps_shown
        return plain_number(step) if start else count_text(step, stop)

    def _share_zoom(self) -> None:
        (start, stop), _ = self.spans
        self.state.view.show_steps(round(start), math.floor(stop - start + 1e-6), self.axis_end)
        self.lay_out()  # The view box may have gone past an end of the stream.

    def _plot_series(self) -> None:
        lines = []
        for series in self.series:
            if not self._is_only_named(series):
                opacity = _PREVIOUS_OPACITY if series.kind == "previous" else 1
                dashed = series.kind == "baseline"
                pen = theme.pen(series.colour, _LINE_WIDTHS[series.kind], dashed, opacity)
                lines.append(Line(*series.curve, pen))
        self.show_lines(lines)

    def _make_curves(self, frame: Frame, exactly: bool) -> None:
        self.series = [series for series in self.make_series(frame) if len(series.curve.steps)]
        self.y_range = self.fitted_range(exactly)
        start, _ = self.steps_shown
        is_too_early = 0 < start >= frame.step
        self.message = NOT_REACHED if is_too_early else self.explain_emptiness(frame)
        layout = (self.state.document.lane_titles, self.steps_shown, self.y_range, self.top_room())
        if layout != self._laid_out_for:
            self._laid_out_for = layout
            self.lay_out()
        else:
            self._plot_series()

    def _is_only_named(self, series: NamedCurve) -> bool:
        """Return whether this is a baseline above the axis, whose line would only peep in."""
        _, top = self.y_range
        return series.kind == "baseline" and bool(series.curve.values[-1] > top)

    def _part_that_changed(self, old_series: list[NamedCurve]) -> QRectF | None:
        """Return the strip from the old ends of the curves to the end of their new names."""
        if list(map(self._is_only_named, old_series)) != list(
            map(self._is_only_named, self.series)
        ):
            return None
        ends = [
            series.curve.steps[-2:]  # The last point moves, and with it the line that leads to it.
            for series in [*old_series, *self.series]
            if series.kind != "previous"
        ]
        if not ends:
            return None
        left = self.to_pixel(min(steps[0] for steps in ends), 0).x() - theme.px(MARKER_SIZE)
        strip = self.mark_room()
        strip.setLeft(left)
        return strip

    def _end_labels(self) -> list[EndLabel]:
        # Where not all names fit, those of the baselines, which come first, are left out.
        most = max(most_end_labels(self), len(self.state.document.colour_indices))
        bottom, _ = self.y_range
        labels = []
        for series in [series for series in self.series if series.kind != "previous"][-most:]:
            steps, values = series.curve
            (height,) = self.axis("left").places(values[-1:])
            end = self.to_pixel(steps[-1], max(height, bottom))
            figure = self.figure(float(values[-1]))
            labels.append(EndLabel(end, figure, series.title, series.colour, series.symbol))
        return labels


def least_height() -> int:
    """Return the height of a CurveChart that reads from the back of a room."""
    return _LEAST_HEIGHT + caption_height()


def rounded_up(value: float) -> float:
    """Return a round number that is at least a positive `value`, and not much more."""
    decade = 10.0 ** math.floor(math.log10(value))
    return next(digit * decade for digit in _ROUND_DIGITS if digit * decade >= value * 0.999)


def previous_remarks(lanes: Iterable[PreviousLane]) -> list[str]:
    """Return a remark that says what the pale curves are, if there are any."""
    distinct = dict.fromkeys(lane.settings for lane in lanes)
    return [f"pale: before, with {', '.join(distinct)}"] if distinct else []


def describe_curves(chart: CurveChart, default: PictureSpec, y_title: str) -> PictureSpec:
    """Return how to export a CurveChart, at a width that cuts no name short."""
    width = max(_EXPORTED_SIZE.width(), round(3 * chart.name_room() / theme.scale))
    size = QSize(width, _EXPORTED_SIZE.height())
    return replace(default, size=size, x_title=X_TITLE, y_title=y_title)
