"""The race itself: the mistake rate of every lane, or another score."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
from PySide6.QtGui import QPainter

from bmpa.learners.registry import LEARNERS, MAJORITY, NO_CHANGE, REFERENCE_LEARNER
from bmpa.pictures.curves import rate_curves, sampled_steps, window_for
from bmpa.pictures.frames import Curve, Frame
from bmpa.pictures.score_curves import is_score, recalled_class
from bmpa.run.experiment import Lane
from bmpa.types import Floats, Ints
from bmpa_gui.charts.chart import Span
from bmpa_gui.charts.chart_page import PictureSpec
from bmpa_gui.charts.chart_registry import ChartSpec
from bmpa_gui.charts.plot_axis import plain_number
from bmpa_gui.race.curve_chart import (
    CurveChart,
    NamedCurve,
    describe_curves,
    least_height,
    previous_remarks,
    rounded_up,
)
from bmpa_gui.race.gauge_strip import GaugeStrip, strip_height
from bmpa_gui.race.measure_tools import MeasureTools
from bmpa_gui.race.metric_texts import metric_text, metric_word
from bmpa_gui.state.app_state import AppState
from bmpa_gui.state.lane_titles import lane_title
from bmpa_gui.state.view import SCORES

_MAJORITY = "Majority guess"
_NO_CHANGE = "No-change guess"
_RANDOM = "Random guess"
_GOAL = "Goal"
_NO_CURVE = Curve(np.zeros(0, np.int64), np.zeros(0))
_MOST_STRIPS = 3
_LOWEST_TOP = 0.01  # The axis reaches at least this rate.
_LEAST_DEPTH = 0.2  # An axis that goes below 0 goes at least this far.
_HEADROOM = 1.08  # times the highest rate
_SHRINK_AT = 0.7  # In play, the axis shrinks only once this share of it would do.


class MistakeChart(CurveChart):
    """The rates of all lanes, with the baselines and the previous curves."""

    widest_figure = "00.0 %"
    other_names = (_MAJORITY, _NO_CHANGE)
    strips: Sequence[GaugeStrip] = ()

    def __init__(self, state: AppState) -> None:
        super().__init__("Mistake rate of every lane", state)

    @property
    def _metric(self) -> str:
        return self.state.view.options.metric

    @property
    def _window(self) -> int:
        return window_for(self.axis_end, self.state.view.options.window)

    def make_series(self, frame: Frame) -> list[NamedCurve]:
        colours, stream = self.colours, frame.stream
        self.axis("left").set_labels(plain_number if self._metric == "kappa" else _percent_text)
        self.strips = self._gauge_strips(frame)
        found = []
        baselines = [(MAJORITY, _MAJORITY, stream.majority_mistakes)]
        if self.state.view.options.no_change:
            baselines.append((NO_CHANGE, _NO_CHANGE, stream.no_change_mistakes))
        for name, title, mistakes in baselines:
            if self._metric in frame.baselines[name] and Lane(name) not in frame.experiment.lanes:
                curve = self._curve(frame.baselines[name], mistakes)
                found.append(NamedCurve("baseline", title, colours.muted, curve, "", mistakes))
        if is_score(self._metric):
            found.append(NamedCurve("baseline", _RANDOM, colours.muted, self._random_guess(frame)))
        if frame.reference and frame.reference.frame:
            mistakes = frame.reference.frame.trace.mistakes
            curve = self._curve(frame.reference.frame.rates, mistakes)
            title = lane_title(Lane(REFERENCE_LEARNER))
            found.append(NamedCurve("reference", title, colours.text, curve, "", mistakes))
        for settings, colour_index, previous in self.state.previous_curves.changed_lanes():
            curve = self.shown_part(previous.rates.get(self._metric, _NO_CURVE))
            found.append(NamedCurve("previous", settings, colours.lane(colour_index), curve))
        goal_metric, target = self.state.view.options.goal_line or ("", 0.0)
        if goal_metric == self._metric:
            steps = self.zoomed_steps(self.axis_end)
            line = Curve(steps, np.full(len(steps), target))
            found.append(NamedCurve("baseline", _GOAL, colours.text, line))
        for _, title, colour, symbol, lane in self.racing_lanes(frame):
            curve = self._curve(lane.rates, lane.trace.mistakes)
            found.append(NamedCurve("lane", title, colour, curve, symbol, lane.trace.mistakes))
        return found

    def fitted_range(self, exactly: bool) -> Span:
        if is_score(self._metric):
            return self._score_range()
        # A baseline above the learners is only named, or it would flatten their curves.
        _, stop = self.steps_shown
        curves = [s.curve for s in self.series if s.kind != "baseline" or s.title == _GOAL]
        peaks = [float(_settled(curve, stop).max()) for curve in curves]
        top = min(rounded_up(max(_HEADROOM * max(peaks, default=1.0), _LOWEST_TOP)), 1.0)
        _, old_top = self.y_range
        if exactly or top > old_top or top <= _SHRINK_AT * old_top:
            return 0.0, top
        return self.y_range

    def figure(self, value: float) -> str:
        return metric_text(self._metric, value)

    def top_room(self) -> float:
        return max(1, len(self.strips) * strip_height())

    def paint_over(self, painter: QPainter) -> None:
        for line, strip in enumerate(reversed(self.strips), 1):
            strip.paint(painter, self, line)
        super().paint_over(painter)

    def only_grows(self) -> bool:
        return self._metric != "holdout"  # Its points are too far apart for that to save much.

    def explain_emptiness(self, frame: Frame) -> str:
        if frame.step:
            return self._why_no_score(frame)
        if not len(frame.stream):
            return "Paint some points on a map below, and the lanes will learn from them."
        if self.state.playback.playing and any(lane_state.compiling for lane_state in frame.lanes):
            return "The race starts as soon as the learners are compiled."
        return "Press Space to start the race."

    def readout(self, step: int) -> list[tuple[str, str]]:
        if is_score(self._metric):
            return self._score_readout(step)
        start = max(0, step - self._window) if self._metric == "windowed" else 0
        lines = [(self.colours.text, f"after {step:,} examples")]
        for series in reversed(self.series):
            steps, values = series.curve
            if series.totals is None or not steps[0] <= step <= steps[-1]:
                continue
            if self._metric == "holdout":
                rate = values[np.searchsorted(steps, step, side="right") - 1]
            else:
                rate = (series.totals[step] - series.totals[start]) / (step - start)
            lines.append((series.colour, f"{self.figure(rate)}  {series.title}"))
        for strip in self.strips:
            if 0 < step <= strip.lane.frame.step:
                value = strip.lane.frame.trace.record.gauge[step - 1]
                lines.append((strip.lane.colour, f"{value:.3f}  {strip.label_at(step)}"))
        return lines

    def _gauge_strips(self, frame: Frame) -> list[GaugeStrip]:
        """Return a strip for each lane that sets its own forgetting, above the windowed rate."""
        strips = []
        for lane in self.racing_lanes(frame):
            spec = LEARNERS.get(frame.experiment.lanes[lane.position].learner)
            if spec and spec.gauge and "forgetting" not in lane.frame.params:
                strips.append(GaugeStrip(lane, spec.gauge))
        return strips[:_MOST_STRIPS] if self._metric == "windowed" else []

    def _curve(self, rates: Mapping[str, Curve], mistakes: Ints) -> Curve:
        """Return a run's curve. Zoomed in, it is read afresh from the count of mistakes."""
        curve = rates.get(self._metric, _NO_CURVE)  # A score comes with the next frame.
        if is_score(self._metric):  # The lane has sampled it for the zoom.
            start, stop = self.steps_shown
            shown = (start <= curve.steps) & (curve.steps <= stop)
            return Curve(curve.steps[shown], curve.values[shown])
        if not self.is_zoomed or not len(curve.steps):
            return curve
        steps = self.zoomed_steps(int(curve.steps[-1]))
        if self._metric == "holdout":  # It is measured only now and then, and holds until the next.
            steps = steps[steps >= curve.steps[0]]
            return Curve(steps, curve.values[np.searchsorted(curve.steps, steps, "right") - 1])
        return rate_curves(mistakes, steps, self._window)[self._metric]

    def _random_guess(self, frame: Frame) -> Curve:
        """Return the score that naming any class with equal chance would get, on average."""
        start, stop = self.steps_shown
        steps = sampled_steps(min(frame.step, stop), stop, axis_start=start)
        score = 0.0 if self._metric == "kappa" else 1 / max(len(frame.stream.classes), 1)
        return Curve(steps, np.full(len(steps), score))

    def _score_range(self) -> Span:
        """Return 0 to 1, or start lower if a lane's kappa is below chance."""
        _, stop = self.steps_shown
        lowest = min((_settled(series.curve, stop).min() for series in self.series), default=0)
        return (-rounded_up(max(-lowest, _LEAST_DEPTH)) if lowest < 0 else 0.0), 1.0

    def _why_no_score(self, frame: Frame) -> str:
        """Return why the lanes' score is not defined yet, or "" if there is a curve to show."""
        curves = [lane.frame.rates.get(self._metric) for lane in self.racing_lanes(frame)]
        if not is_score(self._metric) or not curves:
            return ""
        if any(curve is None or len(curve.steps) for curve in curves):
            return ""
        if self._metric == "kappa":
            return "Kappa is defined once a second class has appeared."
        return "No example of this class has come yet."

    def _score_readout(self, step: int) -> list[tuple[str, str]]:
        """Return the scores at the last step up to `step` for which they were sampled."""
        curves = [series for series in reversed(self.series) if series.totals is not None]
        earlier = [series.curve.until(step).steps for series in curves]
        sampled = max((int(steps[-1]) for steps in earlier if len(steps)), default=step)
        lines = [(self.colours.text, f"after {sampled:,} examples")]
        for series in curves:
            steps, values = series.curve
            for value in values[steps == sampled].tolist():
                lines.append((series.colour, f"{self.figure(value)}  {series.title}"))
        return lines


def _percent_text(rate: float) -> str:
    return f"{100 * rate:.3g} %"


def _settled(curve: Curve, last_step: int) -> Floats:
    """Return a curve's values after the first tenth of the steps, in which it swings wildly."""
    start = min(curve.steps[-1], last_step / 10)
    return curve.values[curve.steps >= start]


def _caption(frame: Frame, state: AppState) -> tuple[str, str]:
    options = state.view.options
    label = recalled_class(options.metric)
    match options.metric:
        case "windowed":
            title = "Mistake rate"
            remark = f"last {window_for(frame.axis_end, options.window):,}"
        case "holdout":
            held_out = frame.stream.fixed_held_out
            title = "Held-out error"
            count = len(held_out[1]) if held_out else 0
            if frame.stream.holds_out_last_rows:
                remark = f"on the last {count:,} rows, which are never learned"
            else:
                remark = f"on {count:,} examples that are never learned"
        case "kappa":
            title = SCORES["kappa"]
            remark = "so far; 1 is perfect, 0 is chance"
        case "balanced_accuracy":
            title = SCORES["balanced_accuracy"]
            remark = "so far; the mean recall of the classes"
        case _ if label is not None and label < len(frame.stream.classes):
            title = f"Recall of “{frame.stream.class_titles[label]}”"
            remark = "so far; the share of that class that was found"
        case _:
            title = "Mistake rate"
            remark = "so far"
    remarks = [remark]
    if options.metric != "holdout" and frame.stream.seen_before(frame.step):
        remarks.append("counts examples seen before")
    return title, "; ".join(remarks + previous_remarks(state.previous_curves.changed_lanes()))


def _describe_picture(chart: MistakeChart, default: PictureSpec) -> PictureSpec:
    metric = chart.state.view.options.metric
    if metric == "windowed":
        window, *others = default.remark.split("; ")
        default = replace(default, remark="; ".join([f"over the {window} examples", *others]))
    if is_score(metric):
        return describe_curves(chart, default, metric_word(metric))
    return describe_curves(chart, default, "error rate" if metric == "holdout" else "mistake rate")


CHART = ChartSpec(
    name="mistakes",
    title="Mistake rate",
    make=MistakeChart,
    caption=_caption,
    height=38,
    least_height=least_height,
    per_lane=False,
    make_tools=MeasureTools,
    exported_height=290,
    describe_picture=_describe_picture,
)
