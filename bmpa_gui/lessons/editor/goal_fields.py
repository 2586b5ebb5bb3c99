"""The fields that set a page's goal."""

from PySide6.QtCore import QSignalBlocker, Signal
from PySide6.QtWidgets import QCheckBox, QWidget

from bmpa.lessons.lesson import Goal, Page
from bmpa_gui.lessons.editor.run_fields import NumberBox
from bmpa_gui.lessons.goals import measure_words
from bmpa_gui.state.lane_titles import lane_titles
from bmpa_gui.widgets.basic import column, row
from bmpa_gui.widgets.control import DropDown

_FIRST_GOAL = Goal(0.1)


class GoalFields(QWidget):
    """Fields for a goal's target and lane. Its measure is that of the page's top chart."""

    edited = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.is_set = QCheckBox()
        self.target = NumberBox("The goal's target", 0.01, 99.99, decimals=2)
        self.target.setSuffix(" %")
        self.lane = DropDown("The lane that is to reach the goal")
        self.smallest_budget = QCheckBox("With the smallest budget")
        parts = (row(self.is_set, self.target), self.lane, self.smallest_budget)
        self.setLayout(column(*parts, spacing=3))
        for signal in (self.is_set.clicked, self.smallest_budget.clicked, self.lane.activated):
            signal.connect(self._on_edited)
        self.target.valueChanged.connect(self._on_edited)

    def show_page(self, page: Page) -> None:
        """Fill the fields in."""
        goal = page.goal or _FIRST_GOAL
        with QSignalBlocker(self):
            self.is_set.setText(measure_words(page.view.metric).capitalize())
            self.is_set.setChecked(page.goal is not None)
            self.target.setValue(100 * goal.target)
            self.lane.clear()
            self.lane.addItems(lane_titles(page.experiment))
            self.lane.setCurrentIndex(min(goal.lane, self.lane.count() - 1))
            self.smallest_budget.setChecked(goal.smallest_budget)
            self._on_edited()

    def goal(self) -> Goal | None:
        """Return the goal in the fields, if one is set."""
        if not self.is_set.isChecked():
            return None
        target = round(self.target.value() / 100, 4)
        return Goal(target, self.lane.currentIndex(), self.smallest_budget.isChecked())

    def _on_edited(self) -> None:
        self.target.setEnabled(self.is_set.isChecked())
        for field in (self.lane, self.smallest_budget):
            field.setVisible(self.is_set.isChecked())
        self.edited.emit()
