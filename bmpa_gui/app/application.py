"""Start Qt, show the main window and run the event loop."""

import argparse
import gc
import itertools
import signal
import sys
from types import TracebackType
from typing import cast

from PySide6.QtCore import QSettings, Qt, QTimer
from PySide6.QtWidgets import QApplication

from bmpa.cli.pipes import replace_pipes
from bmpa.errors import error_message
from bmpa.playback.precompiling import compile_other_learners
from bmpa_gui.app.main_window import MainWindow
from bmpa_gui.app.override_guard import guard_overrides
from bmpa_gui.app.startup import StartupActions, what_to_open
from bmpa_gui.documents.data_copies import DataCopies
from bmpa_gui.state.task import Task, wait_for_cancelled_tasks
from bmpa_gui.widgets.theme import theme

START_DELAY = 120  # milliseconds, so that importing the compiler does not delay the first paint
_COLLECTION_INTERVAL = 100  # milliseconds between collections of young garbage
_COLLECTIONS_PER_FULL_ONE = 1200
_TIDY_UP_SECONDS = 0.5
_INTERRUPTED = 130  # the exit status that shells give to Ctrl+C


def run_application(args: argparse.Namespace) -> int:
    """Run the app as the command line asks, and return its exit status."""
    piped = DataCopies("piped")
    try:
        replace_pipes(args, piped.new_folder)
        return _run_window(args, piped)
    finally:
        piped.delete_unless_kept()


def _run_window(args: argparse.Namespace, piped: DataCopies) -> int:
    opening = what_to_open(args)
    app = cast(QApplication, QApplication.instance())
    app.setApplicationName("BMPA Studio")
    guard_overrides()  # before any widget exists, as PySide6 may remember a widget's overrides
    window = MainWindow(_user_settings())
    theme.apply(args.theme)
    if args.size:
        window.setWindowState(Qt.WindowState.WindowNoState)
        window.resize(*args.size)
    startup = StartupActions(window, args, opening)
    startup.opened_for_user.connect(lambda: piped.keep())
    window.show()
    prepare_interpreter(app)

    def show_exception(
        kind: type[BaseException], error: BaseException, trace: TracebackType | None
    ) -> None:
        sys.__excepthook__(kind, error, trace)
        if isinstance(error, Exception):
            window.state.messages.show_error(error_message(error))

    sys.excepthook = show_exception
    signal.signal(signal.SIGINT, lambda *_: app.exit(_INTERRUPTED))
    QTimer.singleShot(0, startup.begin)
    QTimer.singleShot(START_DELAY, window.state.playback.start)
    QTimer.singleShot(0, window.trade_offs.start)
    is_scripted = args.quit_at_end or args.gif or args.web or args.screenshot
    if not is_scripted:
        precompiling = Task(lambda _: compile_other_learners(), window)
        QTimer.singleShot(START_DELAY, precompiling.start)
    status = app.exec()
    window.sessions.close()  # After Ctrl+C the window has not been closed.
    window.autosave.close()
    window.state.shutdown()
    wait_for_cancelled_tasks(_TIDY_UP_SECONDS)
    return status


def prepare_interpreter(app: QApplication) -> None:
    """Make Python share its time and collect its garbage in ways that suit a window."""
    sys.setswitchinterval(0.001)
    # A collection started on a worker's thread would destroy Qt objects on the wrong thread.
    gc.freeze()
    gc.disable()
    collections = itertools.count(1)

    def collect() -> None:
        is_full = next(collections) % _COLLECTIONS_PER_FULL_ONE == 0
        gc.collect(2 if is_full else 0)

    timer = QTimer(app)
    timer.timeout.connect(collect)
    timer.start(_COLLECTION_INTERVAL)


def _user_settings() -> QSettings:
    return QSettings(QSettings.Format.IniFormat, QSettings.Scope.UserScope, "bmpa-studio", "window")
