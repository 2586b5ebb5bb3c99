"""The form in which a teacher writes one page."""

from dataclasses import replace
from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtWidgets import (
    QButtonGroup,
    QCheckBox,
    QGridLayout,
    QLineEdit,
    QPushButton,
    QRadioButton,
    QWidget,
)

from bmpa.lessons.lesson import CONTROLS, MOST_CHOICES, Page
from bmpa_gui.lessons.editor.goal_fields import GoalFields
from bmpa_gui.lessons.editor.mark_list import MarkList
from bmpa_gui.lessons.editor.markup_edit import MarkupEdit
from bmpa_gui.lessons.editor.run_fields import RunFields
from bmpa_gui.state.app_state import AppState
from bmpa_gui.state.lane_titles import changed_settings, lane_titles
from bmpa_gui.widgets.basic import Part, column, label, row, tip

_CONTROL_TITLES = {"gamma": "γ", "scale": "Scaling", "noise": "Noise"}
_CONTROL_COLUMNS = 3


class PageForm(QWidget):
    """Fields for all of a page but its experiment and view, which come from the window."""

    edited = Signal()

    def __init__(self, state: AppState) -> None:
        super().__init__()
        self._page: Page | None = None
        self.title = QLineEdit(placeholderText="Title of the page")
        self.title.setAccessibleName("Title of the page")
        self.text = MarkupEdit("Text", "What to look at, or what to predict", 4)
        self.choices = [QLineEdit(placeholderText=f"Choice {n + 1}") for n in range(MOST_CHOICES)]
        self.right = QButtonGroup(self)
        for index, choice in enumerate(self.choices):
            choice.setAccessibleName(choice.placeholderText())
            button = QRadioButton()
            button.setAccessibleName(f"Choice {index + 1} is right")
            self.right.addButton(button, index)
        self.explanation = MarkupEdit("Explanation", "It replaces the text after the run", 3)
        self.question = MarkupEdit("Question", "A question to answer in writing", 2)
        self.run = RunFields(state.playback)
        self.marks = MarkList(state)
        self.goal = GoalFields()
        self.controls = {
            name: QCheckBox(_CONTROL_TITLES.get(name, name.capitalize())) for name in CONTROLS
        }
        self.setup = label(role="help", wrap=True)
        self.show_view = QPushButton("Show it")
        self.show_view.setToolTip(tip("Set the window up as this page has it"))
        self.take_view = QPushButton("Replace it by this view")
        self.take_view.setToolTip(tip("Keep the page's words, and give it the window's set-up"))
        self.take_result = QPushButton("Use this view as the result")
        self.take_result.setToolTip(tip("Reveal then changes the page to what is on screen now"))
        self.drop_result = QPushButton("Remove")
        self.drop_result.setToolTip(tip("Let Reveal change nothing"))
        self.change = label(role="help", wrap=True)
        self._lay_out()
        for field in (self.title, *self.choices):
            field.textEdited.connect(self.edited)
        for part in (self.text, self.explanation, self.question, self.run, self.marks, self.goal):
            part.edited.connect(self.edited)
        for box in self.controls.values():
            box.clicked.connect(self.edited)
        self.right.idClicked.connect(self.edited)
        self.goal.is_set.clicked.connect(self._offer_a_control)

    def show_page(self, page: Page) -> None:
        """Fill the form in."""
        self._page = page
        self.title.setText(page.title)
        self.text.set_text(page.text)
        self.explanation.set_text(page.explanation)
        self.question.set_text(page.question)
        self.right.setExclusive(False)  # Otherwise the last tick could not be taken away.
        for index, choice in enumerate(self.choices):
            choice.setText(page.choices[index] if index < len(page.choices) else "")
            self.right.button(index).setChecked(index == page.answer)
        self.right.setExclusive(True)
        self.run.show_page(page)
        self.marks.show_page(page)
        for name, box in self.controls.items():
            box.setChecked(name in page.view.controls)
        self.setup.setText(_describe_setup(page))
        self.goal.show_page(page)
        self.change.setText(_describe_change(page))
        self.drop_result.setVisible(page.reveals_a_change)
        self._change_section.setVisible(page.study is None)
        self._goal_section.setVisible(page.tab == "Race")
        for part in (self.run, self._controls_section):
            part.setVisible(page.tab in ("Race", "Step"))

    def page(self) -> Page:
        """Return the page as it has been edited. Choices that are left blank do not count."""
        assert self._page is not None
        typed = {index: field.text().strip() for index, field in enumerate(self.choices)}
        filled = [index for index, text in typed.items() if text]
        right = self.right.checkedId()
        controls = frozenset(name for name, box in self.controls.items() if box.isChecked())
        return replace(
            self.run.applied_to(self._page),
            title=self.title.text().strip(),
            text=self.text.text(),
            choices=tuple(typed[index] for index in filled),
            answer=filled.index(right) if right in filled else None,
            explanation=self.explanation.text(),
            question=self.question.text(),
            marks=self.marks.marks(),
            goal=self.goal.goal(),
            view=replace(self._page.view, controls=controls),
        )

    def _offer_a_control(self, has_goal: bool) -> None:
        """Give the student the budget if there is nothing else to reach a goal with."""
        if has_goal and not any(box.isChecked() for box in self.controls.values()):
            self.controls["budget"].click()

    def _lay_out(self) -> None:
        choices = [row(self.right.button(n), field) for n, field in enumerate(self.choices)]
        grid = QGridLayout()
        for index, box in enumerate(self.controls.values()):
            grid.addWidget(box, *divmod(index, _CONTROL_COLUMNS))
        self._controls_section = _section("Controls that the student gets", grid)
        markup_help = label("**bold**, *italics*, $k(x, x_i)$ for a formula", "help", wrap=True)
        choices_help = label("Give two to four, and tick the right one.", "help", wrap=True)
        view_buttons = row(self.show_view, self.take_view, None)
        result_buttons = row(self.take_result, self.drop_result, None)
        self._change_section = _section("Change on Reveal (optional)", self.change, result_buttons)
        self._goal_section = _section("Goal (optional)", self.goal)
        sections = (
            _section("Text", self.title, self.text, markup_help),
            _section("Set-up", self.setup, view_buttons, self.run),
            _section("Marks", self.marks),
            _section("Prediction (optional)", choices_help, *choices),
            self._change_section,
            _section("Explanation", self.explanation),
            _section("Written answer (optional)", self.question),
            self._controls_section,
            self._goal_section,
        )
        self.setLayout(column(*sections, None, spacing=12, margins=(12, 6, 12, 8)))


def _section(title: str, *parts: Part) -> QWidget:
    section = QWidget()
    section.setLayout(column(label(title, "title"), *parts, spacing=3))
    return section


def _describe_setup(page: Page) -> str:
    if page.study:
        names = ", ".join(Path(base.data.name).name for base in page.study.bases)
        return f"A study on {names}. It runs when the student presses Run."
    if page.sandbox:
        return "The sandbox"
    lanes = ", ".join(lane_titles(page.experiment))
    return f"The {page.tab} tab, on {Path(page.experiment.data.name).name}: {lanes}"


def _describe_change(page: Page) -> str:
    if not page.reveals_a_change:
        return "Change a setting in the window, and then press this."
    old, new = page.experiment, page.at_end.experiment
    pairs = zip(new.lanes, old.lanes, strict=False)
    settings = [changed_settings(new, new_lane, old, old_lane) for new_lane, old_lane in pairs]
    named = "; ".join(dict.fromkeys(filter(None, settings)))
    return f"The page changes to {named or 'another set-up'}."
