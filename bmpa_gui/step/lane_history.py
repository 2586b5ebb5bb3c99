"""What one lane did with the followed example."""

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QSizePolicy, QWidget

from bmpa.explain.weight_history import WeightSeries
from bmpa.pictures.frames import Curve, LaneFrame, LaneState
from bmpa.playback.questions import WeightQuestion
from bmpa_gui.state.app_state import AppState
from bmpa_gui.state.lane_titles import lane_titles
from bmpa_gui.step.lane_query import LaneQuery
from bmpa_gui.step.weight_chart import WeightChart
from bmpa_gui.widgets.basic import Button, column, label, row, tip

# The lane finds the weights by replaying its run, and may spend this long on each question.
_SECONDS_WHILE_PLAYING = 0.006
_SECONDS_WHILE_PAUSED = 0.03
_REFRESH_INTERVAL_MS = 100


class LaneHistory(QWidget):
    """When the example joined and left a lane, and its weight in between."""

    def __init__(self, state: AppState, lane_index: int) -> None:
        super().__init__()
        self._document = state.document
        self._playback = state.playback
        self._selection = state.selection
        self._lane_index = lane_index
        self._run_and_example: tuple[int, int] | None = None  # that the weights belong to
        self._series: WeightSeries | None = None
        self._asked_at: LaneFrame | None = None  # the lane's frame at the last question
        self._answered_at: LaneFrame | None = None  # and at the question that `_series` answers
        self._query = LaneQuery(state.playback, self)
        self._query.answered.connect(self._on_answer)
        self._refresh_timer = QTimer(self, singleShot=True, interval=_REFRESH_INTERVAL_MS)
        self._refresh_timer.timeout.connect(self.refresh)

        self.chart = WeightChart()
        self.joined_link = Button("", self._go_to_joining, role="link")
        self.left_link = Button("", self._go_to_leaving, role="link")
        self._still_stored = label("stays", "help")
        links = row(self.joined_link, None, self.left_link, self._still_stored, spacing=0)
        self.setLayout(column(self.chart, links, spacing=0))
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)

    @property
    def is_up_to_date(self) -> bool:
        """Whether the lane has found all the weights up to the frame on screen."""
        frame = self._playback.current_frame
        if frame is None or self._series is None:
            return False
        return self._series.complete and frame.lanes[self._lane_index].frame is self._answered_at

    def clear(self) -> None:
        """Forget the weights, and stop asking for more."""
        self._query.cancel()
        self._refresh_timer.stop()
        self._run_and_example = None
        self._series = None

    def refresh(self) -> None:
        """Show what is known at the playhead, and ask the lane for what is missing."""
        frame = self._playback.current_frame
        example = self._selection.followed
        if frame is None or example is None or self._lane_index >= len(frame.lanes):
            return
        lane_state = frame.lanes[self._lane_index]
        lane = lane_state.frame
        if lane is None or lane_state.failed:
            self.clear()
        else:
            if self._run_and_example != (lane.run_id, example):
                self.clear()
                self._run_and_example = (lane.run_id, example)
            has_weights = lane.stores and not lane.is_black_box
            if has_weights and not self.is_up_to_date and not self._refresh_timer.isActive():
                self._ask(lane, example)
        title = lane_titles(frame.experiment)[self._lane_index]
        self.chart.set_lane(title, self._document.colour_indices[self._lane_index])
        self._refresh_chart(lane_state, example, frame.step)
        self._refresh_links(frame.step)

    def _ask(self, lane: LaneFrame, example: int) -> None:
        if not self._query.is_waiting_for(lane):
            seconds = _SECONDS_WHILE_PLAYING if self._playback.playing else _SECONDS_WHILE_PAUSED
            self._asked_at = lane
            self._query.ask(lane, WeightQuestion(example, seconds))

    def _on_answer(self, series: WeightSeries) -> None:
        assert self._asked_at is not None and self._run_and_example is not None
        self._series = series
        self._answered_at = self._asked_at
        if not self._refresh_timer.isActive():
            self._refresh_timer.start()
        if series.complete or self._playback.playing:
            self.refresh()
        else:  # A paused lane has nothing else to do, so it goes on at once.
            _, example = self._run_and_example
            self._ask(self._asked_at, example)

    def _refresh_chart(self, lane_state: LaneState, example: int, step: int) -> None:
        series = self._series
        if series is not None:
            when = "after every step" if series.exact else "at a sample of the steps"
            self.chart.setToolTip(tip(f"The size of its weights {when} while it is stored."))
            curve = Curve(series.steps, series.weights).until(step)
            if len(curve.steps):
                self.chart.show_curve(curve)
                return
        self.chart.show_message(self._why_no_weights(lane_state, example, step))

    def _why_no_weights(self, lane_state: LaneState, example: int, step: int) -> str:
        series = self._series
        if lane_state.failed:
            return "This lane has stopped"
        if lane_state.frame and lane_state.frame.is_black_box:
            return "Does not tell its weights"
        if lane_state.frame and not lane_state.frame.stores:
            return "Stores no examples"
        if example >= step:
            return "Not seen yet"
        if series is not None and series.joined is not None and series.joined == series.left:
            return "Removed at once"
        if series is not None and series.joined is None and series.step > example:
            return "Never stored"
        return "…"  # The lane has yet to answer.

    def _refresh_links(self, step: int) -> None:
        joined = self._series.joined if self._series else None
        left = self._series.left if self._series else None
        has_joined = joined is not None and joined <= step
        has_left = left is not None and left <= step
        _set_link(self.joined_link, "joined" if has_joined else "joins", joined)
        _set_link(self.left_link, "left" if has_left else "leaves", left)
        self._still_stored.setVisible(has_joined and left is None)

    def _go_to_joining(self) -> None:
        if self._series and self._series.joined:
            self._go_to(self._series.joined)

    def _go_to_leaving(self) -> None:
        if self._series and self._series.left:
            self._go_to(self._series.left)

    def _go_to(self, step: int) -> None:
        self._selection.set_focus(self._lane_index)
        self._playback.seek(step)


def _set_link(link: Button, verb: str, step: int | None) -> None:
    """Make a link read like "joined 12", or leave it blank if there is no such step."""
    text = "" if step is None else f"{verb} {step:,}"
    if link.text() != text:
        link.setText(text)
        link.setAccessibleName(text)
        link.setToolTip("" if step is None else f"Go to step {step:,}")
    link.setEnabled(step is not None)
