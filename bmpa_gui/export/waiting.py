"""Putting off an export until the frame that it needs is on screen."""

from collections.abc import Callable

from PySide6.QtCore import QTimer

from bmpa.errors import BmpaError, error_message
from bmpa.pictures.frames import Frame
from bmpa_gui.state.app_state import AppState
from bmpa_gui.state.task import Task

_CHECK_INTERVAL = 20  # milliseconds

FrameTest = Callable[[Frame], bool]
FrameAction = Callable[[Frame], object]


class _RepeatedAttempt(Task):
    """A task without a thread, which calls a function from a timer until it is cancelled.

    It is a Task so that the status bar shows it, and Esc ends it.
    """

    def __init__(self, attempt: Callable[[], None], state: AppState) -> None:
        super().__init__(lambda progress: None, state.tasks)
        self._timer = QTimer(self, interval=_CHECK_INTERVAL)
        self._timer.timeout.connect(attempt)
        self.ended.connect(self._timer.stop)

    def start(self) -> None:
        self._timer.start()


def with_frame(state: AppState, act: FrameAction, is_ready: FrameTest = lambda frame: True) -> None:
    """Call `act` with the first current frame that `is_ready`: at once, or when it has come.

    If either function raises a BmpaError, the user is told.
    """

    def attempt() -> None:
        frame = state.playback.current_frame
        try:
            if frame and is_ready(frame):
                waiting.cancel()
                act(frame)
        except BmpaError as error:
            waiting.cancel()
            state.messages.show_error(error_message(error))

    waiting = _RepeatedAttempt(attempt, state)
    state.tasks.start("Waiting for the lanes", waiting)
    attempt()


def with_paused_frame(
    state: AppState, act: FrameAction, is_ready: FrameTest = lambda frame: True
) -> None:
    """Pause, and do as `with_frame` does once every lane is at the step on screen."""

    def is_paused_and_ready(frame: Frame) -> bool:
        return not state.playback.playing and _lanes_have_arrived(frame) and is_ready(frame)

    if state.playback.playing:
        state.playback.pause()
    with_frame(state, act, is_paused_and_ready)


def _lanes_have_arrived(frame: Frame) -> bool:
    if frame.searching:
        return False
    running = [lane_state.frame for lane_state in frame.lanes if not lane_state.problem]
    return all(lane and lane.step == frame.step for lane in running)
