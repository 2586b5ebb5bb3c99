"""This chart shows how far its removals have moved each lane's model, in all and one by one."""

import math

import numpy as np
from PySide6.QtGui import QPainter

from bmpa.learners.registry import LEARNERS
from bmpa.pictures.frames import Curve, Frame, LaneFrame
from bmpa.types import Floats
from bmpa_gui.charts.chart import Span, Ticks, count_text, round_ticks
from bmpa_gui.charts.chart_page import PictureSpec
from bmpa_gui.charts.chart_registry import ChartSpec
from bmpa_gui.race.curve_chart import (
    CurveChart,
    NamedCurve,
    describe_curves,
    least_height,
    previous_lanes,
    previous_remarks,
    rounded_up,
)
from bmpa_gui.race.option_chips import OptionChips
from bmpa_gui.state.app_state import AppState
from bmpa_gui.widgets import painting
from bmpa_gui.widgets.theme import faded, theme

_TITLE = "Projection error"
_SUPERSCRIPTS = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")
_LOOK_BACK = 5_000  # steps before the cursor in which to look for the latest removal
_FEW_STEPS = 300  # On a time axis up to this long the dots are larger.
_HIGH_CHART = 350  # They are also larger in a chart of more pixels than this.
_MOST_DECADES = 12
_DOT_OPACITY = 0.55


class ProjectionErrorChart(CurveChart):
    """The ProjectionErrorChart has a line for each lane's running total.

    Zoomed in, the totals count from the first step shown. With the view option `each_removal`,
    the axis is logarithmic and each removal is a dot.
    """

    widest_figure = "00,000"

    def __init__(self, state: AppState) -> None:
        super().__init__(_TITLE, state)
        self.removals: list[tuple[str, Curve]] = []  # each lane's colour and single errors
        self._is_logarithmic = False
        self._lanes: list[LaneFrame] = []
        self._axis_was_logarithmic = False
        self.restyle()

    def make_series(self, frame: Frame) -> list[NamedCurve]:
        self._is_logarithmic = self.state.view.options.each_removal
        start, stop = self.steps_shown
        found = []
        for settings, colour_index, previous in previous_lanes(frame, self.state):
            colour = self.colours.lane(colour_index)
            steps, values = self.shown_part(previous.total_error)
            if start and len(values):
                values = values - values[0]
            found.append(NamedCurve("previous", settings, colour, Curve(steps, values)))
        self.removals = []
        self._lanes = []
        for title, colour, symbol, lane in self.racing_lanes(frame):
            if lane.is_black_box:
                continue  # Its error is unknown, which is not the same as zero.
            totals = lane.trace.total_error
            curve = lane.total_error
            if self.is_zoomed:
                steps = self.zoomed_steps(lane.step)
                curve = Curve(steps, totals[steps] - totals[min(start, lane.step)])
            if len(curve.steps):
                self._lanes.append(lane)
                found.append(NamedCurve("lane", title, colour, curve, symbol, totals))
            if self._is_logarithmic and lane.removal_errors is not None:
                steps, errors = lane.removal_errors
                shown = (start < steps) & (steps <= stop)
                self.removals.append((colour, Curve(steps[shown], errors[shown])))
        return found

    def fitted_range(self, exactly: bool) -> Span:
        exactly = exactly or self._is_logarithmic != self._axis_was_logarithmic
        self._axis_was_logarithmic = self._is_logarithmic
        largest = max((series.curve.values[-1] for series in self.series), default=0.0)
        largest = largest if 0 < largest < math.inf else 1.0
        if not self._is_logarithmic:
            return 0.0, rounded_up(largest)
        high = math.log10(rounded_up(largest))
        low = math.floor(high) - 2
        for _, (_, errors) in self.removals:
            if len(errors):
                # The smallest tenth may fall off the axis: duplicates are replaced almost for free.
                tenth = len(errors) // 10
                low = min(low, math.floor(math.log10(np.partition(errors, tenth)[tenth])))
        if not exactly:
            low = min(low, int(self.y_range[0]))
        return max(low, math.floor(high) - _MOST_DECADES), high

    def y_ticks(self, most: int) -> Ticks:
        low, high = self.y_range
        if not self._is_logarithmic:
            ticks = round_ticks(low, high, most)
            return [
                (tick, count_text(tick, high) if high >= 10 else f"{tick:.3g}") for tick in ticks
            ]
        gap = math.ceil((high - low) / (most + 1))
        exponents = range(math.ceil(low / gap) * gap, math.floor(high) + 1, gap)
        return [(exponent, _power_of_ten(exponent)) for exponent in exponents]

    def figure(self, value: float) -> str:
        if value >= 100_000:
            return count_text(value)
        return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"

    def heights(self, values: Floats) -> Floats:
        if not self._is_logarithmic:
            return values
        low, _ = self.y_range
        exponents: Floats = np.log10(np.maximum(values, 10.0**low))
        return exponents

    def only_grows(self) -> bool:
        return not self._is_logarithmic

    def explain_emptiness(self, frame: Frame) -> str:
        if any(lane.trace.total_error[lane.step] for lane in self._lanes):
            return ""
        if all(state.frame and state.frame.is_black_box for state in frame.lanes):
            return "These learners do not tell their projection error."
        if self._lanes and all(lane.budget is None for lane in self._lanes):
            return "No lane has a budget, so none has to forget."
        return "Once the budget is full, each removal will add its error here."

    def readout(self, step: int) -> list[tuple[str, str]]:
        if self.message:
            return []
        start, _ = self.steps_shown
        heading = "latest removal" if self._is_logarithmic else "total"
        lines = [(self.colours.text, f"{heading} after {step:,} examples")]
        named = [series for series in self.series if series.kind == "lane"]
        for series, lane in reversed(list(zip(named, self._lanes, strict=True))):
            if step > lane.step:
                continue
            if self._is_logarithmic:
                words = _latest_removal(lane, step)
            else:
                words = self.figure(lane.trace.total_error[step] - lane.trace.total_error[start])
            lines.append((series.colour, f"{words}  {series.title}"))
        return lines

    def paint_curves(self, painter: QPainter) -> None:
        start, stop = self.steps_shown
        has_room = stop - start <= _FEW_STEPS or self.area.height() > theme.px(_HIGH_CHART)
        size = theme.px(4 if has_room else 2)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
        for colour, (steps, errors) in self.removals:
            pixels = self.to_pixels(steps, self.heights(errors))
            painting.dots(painter, pixels, faded(colour, _DOT_OPACITY), size)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        super().paint_curves(painter)


def _latest_removal(lane: LaneFrame, step: int) -> str:
    start = max(0, step - _LOOK_BACK)
    removals = start + np.flatnonzero(lane.trace.record.error[start:step])
    if not len(removals):
        return "none"
    last = int(removals[-1])
    return f"{lane.trace.record.error[last]:.3g} at {last + 1:,}"


def _power_of_ten(exponent: int) -> str:
    if -2 <= exponent <= 2:
        return f"{10.0**exponent:g}"
    return "10" + str(exponent).translate(_SUPERSCRIPTS)


def _make_chips(state: AppState) -> OptionChips:
    chips = OptionChips(state.view)
    explanation = (
        "How far all removals have moved the model. Least error is greedy: it takes the cheapest "
        "removal at each step, which need not give the least total."
    )
    chips.add_choice("Total", explanation, each_removal=False)
    explanation = "How far each removal moved the model, on a log axis."
    chips.add_choice("Each removal", explanation, each_removal=True)
    return chips


def _caption(frame: Frame, state: AppState) -> tuple[str, str]:
    options = state.view.options
    start, _ = options.time_range or (0, 0)
    since = f" since step {start:,}" if start else ""
    remarks = previous_remarks(frame, state)
    if options.each_removal:
        remarks = [f"dots: removals, line: total{since}", *remarks, "log scale"]
    elif start:
        remarks = [f"total{since}", *remarks]
    else:
        remarks = [*remarks, "what forgetting has cost so far"]
    return _TITLE, "; ".join([*_scale_remarks(frame), *remarks])


def _scale_remarks(frame: Frame) -> list[str]:
    """Return a warning if some lanes' errors cannot be compared with the others'."""
    specs = [LEARNERS[lane.learner] for lane in frame.experiment.lanes if lane.learner in LEARNERS]
    titles = [spec.title for spec in specs if spec.logits]
    return [f"{titles[0]} has its own scale"] if 0 < len(titles) < len(specs) else []


def _describe_picture(chart: ProjectionErrorChart, default: PictureSpec) -> PictureSpec:
    return describe_curves(chart, default, "distance in kernel space")


CHART = ChartSpec(
    name="error",
    title=_TITLE,
    make=ProjectionErrorChart,
    caption=_caption,
    height=38,
    least_height=least_height,
    per_lane=False,
    make_tools=_make_chips,
    exported_height=290,
    describe_picture=_describe_picture,
)
