"""How far its removals have moved each lane's model, in all and one by one."""

import math
from collections import Counter
from collections.abc import Hashable

import numpy as np
from PySide6.QtGui import QPainter

from bmpa.pictures.frames import Curve, Frame, LaneFrame
from bmpa.run.error_scale import error_scale
from bmpa_gui.charts.chart import Span, count_text
from bmpa_gui.charts.chart_page import PictureSpec
from bmpa_gui.charts.chart_registry import ChartSpec
from bmpa_gui.charts.dot_layer import ColouredDots, DotLayer
from bmpa_gui.charts.plot_axis import plain_number
from bmpa_gui.race.curve_chart import (
    CurveChart,
    NamedCurve,
    describe_curves,
    least_height,
    previous_remarks,
    rounded_up,
)
from bmpa_gui.race.option_chips import OptionChips
from bmpa_gui.state.app_state import AppState
from bmpa_gui.state.previous_curves import PreviousLane
from bmpa_gui.widgets.theme import faded, theme

_TITLE = "Projection error"
_LOOK_BACK = 5_000  # steps before the cursor in which to look for the latest removal
_FEW_STEPS = 300  # On a time axis up to this long the dots are larger.
_HIGH_CHART = 350  # They are also larger in a chart of more pixels than this.
_MOST_DECADES = 12
_GROWTH = 1.4
_DOT_OPACITY = 0.8


class ProjectionErrorChart(CurveChart):
    """A line for each lane's running total.

    Zoomed in, the totals count from the first step shown. With the view option `each_removal`,
    the axis is logarithmic and each removal is a dot. Only lanes whose errors have one scale are
    drawn, and a note names the others.
    """

    widest_figure = "00,000"

    def __init__(self, state: AppState) -> None:
        super().__init__(_TITLE, state)
        self.removals: list[tuple[str, Curve]] = []  # each lane's colour and single errors
        self._lanes: list[LaneFrame] = []
        self._dots = DotLayer()
        self.axis("left").set_labels(self._tick_text)

    @property
    def _is_logarithmic(self) -> bool:
        return self.state.view.options.each_removal

    def make_series(self, frame: Frame) -> list[NamedCurve]:
        start, stop = self.steps_shown
        found = []
        for settings, colour_index, previous in _comparable_previous(frame, self.state):
            colour = self.colours.lane(colour_index)
            steps, values = self.shown_part(previous.total_error)
            if start and len(values):
                values = values - values[0]
            found.append(NamedCurve("previous", settings, colour, Curve(steps, values)))
        self.removals = []
        self._lanes = []
        scales = _scales(frame)
        shown_scale = _shown_scale(scales, self.state)
        others = [index for index, scale in scales.items() if scale != shown_scale]
        left_out = ", ".join(self.state.document.lane_titles[index] for index in others)
        self.note = f"Not drawn, as on another scale: {left_out}" if others else ""
        for index, title, colour, symbol, lane in self.racing_lanes(frame):
            # A black box's error is unknown, which is not the same as zero.
            if lane.is_black_box or index in others:
                continue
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
        if self._is_logarithmic != self.axis("left").logMode:
            self.axis("left").setLogMode(self._is_logarithmic)
            exactly = True
        largest = max((series.curve.values[-1] for series in self.series), default=0.0)
        largest = largest if 0 < largest < math.inf else 1.0
        _, old_top = self.y_range
        if exactly:
            top = rounded_up(largest)
        else:  # In play the axis grows in rare jumps, since each one repaints the whole plot.
            top = 10**old_top if self._is_logarithmic else old_top
            top = top if largest <= top <= _GROWTH**2 * largest else rounded_up(_GROWTH * largest)
        if not self._is_logarithmic:
            return 0.0, top
        high = math.log10(top)
        low = math.floor(high) - 2
        for _, (_, errors) in self.removals:
            if len(errors):
                # The smallest tenth may fall off the axis: duplicates are replaced almost for free.
                tenth = len(errors) // 10
                low = min(low, math.floor(math.log10(np.partition(errors, tenth)[tenth])))
        if not exactly:
            low = min(low, int(self.y_range[0]))
        return max(low, math.floor(high) - _MOST_DECADES), high

    def _tick_text(self, value: float) -> str:
        if self.axis("left").logMode:
            is_short = 0.01 <= value <= 100
            power: str = self.axis("left").logTickStrings([math.log10(value)], 1.0, 1.0)[0]
            return plain_number(value) if is_short else power
        _, high = self.y_range
        return count_text(value, high) if high >= 100 else f"{value:.3g}"

    def figure(self, value: float) -> str:
        if value >= 100_000:
            return count_text(value)
        return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"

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

    def paint_under(self, painter: QPainter) -> None:
        if self.removals:
            start, stop = self.steps_shown
            has_room = stop - start <= _FEW_STEPS or self.area.height() > theme.px(_HIGH_CHART)
            size = theme.px(4 if has_room else 2)
            area = self.area.size()
            self._dots.paint(painter, area, size, self.removals, self.spans, self._removal_dots)

    def _removal_dots(self) -> ColouredDots:
        """Return the dots. Those that are too small for the axis lie along its bottom."""
        bottom, _ = self.y_range
        groups = []
        for colour, (steps, errors) in self.removals:
            heights = np.maximum(self.axis("left").places(errors), bottom)
            groups.append((faded(colour, _DOT_OPACITY), self.to_pixels(steps, heights)))
        return groups


def _latest_removal(lane: LaneFrame, step: int) -> str:
    start = max(0, step - _LOOK_BACK)
    removals = start + np.flatnonzero(lane.trace.record.error[start:step])
    if not len(removals):
        return "none"
    last = int(removals[-1])
    return f"{lane.trace.record.error[last]:.3g} at {last + 1:,}"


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
    remarks = previous_remarks(_comparable_previous(frame, state))
    if options.each_removal:
        remarks = [f"dots: removals, line: total{since}", *remarks, "log scale"]
    elif start:
        remarks = [f"total{since}", *remarks]
    else:
        remarks = [*remarks, "what forgetting has cost so far"]
    return _TITLE, "; ".join(remarks)


def _scales(frame: Frame) -> dict[int, Hashable]:
    """Return the scale of each lane that has a projection error, by the lane's index.

    An error of 0 fits any scale. Only while no lane has more do all those with a budget count.
    """
    lanes = {
        index: state.frame
        for index, state in enumerate(frame.lanes)
        if state.frame and state.frame.budget is not None and not state.frame.is_black_box
    }
    erring = {index: lane for index, lane in lanes.items() if lane.trace.total_error[lane.step]}
    return {
        index: error_scale(frame.experiment.lanes[index].learner, lane.params)
        for index, lane in (erring or lanes).items()
    }


def _shown_scale(scales: dict[int, Hashable], state: AppState) -> Hashable:
    """Return the scale that most lanes share. Of equals, that of the lane in focus wins."""
    counts = Counter(scales.values())
    focused = scales.get(state.selection.focus)
    return max(counts, key=lambda scale: (counts[scale], scale == focused), default=None)


def _comparable_previous(frame: Frame, state: AppState) -> list[PreviousLane]:
    """Return the curves from before a change of settings that has left their scale as it was."""
    changed = state.previous_curves.changed_lanes()
    shown = _shown_scale(_scales(frame), state) if changed else None
    return [
        previous
        for previous in changed
        if error_scale(previous.curves.lane.learner, previous.curves.params) == shown
    ]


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
