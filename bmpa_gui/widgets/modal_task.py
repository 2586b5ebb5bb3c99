"""Slow work whose result the next step needs, such as saving before something is closed."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

from PySide6.QtCore import QEventLoop, QTimer
from PySide6.QtWidgets import QProgressDialog, QWidget

from bmpa.errors import BmpaError
from bmpa_gui.state.task import Task

T = TypeVar("T")

_DIALOG_DELAY = 500  # milliseconds


def run_modally(parent: QWidget, title: str, work: Callable[[], T]) -> T:
    """Return what `work` returns on a worker's thread, or raise its error as a BmpaError.

    Meanwhile the window paints, and input waits. If it takes long, a dialog offers Cancel.
    """
    outcome: dict[str, Any] = {}
    loop = QEventLoop()
    task = Task(lambda _: work(), parent)
    task.done.connect(lambda result: outcome.update(result=result))
    task.failed.connect(lambda reason: outcome.update(reason=reason))
    task.ended.connect(loop.quit)
    QTimer.singleShot(_DIALOG_DELAY, loop, loop.quit)
    task.start()
    loop.exec(QEventLoop.ProcessEventsFlag.ExcludeUserInputEvents)
    if not outcome:
        dialog = QProgressDialog(f"{title}…", "Cancel", 0, 0, parent)
        dialog.setWindowTitle("BMPA Studio")
        task.ended.connect(dialog.accept)
        dialog.exec()
        dialog.deleteLater()
    if not outcome:
        task.cancel()
        raise BmpaError(f"{title} was cancelled before it had ended")
    if "reason" in outcome:
        raise BmpaError(outcome["reason"])
    return cast(T, outcome["result"])
