"""The tasks that the status bar shows, with progress and Cancel."""

from functools import partial
from typing import NamedTuple

from PySide6.QtCore import QObject, Signal

from bmpa_gui.state.messages import Messages
from bmpa_gui.state.task import Task


class TaskProgress(NamedTuple):
    """What a running task is doing, and the fraction of it that is done."""

    title: str
    fraction: float


class TaskList(QObject):
    """The running tasks that the user is waiting for."""

    changed = Signal()

    def __init__(self, messages: Messages, parent: QObject) -> None:
        super().__init__(parent)
        self._messages = messages
        self._progress: dict[Task, TaskProgress] = {}

    @property
    def newest(self) -> TaskProgress | None:
        """The progress of the task that was started last, or None if none is running."""
        return next(reversed(self._progress.values()), None)

    def start(self, title: str, task: Task) -> None:
        """Start a task under a title such as "Loading". If it fails, the user is told."""
        task.failed.connect(self._messages.show_error)
        task.progressed.connect(partial(self._set_progress, task, title))
        task.ended.connect(partial(self._remove, task))
        self._set_progress(task, title, 0.0)
        task.start()

    def cancel_all(self) -> None:
        """Cancel every task in the list."""
        for task in list(self._progress):
            task.cancel()

    def _set_progress(self, task: Task, title: str, fraction: float) -> None:
        self._progress[task] = TaskProgress(title, fraction)
        self.changed.emit()

    def _remove(self, task: Task) -> None:
        del self._progress[task]
        self.changed.emit()
