"""The playhead, which sends requests to the scheduler and receives its frames."""

import math
import time
from collections.abc import Mapping
from concurrent.futures import Future
from functools import partial
from typing import TypeVar
from weakref import WeakKeyDictionary

from PySide6.QtCore import QObject, Qt, QTimer, Signal

from bmpa.pictures.frames import Failure, Frame, LaneFrame, Move, RenderOptions, Request
from bmpa.pictures.score_curves import is_score
from bmpa.playback.questions import Question
from bmpa.playback.scheduler import Scheduler
from bmpa.run.fields import LARGEST_STEP
from bmpa_gui.state.document import ExperimentDocument
from bmpa_gui.state.gui_thread import gui_thread_queue
from bmpa_gui.state.loader import ExperimentLoader
from bmpa_gui.state.messages import Messages
from bmpa_gui.state.revision import Origin
from bmpa_gui.state.selection import Selection
from bmpa_gui.state.view import ViewState

T = TypeVar("T")

FLAT_OUT = math.inf
_OPENING_SPEED = 250.0  # examples a second
_FAST_SPEED = 100  # examples a second, above which the eye cannot follow single steps
_FRAME_SECONDS = 1 / 62  # A frame is sometimes late, so this gives 60 frames a second.
_FLAT_OUT_FRAME_SECONDS = 1 / 20  # Drawing less often leaves more time for learning.


class Playback(QObject):
    """Whether the lanes are playing and how fast, and the frame on screen.

    Whenever the document, the view or the playhead changes, it sends the scheduler a request with
    the next generation number. Frames that answer an older request are dropped.
    """

    changed = Signal()  # Playing has started or stopped, or the speed or the step was set.
    frame_ready = Signal(object)

    def __init__(
        self,
        document: ExperimentDocument,
        loader: ExperimentLoader,
        view: ViewState,
        selection: Selection,
        messages: Messages,
    ) -> None:
        super().__init__(document)
        self._document = document
        self._loader = loader
        self._view = view
        self._selection = selection
        self._messages = messages
        self._playing = False
        self._speed = _OPENING_SPEED
        self._stop_at: int | None = None
        self._break_step = 0
        self._gallery_aspect = RenderOptions().aspect
        self._chart_needs: Mapping[str, frozenset[str]] = {}
        self._scheduler: Scheduler | None = None
        self._move_before_start: Move | None = None
        self._generation = 0
        self._frame: Frame | None = None
        self._frame_revision = document.revision
        self._next_frame_due = 0.0
        self._next_frame: Frame | None = None
        self._last_steps: WeakKeyDictionary[Origin, int] = WeakKeyDictionary()
        self._frame_timer = QTimer(self, singleShot=True, timerType=Qt.TimerType.PreciseTimer)
        self._frame_timer.timeout.connect(self._show_next_frame)
        document.changed.connect(self._on_document_changed)
        document.drag_ended.connect(self._send_request)  # Charts rescale only after a drag.
        view.changed.connect(self._send_request)
        selection.changed.connect(self._on_selection_changed)
        self._requested_example = selection.followed

    @property
    def playing(self) -> bool:
        """Whether the playhead is moving."""
        return self._playing

    @property
    def speed(self) -> float:
        """The speed of play in examples a second, or FLAT_OUT."""
        return self._speed

    @property
    def is_fast(self) -> bool:
        """Whether it plays so fast that charts may leave out frames and fine detail."""
        return self._playing and self._speed > _FAST_SPEED

    @property
    def frame(self) -> Frame | None:
        """The frame on screen. It may show an experiment that has been edited since."""
        return self._frame

    @property
    def current_frame(self) -> Frame | None:
        """The frame on screen if it answers the latest request, and otherwise None."""
        if self._frame is None or self._frame_revision is not self._document.revision:
            return None
        return self._frame if self._frame.generation == self._generation else None

    @property
    def step(self) -> int:
        """The number of examples that the frame on screen has seen."""
        return self._frame.step if self._frame else 0

    @property
    def gallery_aspect(self) -> float:
        """The ratio of width to height in which stored images are laid out."""
        return self._gallery_aspect

    def start(self) -> None:
        """Start the scheduler. Whatever was asked for before is carried out now."""
        if self._scheduler is None:
            gui_thread, receive = gui_thread_queue(), self._receive
            self._scheduler = Scheduler(lambda news: gui_thread.post(partial(receive, news)))
        self._send_request(self._move_before_start)

    def shutdown(self) -> None:
        """Stop the scheduler and its workers, without waiting for them."""
        self._frame_timer.stop()
        self._generation += 1
        if self._scheduler:
            self._scheduler.stop()
            self._scheduler = None

    def show_still(self, other: "Playback") -> None:
        """Show the frame that another Playback shows, without running anything."""
        self._gallery_aspect = other._gallery_aspect
        self._frame = other._frame
        self._frame_revision = self._document.revision
        self._generation = other._frame.generation if other._frame else 0

    def play(self, stop_at: int | None = None) -> None:
        """Play up to `stop_at` or the end. At the end of the stream, play from the start."""
        frame = self.current_frame
        at_end = frame is not None and frame.step >= len(frame.stream)
        is_settled = frame is not None and frame.settled
        is_arriving = 0 < self.step == self._break_step and not is_settled
        if stop_at is None and (self.step < self._break_step or is_arriving):
            stop_at = self._break_step
        self._set_playing(True, Move("to", 0) if at_end else None, stop_at)

    def set_break(self, step: int) -> None:
        """Have play stop at a step whenever it starts before it. No play starts before step 0."""
        self._break_step = step

    def pause(self) -> None:
        """Stop the playhead where it is."""
        self._set_playing(False)

    def toggle(self) -> None:
        """Pause if playing, and play if paused."""
        if self._playing:
            self.pause()
        else:
            self.play()

    def set_speed(self, speed: float) -> None:
        """Set the speed of play in examples a second."""
        self._speed = speed
        self._set_playing(self._playing, None, self._stop_at)

    def seek(self, step: int) -> None:
        """Pause at a step."""
        self._set_playing(False, Move("to", step))

    def step_by(self, steps: int) -> None:
        """Pause some steps later, or for a negative number earlier."""
        self._set_playing(False, Move("by", steps))

    def move_to(self, step: int) -> None:
        """Go to a step, and keep playing if playing."""
        self._set_playing(self._playing, Move("to", step), self._stop_at)

    def jump(self, landmark: str, forward: bool) -> None:
        """Pause at the next or previous landmark, such as a mistake, of the lane in focus."""
        self._set_playing(False, Move(landmark, 1 if forward else -1, self._selection.focus))

    def set_gallery_aspect(self, aspect: float) -> None:
        """Ask for stored images to be laid out in this ratio of width to height."""
        if aspect != self._gallery_aspect:
            self._gallery_aspect = aspect
            self._send_request()

    def set_chart_needs(self, needs: Mapping[str, frozenset[str]]) -> None:
        """Say which optional parts of a lane's frame each chart needs, by the chart's name."""
        self._chart_needs = needs

    def ask(self, lane: LaneFrame, question: Question[T]) -> Future[T]:
        """Put a question to a lane's worker. Await the answer in a Task, with `wait_for`."""
        assert self._scheduler is not None
        return self._scheduler.ask(lane.run_id, question)

    def _set_playing(
        self, playing: bool, move: Move | None = None, stop_at: int | None = None
    ) -> None:
        self._playing = playing
        self._stop_at = stop_at
        self._send_request(move)
        self.changed.emit()

    def _on_document_changed(self) -> None:
        old, new = self._document.previous_revision, self._document.revision
        if new.origin is not old.origin:
            # Undoing Open or New returns to the step at which that experiment was left.
            step = self._last_steps.get(new.origin, new.origin.first_step)
            # Space, pressed while the very first data was loading, must not be lost.
            self._set_playing(self._playing and self.step == 0, Move("to", step))
        elif new.experiment.data.points != old.experiment.data.points:
            self._send_request(Move("to", LARGEST_STEP))  # The lanes learn a drawing as it grows.
        else:
            self._send_request()

    def _on_selection_changed(self) -> None:
        if self._selection.followed != self._requested_example:
            self._send_request()

    def _send_request(self, move: Move | None = None) -> None:
        self._generation += 1
        self._next_frame = None
        self._requested_example = self._selection.followed
        if self._scheduler is None:
            self._move_before_start = move or self._move_before_start
            return
        view = self._view.options
        needs = [parts for chart, parts in self._chart_needs.items() if chart in view.shown_rows]
        options = RenderOptions(
            parts=frozenset().union(*needs),
            followed=self._selection.followed,
            exact_holdout=view.metric == "holdout" and not self._playing,
            aspect=self._gallery_aspect,
            map_box=view.map_box,
            time_range=view.time_range,
            recent_steps=self._view.recent_steps,
            each_removal=view.each_removal,
            window=view.window,
            score=view.metric if is_score(view.metric) else None,
            fast_play=self.is_fast,
        )
        request = Request(
            generation=self._generation,
            experiment=self._document.experiment,
            dataset=self._document.dataset,
            reference=view.reference,
            options=options,
            speed=self._speed if self._playing else 0.0,
            stop_at=self._stop_at,
            move=move,
        )
        self._scheduler.send(request)

    def _receive(self, news: Frame | Failure | str) -> None:
        if self._scheduler is None:
            return  # It was posted before the shutdown.
        if isinstance(news, str):
            self._messages.show_status(news)
        elif news.generation != self._generation:
            return
        elif isinstance(news, Failure):
            self._on_failure(news.message)
        else:
            self._schedule_frame(news)

    def _on_failure(self, message: str) -> None:
        """Return to the experiment on screen, because the new one's stream cannot be made."""
        if self._frame_revision is not self._document.revision:
            step = self.step
            self._document.discard_failed_edit(self._frame_revision)
            self.seek(step)
        self._messages.show_error(message)

    def _schedule_frame(self, frame: Frame) -> None:
        """Show the answer to a request at once, and later frames at the frame rate."""
        wait = 0.0
        if self.current_frame is not None:
            wait = max(0.0, self._next_frame_due - time.monotonic())
        self._next_frame = frame
        self._frame_timer.start(round(1000 * wait))

    def _set_next_frame_due(self) -> None:
        """Count on from when this frame was due, so that a quick frame makes up for a slow one."""
        is_flat_out = self._playing and self._speed == FLAT_OUT
        interval = _FLAT_OUT_FRAME_SECONDS if is_flat_out else _FRAME_SECONDS
        now = time.monotonic()
        self._next_frame_due = max(min(self._next_frame_due, now) + interval, now)

    def _show_next_frame(self) -> None:
        frame = self._next_frame
        if frame is None or self._scheduler is None:
            return
        self._next_frame = None
        self._frame = frame
        self._frame_revision = self._document.revision
        self._set_next_frame_due()
        self._last_steps[self._frame_revision.origin] = frame.step
        self._scheduler.taken()  # The next frame is made while this one is painted.
        self.frame_ready.emit(frame)
        if self._playing and frame.stopped and self.current_frame and not self._loader.loading:
            self.pause()
