"""The fields that say where a page starts, and how far and fast it runs."""

from dataclasses import replace

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtGui import QWheelEvent
from PySide6.QtWidgets import QCheckBox, QDoubleSpinBox, QGridLayout, QWidget

from bmpa.lessons.lesson import FASTEST_SPEED, Page
from bmpa.run.fields import LARGEST_STEP
from bmpa_gui.state.playback import Playback
from bmpa_gui.widgets.basic import label


class NumberBox(QDoubleSpinBox):
    """A spin box that holds more than 32 bits, and leaves the wheel to the form around it."""

    def __init__(self, name: str, least: float, most: float, decimals: int = 0) -> None:
        super().__init__(decimals=decimals, minimum=least, maximum=most)
        self.setKeyboardTracking(False)
        self.setAccessibleName(name)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setMinimumWidth(60)

    def textFromValue(self, value: float) -> str:
        return "the end" if value == LARGEST_STEP else super().textFromValue(value)

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()


class RunFields(QWidget):
    """Fields for a page's start, stop and speed."""

    edited = Signal()

    def __init__(self, playback: Playback) -> None:
        super().__init__()
        self._playback = playback
        self.start = NumberBox("The step at which the page starts", 0, LARGEST_STEP)
        self.runs = QCheckBox("Runs to step")
        self.stop = NumberBox("The step at which the run stops", 0, LARGEST_STEP)
        self.stop.setSpecialValueText("the end")
        self.speed = NumberBox("Examples a second", 1, FASTEST_SPEED)
        self._speed_title = label("Examples a second")
        grid = QGridLayout(self)
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setVerticalSpacing(3)
        grid.setColumnStretch(1, 1)
        titles = (label("Starts at step"), self.runs, self._speed_title)
        for line, box in enumerate((self.start, self.stop, self.speed)):
            grid.addWidget(titles[line], line, 0)
            grid.addWidget(box, line, 1)
            box.valueChanged.connect(self._on_edited)
        self.runs.clicked.connect(self._on_runs_clicked)

    def show_page(self, page: Page) -> None:
        """Fill the fields in."""
        with QSignalBlocker(self):
            self.runs.setChecked(page.runs)
            self.start.setValue(page.start)
            self.stop.setValue(page.stop if page.runs and page.stop < LARGEST_STEP else 0)
            self.speed.setValue(page.speed)
            self._on_edited()

    def applied_to(self, page: Page) -> Page:
        """Return the page with the steps and the speed in the fields."""
        start = stop = round(self.start.value())
        if self.runs.isChecked():
            stop = round(self.stop.value()) or LARGEST_STEP
        return replace(page, start=start, stop=stop, speed=self.speed.value())

    def _on_runs_clicked(self, runs: bool) -> None:
        frame = self._playback.frame
        if runs and frame and self.start.value() >= len(frame.stream):
            self.start.setValue(0)  # The view was added at the end, where nothing is left to run.
        self._on_edited()

    def _on_edited(self) -> None:
        if 0 < self.stop.value() <= self.start.value():
            self.stop.setValue(self.start.value() + 1)
        for widget in (self.stop, self.speed, self._speed_title):
            widget.setEnabled(self.runs.isChecked())
        self.edited.emit()
