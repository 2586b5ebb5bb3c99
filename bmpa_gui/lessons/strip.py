"""The strip above the charts, with a page's text, choices and buttons."""

from collections.abc import Mapping
from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QMenu, QPlainTextEdit, QPushButton, QScrollArea, QWidget

from bmpa.lessons.answers import GoalTry
from bmpa.lessons.lesson import MOST_CHOICES, Lesson, Page
from bmpa.lessons.markup import as_markup, plain_text
from bmpa_gui.lessons.answer_button import AnswerButton
from bmpa_gui.lessons.controller import LessonController
from bmpa_gui.lessons.goals import goal_status, goal_words
from bmpa_gui.lessons.rich_text import RichLabel
from bmpa_gui.widgets import painting
from bmpa_gui.widgets.basic import Button, Caption, Pane, column, label, literal, row, tip
from bmpa_gui.widgets.theme import theme

_TEXT_SIZE = 1.15
_LONGEST_LINE = 920  # pixels; a longer line is hard to read
_MOST_OF_WINDOW = 0.36  # longer text scrolls
_WRITING_SHARE = 0.33  # of the window's width, for a written answer
_WRITING_LINES = 3
_SUMMING_UP_WIDTH = 190  # pixels, beside the recap
# Margins and gaps, in pixels.
_SIDE = 14
_ABOVE = 5
_BELOW = 7
_GAP = 20
_SPACING = 3
_LONGEST_TRIES = [GoalTry("", "00.00 %", reached, 1000) for reached in (False, True)]


class LessonStrip(Pane):
    """A strip as tall as the lesson's fullest page, so that the charts never jump.

    Beside the text it shows the page's choices. A box for a written answer joins them once
    the outcome is known, and beside the recap there is the button that saves a report.
    """

    report_requested = Signal()

    def __init__(self, controller: LessonController, sidebar: QWidget) -> None:
        super().__init__("notice")
        self._controller = controller
        self._sidebar = sidebar
        self._fitted_lesson: Lesson | None = None
        self.heading = Caption()
        self.verdict = label(role="title")
        self.words = RichLabel(_TEXT_SIZE)
        self.choices = [AnswerButton(index + 1) for index in range(MOST_CHOICES)]
        for index, choice in enumerate(self.choices):
            choice.clicked.connect(partial(self._choose, index))
        self.writing = QPlainTextEdit(tabChangesFocus=True)
        self.writing.setPlaceholderText("Your answer. It is kept for your report.")
        self.writing.textChanged.connect(self._on_written)
        self.tally = label(wrap=True)
        self.report = QPushButton("Save a report…")
        self.report.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.report.clicked.connect(self.report_requested)
        self._make_buttons()
        self._lay_out()
        self.setAccessibleName("Lesson")
        theme.changed.connect(self.fit)
        self.hide()

    def refresh(self, forward_text: str, can_go_back: bool) -> None:
        """Show the controller's page. There must be a lesson."""
        controller = self._controller
        lesson, page = controller.lesson, controller.page
        assert lesson is not None
        at_recap = controller.at_recap
        is_writing = bool(page.question) and not controller.has_hidden_outcome and not at_recap
        self._update_heading(lesson)
        if at_recap:
            self.words.show_markup(lesson.closing_points, controller.svgs, bullets=True)
            self.tally.setText(self._tally_text(lesson))
        else:
            status = goal_status(controller.current_try, controller.answer.tries, page)
            self.words.show_markup(_paragraphs(page, controller.revealed, status), controller.svgs)
        self.verdict.setText(self._verdict_text(page))
        self._show_choices(page)
        self._show_writing(page, is_writing)
        self._choice_box.setVisible(bool(page.choices) and not at_recap)
        self._summing_up.setVisible(at_recap)
        self.leave.setText("Back to the editor" if controller.is_preview else "Leave")
        self.reset.setEnabled(not at_recap)
        self.back.setEnabled(can_go_back)
        self.forward.setText(forward_text)
        if lesson is not self._fitted_lesson:
            self._fitted_lesson = lesson
            self.fit()

    def fit(self) -> None:
        """Size the strip and its parts for the lesson, the window and the theme."""
        lesson, svgs = self._controller.lesson, self._controller.svgs
        if lesson is None:
            return
        window = self.window()
        self._update_heading(lesson)
        self._scroller.setMaximumWidth(theme.px(_LONGEST_LINE))
        self.forward.setFixedWidth(round(painting.text_width("Next lesson", 1.0, True)) + 32)
        self.heading.updateGeometry()
        sizes = [
            AnswerButton.size_for(text, svgs) for page in lesson.pages for text in page.choices
        ]
        widest = max((size.width() for size in sizes), default=0)
        self._choice_height = max((size.height() for size in sizes), default=0)
        for choice in self.choices:
            choice.setFixedHeight(self._choice_height)
        self._choice_box.setFixedWidth(min(widest, window.width() // 3))
        # Where a page has both, the choices and the box for writing share that part of the window.
        has_both = any(page.choices and page.question for page in lesson.pages)
        share = _WRITING_SHARE * (0.75 if has_both else 1)
        self.writing.setFixedWidth(round(window.width() * share))
        self._summing_up.setFixedWidth(theme.px(_SUMMING_UP_WIDTH))
        body = max(self._height_of(page, svgs) for page in lesson.pages)
        body = max(body, self._height_of_recap(lesson, svgs))
        top = max(self.forward.sizeHint().height(), self.back.sizeHint().height())
        most = round(window.height() * _MOST_OF_WINDOW)
        self.setFixedHeight(min(_ABOVE + top + _SPACING + body + _BELOW + 1, most))

    def resizeEvent(self, event: QResizeEvent) -> None:
        if event.size().width() != event.oldSize().width():
            self.fit()

    def _make_buttons(self) -> None:
        controller = self._controller
        self.pages = Button("Pages ▾")
        self.pages.setMenu(QMenu(self.pages))
        self.pages.setPopupMode(Button.ToolButtonPopupMode.InstantPopup)
        self.pages.menu().aboutToShow.connect(self._list_pages)
        self.leave = Button("Leave", controller.leave)
        self.reset = Button("Reset", controller.reset_page)
        self.back = Button("Back", controller.go_back)
        self.forward = QPushButton()
        self.forward.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.forward.setProperty("role", "primary")
        self.forward.clicked.connect(lambda: controller.go_forward())
        for button, hint in (
            (self.pages, "Go to any page of the lesson"),
            (self.leave, "End the lesson, and bring back all charts and controls (Ctrl+L)"),
            (self.reset, "Set this page up afresh. Your answers stay. (Backspace)"),
            (self.back, "Page Up"),
            (self.forward, "Page Down"),
            (self.report, "One HTML file with your predictions, answers and pictures"),
        ):
            button.setToolTip(tip(hint))

    def _lay_out(self) -> None:
        self._scroller = QScrollArea(widgetResizable=True)
        self._scroller.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._scroller.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._scroller.setWidget(self.words)
        self._scroller.viewport().setAutoFillBackground(False)
        self.words.setAutoFillBackground(False)
        self._choice_height = 0
        self._choice_box = QWidget()
        self._choice_box.setLayout(column(*self.choices, None, spacing=_SPACING))
        self._summing_up = QWidget()
        self._summing_up.setLayout(column(self.tally, self.report, None, spacing=_SPACING))
        buttons = (self.pages, self.leave, self.reset, self.back, self.forward)
        top = row(self.heading, self.verdict, *buttons, spacing=4)
        beside = (self._choice_box, self.writing, self._summing_up)
        body = row(self._scroller, *beside, None, spacing=_GAP)
        body.setStretch(0, 1000)
        self.setLayout(column(top, body, spacing=_SPACING, margins=(_SIDE, _ABOVE, _SIDE, _BELOW)))

    def _update_heading(self, lesson: Lesson) -> None:
        controller = self._controller
        about = f"Preview of {lesson.title}" if controller.is_preview else lesson.title
        if controller.at_recap:
            self.heading.set("Recap", about)
            return
        place = f"{controller.page_index + 1} of {len(lesson.pages)}"
        self.heading.set(controller.page.title, f"{place} · {about}")

    def _show_choices(self, page: Page) -> None:
        controller = self._controller
        picked = controller.prediction(controller.page_index)
        for place, choice in enumerate(self.choices):
            choice.setVisible(place < len(page.choices))
            if place < len(page.choices):
                right = (place == page.answer) if controller.revealed else None
                choice.show_answer(page.choices[place], controller.svgs, place == picked, right)
                choice.setEnabled(controller.may_predict)

    def _verdict_text(self, page: Page) -> str:
        controller = self._controller
        picked = controller.prediction(controller.page_index)
        if not page.choices or controller.at_recap or not controller.answer.is_locked:
            return ""
        if picked is None:
            return "You made no prediction."
        if not controller.revealed:
            return "Your prediction is locked."
        return f"Your prediction was {'right' if picked == page.answer else 'wrong'}."

    def _show_writing(self, page: Page, is_shown: bool) -> None:
        written = self._controller.answers.of_page(self._controller.page_index).written
        if written != self.writing.toPlainText():
            self.writing.setPlainText(written)
        if not is_shown:
            self.writing.clearFocus()  # Qt would otherwise hand the focus on to some button.
        self.writing.setAccessibleName(f"Your answer to: {plain_text(page.question)}")
        self.writing.setVisible(is_shown)

    def _tally_text(self, lesson: Lesson) -> str:
        controller = self._controller
        pages = list(enumerate(lesson.pages))
        seen = [index for index, _ in pages if controller.answers.of_page(index).is_revealed]
        made = [index for index in seen if controller.prediction(index) is not None]
        right = sum(controller.prediction(index) == lesson.pages[index].answer for index in made)
        lines = [f"Predictions right: {right} of {len(made)}"] if made else []
        if asked := [index for index, page in pages if page.question]:
            written = sum(bool(controller.answers.of_page(i).written.strip()) for i in asked)
            lines.append(f"Answers written: {written} of {len(asked)}")
        return "\n".join(lines)

    def _list_pages(self) -> None:
        controller, menu = self._controller, self.pages.menu()
        assert controller.lesson is not None
        menu.clear()
        for index, page in enumerate(controller.lesson.pages):
            action = menu.addAction(literal(f"{index + 1}. {page.title}"))
            action.triggered.connect(lambda _=False, index=index: controller.turn_to(index))
        menu.addAction("Recap").triggered.connect(lambda: controller.go_to_recap())
        current = menu.actions()[-1 if controller.at_recap else controller.page_index]
        current.setCheckable(True)
        current.setChecked(True)

    def _height_of(self, page: Page, svgs: Mapping[str, str]) -> int:
        """Return the height that a page needs, both before its outcome is revealed and after."""
        heights = [len(page.choices) * (self._choice_height + _SPACING) - _SPACING]
        for revealed in (False, True) if page.has_outcome else (True,):
            beside = [self._choice_box] if page.choices else []
            if page.question and revealed:
                beside.append(self.writing)
                heights.append(round((_WRITING_LINES + 0.8) * painting.line_height(1.0)))
            status = goal_status(_LONGEST_TRIES[0], _LONGEST_TRIES, page)
            text = self.words.laid_out(_paragraphs(page, revealed, status), svgs)
            heights.append(
                text.size(self._text_width(beside, bool(page.view.controls))).height() + 2
            )
        return max(heights)

    def _height_of_recap(self, lesson: Lesson, svgs: Mapping[str, str]) -> int:
        text = self.words.laid_out(lesson.closing_points, svgs, bullets=True)
        words = text.size(self._text_width([self._summing_up], has_sidebar=False)).height() + 2
        tally = round(2 * painting.line_height(1.0))
        return max(words, tally + _SPACING + self.report.sizeHint().height())

    def _text_width(self, beside: list[QWidget], has_sidebar: bool) -> int:
        room = self.window().width() - 2 * _SIDE - sum(each.width() + _GAP for each in beside)
        if has_sidebar:
            room -= self._sidebar.maximumWidth()
        return max(min(room, theme.px(_LONGEST_LINE)) - 4, 1)

    def _choose(self, index: int) -> None:
        self._controller.predict(index)

    def _on_written(self) -> None:
        if self._controller.lesson is not None:
            self._controller.write_answer(self.writing.toPlainText())


def _paragraphs(page: Page, revealed: bool, status: str) -> list[str]:
    """Return a page's words. Its question comes last, once there is no outcome left to reveal."""
    paragraphs = [page.explanation if revealed and page.explanation else page.text]
    if page.goal:
        words = as_markup(goal_words(page.at_end if revealed else page))
        paragraphs.append(f"**Goal:** {words} **{status}**")
    if page.question and (revealed or not page.has_outcome):
        paragraphs.append(f"**Write:** {page.question}")
    return paragraphs
