"""This module writes a draft of the lesson in the editor, and offers the drafts left behind."""

import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, QTimer, Signal
from PySide6.QtWidgets import QMenu

from bmpa.errors import BmpaError, error_message
from bmpa.lessons.drafts import with_gaps_reopened
from bmpa.lessons.lesson import Lesson
from bmpa.lessons.lesson_reader import read_lesson
from bmpa_gui.charts.chart_registry import chart_names
from bmpa_gui.lessons.editor.draft_files import DraftFile, abandoned_drafts
from bmpa_gui.widgets.banner import Banner
from bmpa_gui.widgets.basic import literal
from bmpa_gui.widgets.page_window import PageWindow

_WRITING_DELAY = 1000  # milliseconds from an edit to the writing of the draft


class DraftKeeper(QObject):
    """The DraftKeeper has one draft at a time, in a folder among the user's settings.

    `close_editor` is called before an earlier draft is resumed, and returns False to refuse.
    """

    resumed = Signal(object)  # the lesson of an earlier draft, which is now this window's

    def __init__(self, window: PageWindow, close_editor: Callable[[], bool]) -> None:
        super().__init__(window)
        self._window = window
        self._messages = window.state.messages
        self._close_editor = close_editor
        self._folder = Path(window.settings.fileName()).parent / "drafts"
        self._file = DraftFile.new_in(self._folder)
        self._unsaved: Lesson | None = None
        self.banner = Banner()  # The window's own is hidden whenever something is opened.
        window.add_strip(self.banner)
        self._timer = QTimer(self, singleShot=True, interval=_WRITING_DELAY)
        self._timer.timeout.connect(self._write)

    def keep(self, lesson: Lesson) -> None:
        """Write this state of the lesson soon. It must have a page."""
        self._unsaved = lesson
        if not self._timer.isActive():
            self._timer.start()

    def discard(self) -> None:
        """Delete the draft, because the lesson has been saved or given up."""
        self._unsaved = None
        self._file.remove()

    def put_aside(self) -> bool:
        """Leave the draft to be resumed later, and return whether it could be written."""
        if not self._write():
            return False
        self._unsaved = None
        self._file.release()
        self._file = DraftFile.new_in(self._folder)
        return True

    def add_menu(self, parent_path: str) -> None:
        """Add a submenu of the drafts that were left behind, which is hidden if there are none."""
        commands = self._window.commands
        menu = commands.menu(f"{parent_path}/Unsaved lessons")
        menu.aboutToShow.connect(partial(self._fill_menu, menu))
        commands.menu(parent_path).aboutToShow.connect(
            lambda: menu.menuAction().setVisible(bool(abandoned_drafts(self._folder)))
        )

    def announce(self) -> None:
        """Offer the newest draft that was left behind, if there is one."""
        if drafts := abandoned_drafts(self._folder):
            text = "A lesson that you were writing is kept in Lessons ▸ Unsaved lessons."
            self.banner.show_notice(text, "Open it", partial(self._resume, drafts[0]))

    def _write(self) -> bool:
        try:
            if self._unsaved is not None:
                self._file.write(self._unsaved)
        except (BmpaError, OSError) as error:
            reason = error_message(error)
            self._messages.show_error(f"No draft of your lesson can be kept. {reason}")
            return False
        return True

    def _fill_menu(self, menu: QMenu) -> None:
        menu.clear()
        for path in abandoned_drafts(self._folder):
            try:
                title = _read_draft(path).title or "No title"
            except BmpaError:
                title = path.name  # Opening it will say what is wrong.
            when = time.strftime("%d %b, %H:%M", time.localtime(path.stat().st_mtime))
            menu.addAction(literal(f"{title}, {when}"), partial(self._resume, path))

    def _resume(self, path: Path) -> None:
        file = DraftFile(path)
        if not file.claim():
            self._messages.show_error("That lesson is open in another window.")
            return
        try:
            lesson = _read_draft(path)
        except BmpaError as error:
            file.release()
            self._messages.show_error(error_message(error))
            return
        if not self._close_editor():
            file.release()
            return
        self._file = file
        self.banner.hide()
        self.resumed.emit(lesson)


def _read_draft(path: Path) -> Lesson:
    return with_gaps_reopened(read_lesson(path, chart_names()))
