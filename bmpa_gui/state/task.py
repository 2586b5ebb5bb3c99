"""The window's one way to do slow work off the GUI thread."""

import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, wait
from functools import partial
from typing import TypeVar

from PySide6.QtCore import QObject, Signal

from bmpa.errors import Cancelled, error_message
from bmpa.types import Progress
from bmpa_gui.state.gui_thread import gui_thread_queue

T = TypeVar("T")

_PROGRESS_INTERVAL = 0.05  # seconds

Work = Callable[[Progress], object]


class _WorkerThread(threading.Thread):
    """The half of a task that runs in the background. It only posts calls to the GUI thread."""

    def __init__(
        self,
        work: Work,
        on_progress: Callable[[float], None],
        on_result: Callable[[object], None],
        on_error: Callable[[Exception], None],
    ) -> None:
        # It is a daemon, because a compiled call cannot be interrupted and must not delay the exit.
        super().__init__(name="bmpa-task", daemon=True)
        self.task_ended = threading.Event()
        self._work = work
        self._on_progress = on_progress
        self._on_result = on_result
        self._on_error = on_error
        self._gui_thread = gui_thread_queue()
        self._last_progress_time = 0.0

    def run(self) -> None:
        if self.task_ended.is_set():
            return
        try:
            result = self._work(self._report_progress)
        except Exception as error:
            self._gui_thread.post(partial(self._on_error, error))
        else:
            self._gui_thread.post(partial(self._on_result, result))

    def _report_progress(self, fraction: float) -> None:
        if self.task_ended.is_set():
            raise Cancelled
        if time.monotonic() - self._last_progress_time > _PROGRESS_INTERVAL:
            self._last_progress_time = time.monotonic()
            self._gui_thread.post(partial(self._on_progress, float(fraction)))


# The GUI thread holds on to each worker until it has ended. Otherwise a worker could drop the
# last reference to a Qt object, which would then be destroyed on the wrong thread.
_started_workers: list[_WorkerThread] = []


class Task(QObject):
    """A call of `work(progress)` on a thread of its own, which reports back with signals.

    Connect the signals, then call `start`. They are emitted on the GUI thread, and never after
    `cancel` or after the task's parent has been deleted. `work` must not touch Qt's objects.
    It should call `progress` often, because that call raises Cancelled once the task has ended.
    """

    progressed = Signal(float)
    done = Signal(object)
    failed = Signal(str)
    ended = Signal()  # It comes before `done` or `failed`, and also on `cancel`.

    def __init__(self, work: Work, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self._worker = _WorkerThread(work, self._on_progress, self._on_result, self._on_error)
        task_ended = self._worker.task_ended
        self.destroyed.connect(lambda: task_ended.set())

    @property
    def running(self) -> bool:
        """Whether the task has not yet finished, failed or been cancelled."""
        return not self._worker.task_ended.is_set()

    def start(self) -> None:
        """Start the work, and return at once."""
        _started_workers[:] = [worker for worker in _started_workers if worker.is_alive()]
        _started_workers.append(self._worker)
        self._worker.start()

    def cancel(self) -> None:
        """End the task now. The work itself stops when it next reports progress."""
        if self.running:
            self._end()

    def _on_progress(self, fraction: float) -> None:
        if self.running:
            self.progressed.emit(fraction)

    def _on_result(self, result: object) -> None:
        if self.running:
            self._end()
            self.done.emit(result)

    def _on_error(self, error: Exception) -> None:
        if self.running:
            self._end()
            if not isinstance(error, Cancelled):
                self.failed.emit(error_message(error))

    def _end(self) -> None:
        self._worker.task_ended.set()
        self.ended.emit()
        self.deleteLater()


def wait_for_cancelled_tasks(seconds: float) -> None:
    """Give cancelled work a moment to tidy up, such as to delete a half-written file.

    This is for the moment before the process exits, when the window has already closed.
    """
    deadline = time.monotonic() + seconds
    for worker in _started_workers:
        worker.join(max(0.0, deadline - time.monotonic()))


def wait_for(future: Future[T], progress: Progress) -> T:
    """Wait inside a task for the result of `future`, in a way that can be cancelled."""
    while not wait([future], timeout=_PROGRESS_INTERVAL).done:
        progress(0.0)
    return future.result()
