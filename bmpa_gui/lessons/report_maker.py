"""The making of a student's report, by showing each page in turn and taking its picture."""

from datetime import date
from functools import partial
from pathlib import Path

from PySide6.QtCore import QBuffer, QObject, Qt, QTimer, QUrl
from PySide6.QtGui import QDesktopServices, QImage, QImageWriter
from PySide6.QtWidgets import QInputDialog, QProgressDialog

from bmpa.lessons.report import LessonReport, ReportPage, save_report
from bmpa.pictures.frames import Frame
from bmpa_gui.lessons.controller import LessonController
from bmpa_gui.lessons.file_names import suggested_path
from bmpa_gui.lessons.goals import goal_words
from bmpa_gui.lessons.page_captions import (
    formula_pictures,
    is_at_rest,
    run_lines,
    sandbox_lines,
    study_lines,
)
from bmpa_gui.state.task import Task
from bmpa_gui.widgets.page_window import PageWindow
from bmpa_gui.widgets.save_dialog import choose_save_path

_NAME_SETTING = "student_name"
_CHECK_INTERVAL = 40  # milliseconds
_CHECKS_AT_REST = 2  # A chart may ask for another frame once it has seen the first one.


class ReportMaker(QObject):
    """The command that saves a report. It blocks the window meanwhile, and then puts it back."""

    def __init__(self, window: PageWindow, controller: LessonController) -> None:
        super().__init__(window)
        self._window = window
        self._state = window.state
        self._controller = controller
        self._student = ""
        self._path = ""
        self._pages: list[ReportPage] = []
        self._checks_at_rest = 0
        self._place_before = (0, False, False)
        self._dialog: QProgressDialog | None = None
        self._timer = QTimer(self, interval=_CHECK_INTERVAL)
        self._timer.timeout.connect(self._check)
        window.closing.connect(self._timer.stop)

    def ask_and_save(self) -> None:
        """Ask for the student's name and a file, and make the report."""
        lesson, settings = self._controller.lesson, self._window.settings
        if lesson is None or self._dialog is not None:
            return
        name, is_given = QInputDialog.getText(
            self._window, "Save a report", "Your name:", text=str(settings.value(_NAME_SETTING, ""))
        )
        if not is_given:
            return
        self._student = name.strip()
        settings.setValue(_NAME_SETTING, self._student)
        suggestion = suggested_path(f"{lesson.title} {self._student}", ".html")
        path = choose_save_path(
            self._window, "Save a report", suggestion, {"Web page (*.html)": ".html"}, [".htm"]
        )
        if path:
            self._path = path
            self._start(len(lesson.pages))

    def _start(self, page_count: int) -> None:
        controller = self._controller
        controller.note_changes()
        self._place_before = (controller.page_index, controller.revealed, controller.at_recap)
        self._pages = []
        self._dialog = QProgressDialog(
            "Taking a picture of each page…", "Cancel", 0, page_count, self._window
        )
        self._dialog.setWindowTitle("Save a report")
        self._dialog.setWindowModality(Qt.WindowModality.WindowModal)
        self._dialog.canceled.connect(self._put_window_back)
        self._dialog.show()
        self._show_next_page()

    def _show_next_page(self) -> None:
        self._checks_at_rest = 0
        index = len(self._pages)
        self._controller.show_as_left(index, self._controller.answers.of_page(index).is_revealed)
        self._timer.start()

    def _check(self) -> None:
        lesson, frame = self._controller.lesson, self._state.playback.current_frame
        if lesson is None or self._dialog is None:
            self._put_window_back()
            return
        if frame is None or not is_at_rest(self._window, self._controller):
            self._checks_at_rest = 0
            return
        self._checks_at_rest += 1
        if self._checks_at_rest < _CHECKS_AT_REST:
            return
        self._timer.stop()
        self._pages.append(self._describe_page(frame))
        if len(self._pages) < len(lesson.pages):
            self._show_next_page()
            self._dialog.setValue(len(self._pages))
            return
        formulas = formula_pictures(self._controller.svgs)
        today = date.today().isoformat()
        report = LessonReport(lesson, self._student, today, self._pages, formulas)
        self._put_window_back()
        path = self._path
        task = Task(lambda _: save_report(report, path), self)
        task.done.connect(lambda _: self._announce(path))
        self._state.tasks.start("Saving the report", task)

    def _describe_page(self, frame: Frame) -> ReportPage:
        controller = self._controller
        answer = controller.answers.of_page(controller.page_index)
        study = controller.page.study
        if study:
            setup = study_lines(study)
        elif controller.page.sandbox:
            setup = sandbox_lines(self._state.sandbox.current)
        else:
            setup = run_lines(frame, self._state.document.lane_titles)
            if frame.experiment != controller.page_experiment:
                setup.append("This is the page's experiment with my own changes.")
        picture = self._window.pages[self._window.page].grab().toImage()
        goal = goal_words(controller.shown_page)
        return ReportPage(answer, _as_png(picture), setup, answer.is_revealed, goal, answer.tries)

    def _put_window_back(self) -> None:
        self._timer.stop()
        if self._dialog is None:
            return
        dialog, self._dialog = self._dialog, None
        dialog.reset()
        dialog.hide()
        dialog.deleteLater()
        if self._controller.lesson is not None:
            self._controller.show_as_left(*self._place_before)

    def _announce(self, path: str) -> None:
        open_report = partial(QDesktopServices.openUrl, QUrl.fromLocalFile(path))
        self._window.banner.show_notice(f"Saved {Path(path).name}.", "Open it", open_report)


def _as_png(image: QImage) -> bytes:
    buffer = QBuffer()
    QImageWriter(buffer, b"png").write(image)
    return bytes(buffer.data().data())
