"""The editor's pane beside the charts: a list of the pages, above a form for one."""

from dataclasses import replace

from PySide6.QtCore import QEvent, QSignalBlocker, Qt, QTimer, Signal
from PySide6.QtGui import QKeyEvent, QKeySequence
from PySide6.QtWidgets import QLineEdit, QListWidget, QPushButton, QScrollArea, QWidget

from bmpa.lessons.drafts import LessonGap
from bmpa.lessons.lesson import Lesson, Page
from bmpa_gui.lessons.editor.markup_edit import MarkupEdit
from bmpa_gui.lessons.editor.page_form import PageForm
from bmpa_gui.state.app_state import AppState
from bmpa_gui.widgets import painting
from bmpa_gui.widgets.basic import Button, Pane, ask, column, label, row, tip
from bmpa_gui.widgets.theme import theme

_WIDTH = 340  # pixels
_LISTED_PAGES = 5  # More than this scroll.


class EditorPane(Pane):
    """The lesson that is being written, as a list of pages whose last row is the recap."""

    edited = Signal()
    page_chosen = Signal()  # The user has gone to another page.

    def __init__(self, state: AppState, lesson: Lesson) -> None:
        super().__init__("popover")
        self.lesson = lesson
        self.title = QLineEdit(placeholderText="Title of the lesson")
        self.title.setAccessibleName("Title of the lesson")
        self.pages = QListWidget()
        self.pages.setAccessibleName("Pages")
        self.pages.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.add = QPushButton("Add this view")
        self.add.setToolTip(tip("Add what the window shows now as a page (Ctrl+Shift+A)"))
        self.up = Button("Up", lambda: self._move_page(-1))
        self.down = Button("Down", lambda: self._move_page(1))
        self.delete = Button("Delete", self._delete_page)
        self.form = PageForm(state)
        self.summary = QLineEdit(placeholderText="One sentence on the lesson")
        self.summary.setAccessibleName("Summary")
        self.recap = MarkupEdit("Recap", "The points to remember, one on each line", 6)
        self.problem = label(role="error", wrap=True)
        self.preview = QPushButton("Preview")
        self.preview.setToolTip(tip("Take the lesson from this page on, as a student would"))
        self.save = QPushButton("Save")
        self.save.setProperty("role", "primary")
        self.save_as = Button("Save as…")
        self.close_editor = Button("Close")
        self._lay_out()
        self.title.textEdited.connect(self._on_lesson_edited)
        self.summary.textEdited.connect(self._on_lesson_edited)
        self.recap.edited.connect(self._on_lesson_edited)
        self.form.edited.connect(self._on_page_edited)
        self.pages.currentRowChanged.connect(self._on_row_changed)
        theme.changed.connect(self._restyle)
        self._restyle()

    @property
    def page_index(self) -> int | None:
        """The index of the page in the form, or None if the recap is there."""
        index = self.pages.currentRow()
        return index if 0 <= index < len(self.lesson.pages) else None

    @property
    def page(self) -> Page | None:
        """The page in the form, or None if the recap is there."""
        return None if self.page_index is None else self.lesson.pages[self.page_index]

    def show_lesson(self, lesson: Lesson, page_index: int) -> None:
        """Start to edit a lesson."""
        self.lesson = lesson
        self.title.setText(lesson.title)
        self.summary.setText(lesson.summary)
        self.recap.set_text("\n".join(lesson.recap))
        self.problem.hide()
        self._list_pages(page_index)

    def insert_page(self, page: Page) -> None:
        """Add a page after the one in the form, and go to it."""
        pages = list(self.lesson.pages)
        index = len(pages) if self.page_index is None else self.page_index + 1
        pages.insert(index, page)
        self._set_pages(pages, index)

    def replace_page(self, page: Page) -> None:
        """Put another page in the place of the one in the form."""
        assert self.page_index is not None
        pages = list(self.lesson.pages)
        pages[self.page_index] = page
        scrolled_to = self._scroller.verticalScrollBar().value()
        self._set_pages(pages, self.page_index)
        self._scroller.verticalScrollBar().setValue(scrolled_to)

    def show_problem(self, text: str) -> None:
        """Show a message until the next edit."""
        self.problem.setText(text)
        self.problem.show()

    def show_gap(self, gap: LessonGap) -> None:
        """Say what the lesson lacks, and go to the field for it."""
        self.show_problem(gap.message)
        if gap.page_index is None:
            self.title.setFocus()
            return
        self.pages.setCurrentRow(gap.page_index)
        form = self.form
        fields = {
            "title": form.title,
            "text": form.text,
            "choices": form.choices[1],
            "explanation": form.explanation,
            "goal": form.goal.is_set,
        }
        field = fields[gap.field]
        field.setFocus()
        # The form has to be laid out anew before it can be scrolled.
        QTimer.singleShot(0, self, lambda: self._scroller.ensureWidgetVisible(field))

    def event(self, event: QEvent) -> bool:
        """Let the key for Save save the lesson, and not the experiment, while typing here."""
        if isinstance(event, QKeyEvent) and event.matches(QKeySequence.StandardKey.Save):
            if event.type() == QEvent.Type.KeyPress:
                self.save.click()
            event.accept()
            return True
        return super().event(event)

    def _lay_out(self) -> None:
        self._recap_form = QWidget()
        recap_parts = (label("Summary", "title"), self.summary, label("Recap", "title"), self.recap)
        self._recap_form.setLayout(column(*recap_parts, None, margins=(12, 6, 12, 8)))
        forms = QWidget()
        forms.setLayout(column(self.form, self._recap_form))
        self._scroller = QScrollArea(widgetResizable=True)
        self._scroller.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._scroller.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._scroller.setWidget(forms)
        page_buttons = row(self.add, None, self.up, self.down, self.delete, spacing=2)
        top = Pane("bar")
        top.setLayout(
            column(self.title, self.pages, page_buttons, spacing=4, margins=(12, 8, 12, 6))
        )
        buttons = row(self.close_editor, self.save_as, None, self.preview, self.save, spacing=4)
        bottom = column(self.problem, buttons, margins=(12, 6, 12, 8))
        layout = column(top, self._scroller, bottom, spacing=0, margins=(1, 1, 1, 1))
        layout.setStretchFactor(self._scroller, 1)
        self.setLayout(layout)

    def _restyle(self) -> None:
        self.setMinimumWidth(theme.px(_WIDTH))
        self.pages.setFixedHeight(round(_LISTED_PAGES * painting.line_height(1.0)) + 4)

    def _list_pages(self, current: int) -> None:
        with QSignalBlocker(self.pages):
            self.pages.clear()
            self.pages.addItems([_entry(*each) for each in enumerate(self.lesson.pages)])
            self.pages.addItem("Summary and recap")
            self.pages.setCurrentRow(current)
        self.pages.scrollToItem(self.pages.currentItem())
        self._fill_form()

    def _fill_form(self) -> None:
        index, page = self.page_index, self.page
        if page is not None:
            self.form.show_page(page)
        self.form.setVisible(page is not None)
        self._recap_form.setVisible(page is None)
        self._scroller.verticalScrollBar().setValue(0)
        self.up.setEnabled(index is not None and index > 0)
        self.down.setEnabled(index is not None and index + 1 < len(self.lesson.pages))
        self.delete.setEnabled(index is not None)
        self.preview.setEnabled(bool(self.lesson.pages))

    def _set_pages(self, pages: list[Page], current: int) -> None:
        self.lesson = replace(self.lesson, pages=tuple(pages))
        self._list_pages(current)
        self._announce_edit()

    def _move_page(self, offset: int) -> None:
        assert self.page_index is not None
        pages = list(self.lesson.pages)
        pages.insert(self.page_index + offset, pages.pop(self.page_index))
        self._set_pages(pages, self.page_index + offset)

    def _delete_page(self) -> None:
        index, pages = self.page_index, list(self.lesson.pages)
        assert index is not None
        page = pages.pop(index)
        title = f", “{page.title}”" if page.title else ""
        question = f"Delete page {index + 1}{title}?"
        if not page.words.strip() or ask(self, question, "This cannot be undone.", "Delete"):
            self._set_pages(pages, max(min(index, len(pages) - 1), 0))
            self.page_chosen.emit()

    def _on_row_changed(self) -> None:
        self._fill_form()
        self.page_chosen.emit()

    def _on_lesson_edited(self) -> None:
        points = (line.strip() for line in self.recap.text().splitlines())
        self.lesson = replace(
            self.lesson,
            title=self.title.text().strip(),
            summary=self.summary.text().strip(),
            recap=tuple(filter(None, points)),
        )
        self._announce_edit()

    def _on_page_edited(self) -> None:
        index, pages = self.page_index, list(self.lesson.pages)
        if index is not None:
            pages[index] = self.form.page()
            self.lesson = replace(self.lesson, pages=tuple(pages))
            self.pages.item(index).setText(_entry(index, pages[index]))
            self._announce_edit()

    def _announce_edit(self) -> None:
        self.problem.hide()
        self.edited.emit()


def _entry(index: int, page: Page) -> str:
    return f"{index + 1}. {page.title or 'No title yet'}"
