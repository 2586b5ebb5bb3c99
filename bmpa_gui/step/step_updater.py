"""Keeping the Step page at the playhead.

A frame does not explain its step. The lane must be asked for that, and its answer takes a while.
Until the answer comes, the page still holds an older step, which must never pass for the new one:

- While paused, the header says "updating…" at once. If the answer is slow, a notice covers the
  older step too.
- While playing, no answer can keep up. The page shows snapshots, each under its own number.

The lane also draws each view of a step: zoomed in, or partly projected. While the slider moves, a
new question is put as soon as the last is answered.
"""

from PySide6.QtCore import QObject, QTimer

from bmpa.pictures.frames import Frame, LaneFrame, LaneState
from bmpa.pictures.step_images import StepImages
from bmpa.pictures.view_options import STEP_ROW
from bmpa.playback.questions import StepQuestion
from bmpa_gui.state.app_state import AppState
from bmpa_gui.step.explained_step import ExplainedStep
from bmpa_gui.step.lane_query import LaneQuery
from bmpa_gui.step.page import StepPage
from bmpa_gui.widgets.typesetter import Typesetter

_NOTHING_LEARNED = "Nothing has been learned yet"
_WELCOME = (
    "This page takes one step of one lane apart: how it predicts an example, what it learns from "
    "it, and what it gives up to stay within its budget."
)
_BLACK_BOX = "Its steps cannot be taken apart. Choose a lane with a built-in learner."
_COVER_DELAY_MS = 150  # A quicker answer replaces the older step without a flicker.
_TYPESET_DELAY_MS = 40  # While an arrow key is held down, no step lasts this long.

# A snapshot takes the lane's time, so the next one waits several times as long as the last took.
_SNAPSHOT_WAIT_FACTOR = 6
_SHORTEST_SNAPSHOT_WAIT = 0.15  # seconds
_LONGEST_SNAPSHOT_WAIT = 2.0
# Beyond either of these limits, a single snapshot would stall the lane.
_MOST_STORED_FOR_SNAPSHOTS = 600
_LONGEST_REPLAY_FOR_SNAPSHOTS = 0.03  # seconds


class StepUpdater(QObject):
    """The link that asks the lane in focus about its step, and hands the answers to the page."""

    def __init__(self, page: StepPage, state: AppState) -> None:
        super().__init__(page)
        self._page = page
        self._playback = state.playback
        self._selection = state.selection
        self._view = state.view
        self._asked_about: tuple[Frame, LaneFrame] | None = None

        self._query = LaneQuery(state.playback, self)
        self._query.answered.connect(self._on_answer)
        self._query.failed.connect(self._on_failure)
        self._typesetter = Typesetter(self)
        self._typesetter.finished.connect(self._on_typeset)
        self._typesetter.failed.connect(state.messages.show_error)

        self._cover_timer = QTimer(self, singleShot=True, interval=_COVER_DELAY_MS)
        self._cover_timer.timeout.connect(self._cover_outdated_step)
        self._snapshot_timer = QTimer(self, singleShot=True)
        self._snapshot_timer.timeout.connect(self._update)
        self._typeset_timer = QTimer(self, singleShot=True, interval=_TYPESET_DELAY_MS)
        self._typeset_timer.timeout.connect(self._typeset_formulas)

        page.entered.connect(self._on_page_entered)
        page.left.connect(self._on_page_left)
        page.panel.scrubber.moved.connect(self._on_scrubber_moved)
        state.document.changed.connect(self._on_document_changed)
        state.playback.changed.connect(self._typeset_timer.start)
        state.playback.changed.connect(self._update)
        state.playback.frame_ready.connect(self._update)
        state.selection.changed.connect(self._update)
        state.view.changed.connect(self._update)

    def _update(self) -> None:
        """Decide what the page shows now, and whether to ask the lane."""
        frame = self._playback.current_frame
        if frame is None or not self._page.isVisible():
            return
        lane_state = frame.lanes[self._selection.focus]
        lane = lane_state.frame
        if _stopped_before(lane_state, frame.step):
            self._show_notice("This lane has stopped", lane_state.problem)
        elif lane and lane.is_black_box:
            self._show_notice("This learner shows only its predictions", _BLACK_BOX)
        elif len(frame.stream) == 0:
            self._show_notice(_NOTHING_LEARNED, "Draw some points on the Race page first.")
        elif frame.step == 0:
            self._show_notice(_NOTHING_LEARNED, _WELCOME, offer_start=True)
        elif step := self._page.current_step:
            self._uncover(step)
            if step.images.view != self._page.panel.wanted_view:
                self._ask(step.frame, step.lane)
        elif lane is None or lane.step == 0:
            self._mark_outdated()  # The lane is still compiling or starting.
        elif self._playback.playing:
            self._update_while_playing(frame, lane)
        else:
            self._mark_outdated()
            if lane.step == frame.step:  # Otherwise the lane is still on its way there.
                self._ask(frame, lane)

    def _update_while_playing(self, frame: Frame, lane: LaneFrame) -> None:
        if _is_too_slow_for_snapshots(lane):
            self._show_notice("Pause to see a step", "This lane is too large to show as it plays.")
            return
        snapshot = self._page.panel.step
        if snapshot and self._page.is_in_focus(snapshot.lane):
            self._page.name_step(snapshot)
        else:
            self._mark_outdated()
        if not self._snapshot_timer.isActive():
            self._ask(frame, lane)

    def _on_scrubber_moved(self) -> None:
        if self._playback.playing:
            self._playback.pause()
        self._update()

    # Asking the lane

    def _ask(self, frame: Frame, lane: LaneFrame) -> None:
        if not self._query.is_waiting_for(lane):
            self._asked_about = (frame, lane)
            self._query.ask(lane, StepQuestion(lane.step, self._page.panel.wanted_view))

    def _on_answer(self, images: StepImages) -> None:
        assert self._asked_about is not None
        frame, lane = self._asked_about
        self._page.unexplained = None
        # Even if the playhead has moved on, this step is nearer to it than the one on the page.
        if self._page.is_in_focus(lane) and self._playback.step > 0:
            step = ExplainedStep(frame, lane, images)
            self._page.panel.show_step(step)
            self._uncover(step)
            self._typeset_timer.start()
        wait = _SNAPSHOT_WAIT_FACTOR * images.seconds
        wait = max(_SHORTEST_SNAPSHOT_WAIT, min(wait, _LONGEST_SNAPSHOT_WAIT))
        self._snapshot_timer.start(round(1000 * wait))
        self._update()

    def _on_failure(self, message: str) -> None:
        assert self._asked_about is not None
        _, lane = self._asked_about
        self._page.unexplained = lane
        was_snapshot = self._playback.playing and self._page.is_in_focus(lane)
        if was_snapshot or self._page.is_at_playhead(lane):
            self._show_notice("This step cannot be explained", message)
        else:
            self._update()  # The user has moved on, so the failure no longer matters.

    # Covering and uncovering the stages

    def _uncover(self, step: ExplainedStep) -> None:
        self._cover_timer.stop()
        self._page.notice.hide()
        self._page.name_step(step)

    def _show_notice(self, title: str, text: str, offer_start: bool = False) -> None:
        self._cover_timer.stop()
        self._page.header.caption.set("One step, stage by stage")
        self._page.notice.show_message(title, text, offer_start=offer_start)

    def _mark_outdated(self) -> None:
        caption = self._page.header.caption
        caption.set(caption.title, "updating…")
        if not self._cover_timer.isActive():
            self._cover_timer.start()

    def _cover_outdated_step(self) -> None:
        has_older_step = self._page.panel.step is not None
        self._page.notice.show_message("Working it out…", translucent=has_older_step)

    def _on_document_changed(self) -> None:
        # There is no current frame until the lanes have answered the edit, so `_update` waits.
        if self._page.isVisible():
            self._mark_outdated()

    # Formulas

    def _typeset_formulas(self) -> None:
        """Typeset the step's formulas, but not while playing, when that would slow the lanes."""
        self._typesetter.cancel()
        panel = self._page.panel
        if not panel.is_typeset and not self._playback.playing and self._page.isVisible():
            self._typesetter.start(panel.latex_parts)

    def _on_typeset(self) -> None:
        self._page.panel.set_svgs(self._typesetter.svgs)

    # Coming from and going to other pages

    def _on_page_entered(self) -> None:
        maximised = self._view.options.maximised
        if maximised and maximised[0] != STEP_ROW:
            self._view.change(maximised=None)  # Esc would restore the other page's charts unseen.
        if self._page.current_step is None:
            self._cover_outdated_step()
        self._typeset_timer.start()
        self._update()

    def _on_page_left(self) -> None:
        if self._view.options.maximised:
            row, _ = self._view.options.maximised
            if row == STEP_ROW:
                self._view.change(maximised=None)


def _stopped_before(lane_state: LaneState, step: int) -> bool:
    """Return whether a lane has failed, or has met a limit before it reached `step`."""
    if not lane_state.problem:
        return False
    return lane_state.failed or lane_state.frame is None or lane_state.frame.step < step


def _is_too_slow_for_snapshots(lane: LaneFrame) -> bool:
    replay_seconds = lane.checkpoint_interval * lane.seconds_per_example
    return (
        lane.support_size > _MOST_STORED_FOR_SNAPSHOTS
        or replay_seconds > _LONGEST_REPLAY_FOR_SNAPSHOTS
    )
