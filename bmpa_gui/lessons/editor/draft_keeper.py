"""The draft of the lesson in the editor, and the drafts that were left behind."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Signal

from bmpa.errors import BmpaError, error_message
from bmpa.lessons.drafts import read_draft, save_draft
from bmpa.lessons.lesson import Lesson
from bmpa_gui.charts.chart_registry import chart_names
from bmpa_gui.state.autosave import AutosavedFile, FoundFile, find_files
from bmpa_gui.state.task import Task
from bmpa_gui.widgets.banner import Banner
from bmpa_gui.widgets.modal_task import run_modally
from bmpa_gui.widgets.page_window import PageWindow

_FILES = "drafts/lesson-*.json"


class DraftKeeper(QObject):
    """The owner of one draft at a time, among the autosaved files.

    `close_editor` is called before an earlier draft is resumed, and returns False to refuse.
    """

    resumed = Signal(object)  # the lesson of an earlier draft, which is now this window's

    def __init__(self, window: PageWindow, close_editor: Callable[[], bool]) -> None:
        super().__init__(window)
        self._window = window
        self._messages = window.state.messages
        self._close_editor = close_editor
        self._file: AutosavedFile | None = None
        self.banner = Banner()  # The window's own is hidden whenever something is opened.
        window.add_strip(self.banner)

    def keep(self, lesson: Lesson) -> None:
        """Write this state of the lesson soon. It must have a page."""
        self._file = self._file or self._window.autosave.new_file(_FILES)
        self._file.save(partial(save_draft, lesson), "The draft of your lesson")

    def discard(self) -> None:
        """Delete the draft, because the lesson has been saved or given up."""
        if self._file:
            self._file.remove()
            self._file = None

    def put_aside(self) -> bool:
        """Leave the draft to be resumed later, and return whether it could be written."""
        file = self._file
        assert file is not None
        try:
            run_modally(self._window, "Saving the draft", file.write_now)
            if file.has_unwritten_content:
                raise BmpaError(file.problem)
            file.release()
            self._file = None
            run_modally(self._window, "Saving the draft", file.write_now)
        except BmpaError as error:
            self._messages.show_error(f"The lesson cannot be kept. {error_message(error)}")
        return self._file is None

    def announce(self) -> None:
        """Offer the newest draft that was left behind, if there is one."""

        def offer(drafts: list[FoundFile[Lesson]]) -> None:
            if drafts:
                text = "A lesson that you were writing is kept in Lessons ▸ Choose a lesson."
                self.banner.show_notice(text, "Open it", partial(self.resume, drafts[0].path))

        folder = self._window.autosave.folder
        task = Task(lambda _: abandoned_drafts(folder), self)
        task.done.connect(offer)
        task.start()

    def resume(self, path: Path) -> None:
        """Take an earlier draft over, in place of the lesson in the editor."""
        file = self._window.autosave.file(path)
        if file is self._file or not self._close_editor():
            return
        try:
            lesson = run_modally(self._window, "Opening the draft", partial(_claim_and_read, file))
        except BmpaError as error:
            file.release()
            self._messages.show_error(error_message(error))
            return
        self._file = file
        self.banner.hide()
        self.resumed.emit(lesson)


def abandoned_drafts(autosave_folder: Path) -> list[FoundFile[Lesson]]:
    """Return the drafts that no window is working on, the newest first. This is for a Task."""
    found = find_files(autosave_folder, _FILES, lambda path: read_draft(path, chart_names()))
    return [draft for draft in found if not draft.is_in_use]


def _claim_and_read(file: AutosavedFile) -> Lesson:
    if not file.claim():
        raise BmpaError("That lesson is open in another window.")
    return read_draft(file.path, chart_names())
