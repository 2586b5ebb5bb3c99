"""Questions to a lane's worker, one at a time."""

from functools import partial

from PySide6.QtCore import QObject, Signal

from bmpa.pictures.frames import LaneFrame
from bmpa.playback.questions import Question
from bmpa_gui.state.playback import Playback
from bmpa_gui.state.task import Task, wait_for


class LaneQuery(QObject):
    """One question to a lane at a time, whose answer is emitted on the GUI thread."""

    answered = Signal(object)
    failed = Signal(str)

    def __init__(self, playback: Playback, parent: QObject) -> None:
        super().__init__(parent)
        self._playback = playback
        self._task: Task | None = None
        self._run_id: int | None = None

    def is_waiting_for(self, lane: LaneFrame) -> bool:
        """Return whether this lane has yet to answer the last question."""
        return self._task is not None and self._task.running and self._run_id == lane.run_id

    def ask(self, lane: LaneFrame, question: Question[object]) -> None:
        """Put a question to a lane. An earlier question that is still open is forgotten."""
        self.cancel()
        task = Task(partial(wait_for, self._playback.ask(lane, question)), self)
        self._task = task
        self._run_id = lane.run_id
        task.done.connect(self.answered)
        task.failed.connect(self.failed)
        task.start()

    def cancel(self) -> None:
        """Stop waiting for the answer to the last question."""
        if self._task:
            self._task.cancel()
