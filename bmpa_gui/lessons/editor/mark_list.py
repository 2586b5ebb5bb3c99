"""The editor's list of a page's marks."""

from dataclasses import replace
from functools import partial
from typing import get_args

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QInputDialog, QLineEdit, QMenu, QPushButton, QWidget

from bmpa.lessons.lesson import LANE_HEADER, STEP_STAGES, Mark, MarkTime, Page
from bmpa.lessons.sandbox_pages import SANDBOX_CHARTS
from bmpa.run.fields import LARGEST_STEP
from bmpa_gui.charts.chart_registry import chart_specs
from bmpa_gui.state.app_state import AppState
from bmpa_gui.state.lane_titles import lane_titles
from bmpa_gui.widgets.basic import Button, column, label, literal, row
from bmpa_gui.widgets.control import DropDown

_TIME_TITLES = {"always": "Always", "text": "With the text", "explanation": "With the explanation"}
_LONGEST_LABEL = 40  # characters
_LARGEST_TYPED_NUMBER = min(LARGEST_STEP, 2**31 - 1)  # Qt's spin boxes hold 32 bits.


class MarkRow(QWidget):
    """A mark's subject, with fields for its label, its lane and when it is shown."""

    edited = Signal()
    remove_requested = Signal()

    def __init__(self, mark: Mark, lane_count: int) -> None:
        super().__init__()
        self._mark = mark
        self.words = QLineEdit(mark.label, placeholderText="Label", maxLength=_LONGEST_LABEL)
        self.words.setAccessibleName("The mark's label")
        self.words.textEdited.connect(self.edited)
        self.lane = DropDown("The lane in which it is marked")
        self.lane.addItem("All lanes", None)
        for lane in range(lane_count):
            self.lane.addItem(f"Lane {lane + 1}", lane)
        self.lane.setCurrentIndex(0 if mark.lane is None else mark.lane + 1)
        self.when = DropDown("When the mark is shown")
        for time in get_args(MarkTime):
            self.when.addItem(_TIME_TITLES[time], time)
        self.when.setCurrentIndex(self.when.findData(mark.when))
        for box in (self.lane, self.when):
            box.setSizeAdjustPolicy(box.SizeAdjustPolicy.AdjustToContents)
            box.setMinimumContentsLength(0)  # It then never shrinks below its longest choice.
            box.activated.connect(self.edited)
        self.remove = Button("Remove this mark", self.remove_requested.emit, "close", "tight")
        top = row(label(_subject(mark)), None, self.lane, self.remove)
        self.setLayout(column(top, row(self.words, self.when), spacing=2))
        self.lane.setVisible(lane_count > 1 and _is_in_every_lane(mark))

    def mark(self) -> Mark:
        """Return the mark as it has been edited."""
        label_text, when = self.words.text().strip(), self.when.currentData()
        return replace(self._mark, label=label_text, lane=self.lane.currentData(), when=when)


class MarkList(QWidget):
    """A row for each mark, and a menu of all that the page could mark."""

    edited = Signal()

    def __init__(self, state: AppState) -> None:
        super().__init__()
        self._selection = state.selection
        self._page: Page | None = None
        self.rows: list[MarkRow] = []
        self.add_button = QPushButton("Mark…  ▾")
        self.add_button.setMenu(QMenu(self.add_button))
        self.add_button.menu().aboutToShow.connect(self._fill_menu)
        self._rows_layout = column(spacing=8)
        self.setLayout(column(self._rows_layout, row(self.add_button, None)))

    def show_page(self, page: Page) -> None:
        """List a page's marks."""
        self._page = page
        for mark_row in list(self.rows):
            self._remove_row(mark_row)
        for mark in page.marks:
            self._add_row(mark)

    def marks(self) -> tuple[Mark, ...]:
        """Return the marks as they have been edited."""
        return tuple(mark_row.mark() for mark_row in self.rows)

    def _add_row(self, mark: Mark) -> MarkRow:
        assert self._page is not None
        mark_row = MarkRow(mark, len(self._page.experiment.lanes))
        mark_row.edited.connect(self.edited)
        mark_row.remove_requested.connect(partial(self._remove_mark, mark_row))
        self.rows.append(mark_row)
        self._rows_layout.addWidget(mark_row)
        return mark_row

    def _remove_row(self, mark_row: MarkRow) -> None:
        self.rows.remove(mark_row)
        mark_row.hide()
        mark_row.deleteLater()

    def _add_mark(self, mark: Mark, *_checked: object) -> None:
        if mark.example is not None and mark.example == self._selection.followed:
            self._selection.follow(None)  # It was clicked only to be marked.
        self._add_row(mark).words.setFocus()
        self.edited.emit()

    def _remove_mark(self, mark_row: MarkRow) -> None:
        self._remove_row(mark_row)
        self.edited.emit()

    def _fill_menu(self) -> None:
        page, menu = self._page, self.add_button.menu()
        assert page is not None
        menu.clear()
        if page.tab == "Step":
            for stage in range(STEP_STAGES):
                self._offer(Mark(stage=stage))
        elif page.tab == "Race":
            if "model" in page.view.rows:
                self._offer_examples(page)
            for lane, title in enumerate(lane_titles(page.experiment)):
                self._offer(Mark(lane=lane), f"Lane {lane + 1}: {title}")
            menu.addSeparator()
            self._offer(Mark(chart=LANE_HEADER))
            for spec in chart_specs():
                if spec.name in page.view.rows:
                    self._offer(Mark(chart=spec.name))
        elif page.tab == "Sandbox":
            for chart in SANDBOX_CHARTS:
                self._offer(Mark(chart=chart))
        else:
            menu.addAction("Nothing on this tab can be marked").setEnabled(False)

    def _offer_examples(self, page: Page) -> None:
        menu, clicked = self.add_button.menu(), self._selection.followed
        self._offer(Mark(example="next", when="text" if page.runs else "always"))
        if clicked is None:
            menu.addAction("A stored example: click it on a map first").setEnabled(False)
        else:
            self._offer(Mark(example=clicked), f"Example {clicked + 1:,}, which you clicked")
        menu.addAction("An example by its number…").triggered.connect(self._ask_for_example)
        menu.addSeparator()

    def _offer(self, mark: Mark, text: str = "") -> None:
        action = self.add_button.menu().addAction(literal(text or _subject(mark)))
        action.triggered.connect(partial(self._add_mark, mark))

    def _ask_for_example(self) -> None:
        assert self._page is not None
        suggestion = min(max(self._page.start, 1), _LARGEST_TYPED_NUMBER)
        number, is_given = QInputDialog.getInt(
            self,
            "Mark an example",
            "Its place in the stream:",
            suggestion,
            1,
            _LARGEST_TYPED_NUMBER,
        )
        if is_given:
            self._add_mark(Mark(example=number - 1))


def _subject(mark: Mark) -> str:
    """Return what a mark points at, in words."""
    if mark.example == "next":
        return "The next example"
    if mark.example is not None:
        return f"Example {mark.example + 1:,}"
    if mark.stage is not None:
        return f"Stage {mark.stage + 1}"
    if mark.chart == LANE_HEADER:
        return "A lane's name and figures"
    if mark.chart in SANDBOX_CHARTS:
        return f"Chart: {SANDBOX_CHARTS[mark.chart]}"
    if mark.chart is not None:
        return next(f"Chart: {spec.title}" for spec in chart_specs() if spec.name == mark.chart)
    return f"Lane {(mark.lane or 0) + 1}"


def _is_in_every_lane(mark: Mark) -> bool:
    """Return whether each lane has the mark's subject, so that one of them can be chosen."""
    per_lane = [LANE_HEADER, *(spec.name for spec in chart_specs() if spec.per_lane)]
    return mark.example is not None or mark.chart in per_lane
