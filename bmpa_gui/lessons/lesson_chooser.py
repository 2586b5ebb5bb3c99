"""The dialog that lists the built-in lessons, the user's own, and the unsaved ones."""

import os
import time
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QListWidget, QListWidgetItem, QWidget

from bmpa.lessons.finding import shipped_lessons
from bmpa.lessons.lesson_reader import read_lesson
from bmpa_gui.lessons.editor.draft_keeper import abandoned_drafts
from bmpa_gui.widgets import painting
from bmpa_gui.widgets.basic import column, label
from bmpa_gui.widgets.theme import theme

_SIZE = (520, 540)  # pixels
_SUMMARY_LINES = 3


class ListedLesson(NamedTuple):
    """One entry of the list."""

    title: str
    summary: str
    path: Path
    is_draft: bool = False


def list_lessons(own_titles: Mapping[str, str], autosave_folder: Path) -> list[ListedLesson]:
    """Return the unsaved lessons, the built-in ones and the user's own. This is for a Task."""
    listed = []
    for draft in abandoned_drafts(autosave_folder):
        title = (draft.content.title or "No title") if draft.content else draft.path.name
        when = time.strftime("%d %b, %H:%M", time.localtime(draft.modified))
        summary = draft.problem or f"Last edited on {when}. It opens in the editor."
        listed.append(ListedLesson(f"{title} (unsaved)", summary, draft.path, is_draft=True))
    for number, path in enumerate(shipped_lessons().values(), 1):
        lesson = read_lesson(path)
        listed.append(ListedLesson(f"{number}. {lesson.title}", lesson.summary, path))
    for file, title in sorted(own_titles.items(), key=lambda entry: entry[1].casefold()):
        if os.path.isfile(file):  # It stays remembered, since its drive may come back.
            listed.append(ListedLesson(title, file, Path(file)))
    return listed


class LessonChooser(QDialog):
    """A list of lessons, above the summary of the selected one."""

    chosen = Signal(object)  # a ListedLesson
    edit_requested = Signal(object)
    file_requested = Signal()

    def __init__(
        self, lessons: Sequence[ListedLesson], current: Path | None, parent: QWidget
    ) -> None:
        super().__init__(parent)
        self.setWindowTitle("Choose a lesson")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._lessons = lessons
        self.titles = QListWidget()
        self.titles.setSpacing(theme.px(3))
        self.titles.setAccessibleName("Lessons")
        self.titles.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.titles.addItems([lesson.title for lesson in lessons])
        self.summary = label(wrap=True)
        self.summary.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.summary.setFixedHeight(round(_SUMMARY_LINES * painting.line_height(1.0)))
        buttons = QDialogButtonBox()
        self.other_file = buttons.addButton("Open a lesson file…", buttons.ButtonRole.ResetRole)
        self.edit_button = buttons.addButton("Edit", buttons.ButtonRole.ResetRole)
        buttons.addButton("Cancel", buttons.ButtonRole.RejectRole)
        self.open_button = buttons.addButton("Open", buttons.ButtonRole.AcceptRole)
        self.setLayout(column(self.titles, self.summary, buttons, margins=(12, 12, 12, 12)))
        self.open_button.setDefault(True)
        self.resize(*map(theme.px, _SIZE))
        self.resize(self.size().boundedTo(parent.size() * 0.9))

        self.titles.currentRowChanged.connect(self._show_summary)
        self.titles.itemDoubleClicked.connect(self._open_selected)
        self.other_file.clicked.connect(self._open_other_file)
        self.edit_button.clicked.connect(self._edit_selected)
        buttons.accepted.connect(self._open_selected)
        buttons.rejected.connect(self.reject)
        paths = [lesson.path for lesson in lessons]
        self.titles.setCurrentRow(paths.index(current) if current in paths else 0)

    def _show_summary(self, row: int) -> None:
        self.summary.setText(self._lessons[row].summary)

    def _open_selected(self, _item: QListWidgetItem | None = None) -> None:
        self.accept()
        self.chosen.emit(self._lessons[self.titles.currentRow()])

    def _edit_selected(self) -> None:
        self.accept()
        self.edit_requested.emit(self._lessons[self.titles.currentRow()])

    def _open_other_file(self) -> None:
        self.accept()
        self.file_requested.emit()
