"""The two commands that export a web page. The recorder is imported when it is first used."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QObject

from bmpa.lessons.drafts import first_gap
from bmpa.lessons.lesson import Lesson
from bmpa.pictures.frames import Frame
from bmpa_gui.charts.chart_page import ChartPage
from bmpa_gui.export.destination import choose_export_path
from bmpa_gui.export.waiting import with_frame
from bmpa_gui.lessons.controller import LessonController
from bmpa_gui.lessons.editor.commands import EditorCommands
from bmpa_gui.lessons.file_names import suggested_path
from bmpa_gui.lessons.lesson_loading import LoadedLesson, prepare_lesson
from bmpa_gui.lessons.window_setup import StudyTab
from bmpa_gui.state.task import Task
from bmpa_gui.widgets.page_window import PageWindow
from bmpa_gui.widgets.save_dialog import choose_save_path

Then = Callable[[], object] | None


class WebCommands(QObject):
    """The export of the lesson being taken or written, and of the race as `race_page` shows it."""

    def __init__(
        self,
        window: PageWindow,
        race_page: ChartPage,
        controller: LessonController,
        editor: EditorCommands,
        study_tab_of: Callable[[PageWindow], StudyTab],
    ) -> None:
        super().__init__(window)
        self._window = window
        self._race_page = race_page
        self._controller = controller
        self._editor = editor
        self._study_tab_of = study_tab_of
        commands = window.commands
        commands.add(
            "File/Export", "Race as a web page…", self._choose_race_file, before="Animation as GIF…"
        )
        self._needs_a_lesson = commands.add(
            "Lessons", "Export as a web page…", self._choose_lesson_file, on_every_page=True
        )
        controller.changed.connect(self._refresh)
        editor.changed.connect(self._refresh)
        self._refresh()

    def save_lesson(self, path: str, then: Then = None) -> None:
        """Save the open lesson, without the user's answers. Call `then` if that succeeds."""
        if loaded := self._controller.loaded:
            _when_done(self._record(loaded, path), then)

    def save_race(self, path: str, then: Then = None) -> None:
        """Save the whole run with the rows and theme on screen. Call `then` if that succeeds."""
        from bmpa_gui.web.web_recorder import save_race_page

        def start(frame: Frame) -> None:
            task = save_race_page(self._window, self._race_page, frame, self._study_tab_of, path)
            _when_done(task, then)

        with_frame(self._window.state, start)

    def _record(self, loaded: LoadedLesson, path: str) -> Task:
        from bmpa_gui.web.web_recorder import save_lesson_page

        return save_lesson_page(self._window, loaded, self._study_tab_of, path)

    def _refresh(self) -> None:
        is_writing = self._editor.pane is not None
        self._needs_a_lesson.setEnabled(self._controller.lesson is not None or is_writing)

    def _choose_lesson_file(self) -> None:
        lesson, pane = self._controller.lesson, self._editor.pane
        if lesson is not None:
            if path := self._ask_where(lesson):
                self.save_lesson(path)
        elif pane is not None:
            if gap := first_gap(pane.lesson):
                pane.show_gap(gap)
            elif path := self._ask_where(pane.lesson):
                task = Task(partial(prepare_lesson, pane.lesson), self)
                task.done.connect(lambda loaded: self._record(loaded, path))
                self._window.state.tasks.start("Opening the lesson", task)

    def _ask_where(self, lesson: Lesson) -> str | None:
        suggestion = suggested_path(lesson.title, ".html")
        file_types = {"Web page (*.html)": ".html"}
        return choose_save_path(self._window, "Save the web page", suggestion, file_types)

    def _choose_race_file(self) -> None:
        if path := choose_export_path(self._window, "Save the web page", "race", ".html"):
            self.save_race(path)


def _when_done(task: Task, then: Then) -> None:
    if then:
        task.done.connect(lambda _: then())
