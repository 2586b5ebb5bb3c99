"""A window that is never seen, in which pages are shown to be recorded."""

from collections.abc import Callable

from PySide6.QtCore import QSettings, QSize, Qt
from PySide6.QtWidgets import QAbstractButton, QAbstractSlider, QAbstractSpinBox, QComboBox, QWidget

from bmpa_gui.lessons.controller import LessonController
from bmpa_gui.lessons.mark_overlay import MarkOverlay
from bmpa_gui.lessons.window_setup import StudyTab
from bmpa_gui.race.page import RACE, RacePage
from bmpa_gui.sandbox.commands import SandboxCommands
from bmpa_gui.sandbox.page import SandboxPage
from bmpa_gui.step.commands import StepCommands
from bmpa_gui.step.page import StepPage
from bmpa_gui.study.commands import STUDY
from bmpa_gui.study.page import StudyPage
from bmpa_gui.widgets.basic import column
from bmpa_gui.widgets.page_window import PageWindow


class HiddenWindow(PageWindow):
    """The four pages and a lesson's marks, with lanes of their own and no controls."""

    def __init__(
        self, settings: QSettings, size: QSize, study_tab_of: Callable[[PageWindow], StudyTab]
    ) -> None:
        super().__init__(settings)
        self.setAttribute(Qt.WidgetAttribute.WA_DontShowOnScreen)
        self.setAttribute(Qt.WidgetAttribute.WA_QuitOnClose, False)
        self.menuBar().setNativeMenuBar(False)
        self.menuBar().hide()
        unused = QWidget(self)  # Without a parent, the banner and the tabs would be windows.
        unused.setLayout(column(self.tab_row, self.banner))
        unused.hide()
        centre = QWidget()
        centre.setLayout(self.page_area)
        centre.setFixedSize(size)
        self.setCentralWidget(centre)

        self.race = RacePage(self.state)
        self.add_page(RACE, lambda: self.race, "")
        StepCommands(self)
        self.add_page(STUDY, self._make_study_page, "", shows_run=False)
        SandboxCommands(self)
        self.controller = LessonController(self, study_tab_of(self), may_discard=lambda: True)
        self.marks = MarkOverlay(self)
        self.show_page(RACE)
        self.show()

    @property
    def shown(self) -> QWidget:
        """The page in front."""
        return self.pages[self.page]

    def hide_controls(self) -> None:
        """Hide what would do nothing in a picture. A checked button stays: it names the view."""
        page = self.shown
        if self.state.view.options.controls:
            self.state.view.change(controls=frozenset())
        if isinstance(page, StepPage):
            page.panel.prepare_for_export(page.panel)
        elif isinstance(page, SandboxPage):
            page.hide_controls()
        for widget in page.findChildren(QWidget):
            is_unchecked = isinstance(widget, QAbstractButton) and not widget.isChecked()
            is_help = isinstance(page, StepPage) and widget.property("role") == "help"
            if (
                is_unchecked
                or is_help
                or isinstance(widget, QAbstractSlider | QAbstractSpinBox | QComboBox)
            ):
                widget.hide()

    def dispose(self) -> None:
        """Stop the lanes and any study, and delete the window."""
        self.closing.emit()
        self.state.shutdown()
        self.hide()
        self.deleteLater()

    def _make_study_page(self) -> StudyPage:
        page = StudyPage()
        page.hide_form()
        self.closing.connect(page.shutdown)
        return page
