"""The Lessons menu, and the link from the open lesson to its strip and its marks."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QApplication, QFileDialog, QWidget

from bmpa.lessons.claims import ClaimResult, check_claims
from bmpa.lessons.data_files import file_name
from bmpa.lessons.finding import shipped_lessons
from bmpa.lessons.lesson import Lesson
from bmpa.types import Progress
from bmpa_gui.lessons.answer_keys import AnswerKeys
from bmpa_gui.lessons.controller import LessonController
from bmpa_gui.lessons.editor.commands import EditorCommands
from bmpa_gui.lessons.file_names import LESSON_FILTER
from bmpa_gui.lessons.lesson_chooser import LessonChooser, ListedLesson, list_lessons
from bmpa_gui.lessons.lesson_loading import LoadedLesson, MissingDataError, load_lesson
from bmpa_gui.lessons.mark_overlay import MarkOverlay
from bmpa_gui.lessons.own_lessons import (
    found_files,
    own_lessons,
    remember_found_file,
    remember_lesson,
)
from bmpa_gui.lessons.report_maker import ReportMaker
from bmpa_gui.lessons.strip import LessonStrip
from bmpa_gui.lessons.summary_dialog import summarise_reports
from bmpa_gui.lessons.window_setup import StudyTab
from bmpa_gui.state.task import Task
from bmpa_gui.widgets.basic import ask
from bmpa_gui.widgets.closing_question import write_before_closing
from bmpa_gui.widgets.page_window import PageWindow

_OFFERED_SETTING = "lessons_offered"


class LessonCommands(QObject):
    """The commands for opening, taking, writing and checking lessons."""

    def __init__(
        self,
        window: PageWindow,
        sidebar: QWidget,
        study_tab: StudyTab,
        may_discard: Callable[[], bool],
    ) -> None:
        super().__init__(window)
        self._window = window
        self._state = window.state
        self.controller = controller = LessonController(window, study_tab, may_discard)
        self.strip = LessonStrip(controller, sidebar)
        self.marks = MarkOverlay(window)
        self.editor = EditorCommands(window, controller, study_tab, may_discard)
        self._report_maker = ReportMaker(window, controller)
        self._answer_keys = AnswerKeys(window, controller.predict)
        self._shipped = shipped_lessons()
        self._opening: Task | None = None
        self._add_commands()
        window.add_strip(self.strip)
        window.page_changed.connect(self._refresh)
        window.closing.connect(controller.leave)
        self._state.document.opened.connect(self._cancel_opening)
        self.strip.report_requested.connect(self._report_maker.ask_and_save)
        self.editor.changed.connect(self._show_marks)
        self.editor.saved.connect(partial(remember_lesson, window.settings))
        controller.changed.connect(self._refresh)
        controller.started.connect(self._remember_own_lesson)
        controller.turned.connect(self._on_turned)
        controller.finished.connect(self._on_finished)
        controller.backed_out.connect(self._on_backed_out)
        self._refresh()

    def open(self, name_or_path: str, page_index: int = 0, at_recap: bool = False) -> None:
        """Load a lesson in the background and start it. If it is broken, nothing changes."""
        self._cancel_opening()
        self._window.settings.setValue(_OFFERED_SETTING, True)
        folder, found = self._window.autosave.folder, found_files(self._window.settings)

        def load(progress: Progress) -> LoadedLesson | MissingDataError:
            try:
                return load_lesson(name_or_path, folder, progress, found)
            except MissingDataError as error:
                return error

        def start(loaded: LoadedLesson | MissingDataError) -> None:
            if isinstance(loaded, MissingDataError):
                self._ask_where(loaded, partial(self.open, name_or_path, page_index, at_recap))
            else:
                self.controller.start(loaded, page_index, at_recap)

        self._opening = Task(load, self)
        self._opening.done.connect(start)
        self._state.tasks.start("Opening the lesson", self._opening)

    def offer_on_first_launch(self) -> None:
        """Offer the first lesson in the banner, unless a lesson was offered or opened before."""
        if not self._window.settings.contains(_OFFERED_SETTING):
            self._window.settings.setValue(_OFFERED_SETTING, True)
            text = "New here? Press Space to race, or learn what you are looking at."
            open_first = partial(self.open, next(iter(self._shipped)))
            self._window.banner.show_notice(text, "Start the first lesson", open_first)

    def may_close(self) -> bool:
        """Close the editor and write the answers. Return False if the user wants to stay."""
        self.controller.note_changes()
        remedy = "Lessons ▸ Save a report can put them somewhere else."
        return self.editor.close() and all(
            write_before_closing(self._window, file, "Your latest answers", remedy)
            for file in self.controller.answers.files
        )

    def _add_commands(self) -> None:
        commands = self._window.commands
        add = partial(commands.add, "Lessons", on_every_page=True)
        add("Choose a lesson…", self._choose, "Ctrl+Shift+L")
        commands.separate("Lessons")
        self._need_a_lesson = [
            add("Reset this page", self.controller.reset_page, "Backspace", in_menu=False),
            add("Save a report…", self._report_maker.ask_and_save),
            add("Clear my answers…", self._clear_answers),
            add("Leave the lesson", self.controller.leave, "Ctrl+L"),
        ]
        commands.separate("Lessons")
        self._add_view = add("Add this view as a page", self.editor.add_view, "Ctrl+Shift+A")
        add("Summarise reports…", partial(summarise_reports, self._window))
        add = partial(add, in_menu=False)  # A student is not to see what is for the author.
        edit = add("Edit this lesson", self.editor.edit_open_lesson, "F2")
        self._need_a_lesson.append(edit)
        self._need_a_file = [
            add("Read the file again", self._read_again, "Ctrl+Shift+R"),
            add("Check its claims", self._check_claims, "Ctrl+Shift+K"),
        ]

    def _refresh(self) -> None:
        controller = self.controller
        lesson = controller.lesson
        for action in self._need_a_lesson:
            action.setEnabled(lesson is not None)
        for action in self._need_a_file:
            action.setEnabled(lesson is not None and not controller.is_preview)
        self._add_view.setVisible(lesson is None or self.editor.pane is not None)
        is_shown = controller.is_on_screen
        has_choices = is_shown and bool(controller.page.choices) and not controller.at_recap
        self._answer_keys.set_enabled(has_choices)
        if lesson is not None:
            is_at_start = controller.page_index == 0 and not controller.revealed
            can_go_back = (
                not is_at_start or controller.at_recap or bool(self._neighbour(lesson, -1))
            )
            self.strip.refresh(self._forward_text(lesson), can_go_back)
        self.strip.setVisible(is_shown)
        self._show_marks()

    def _show_marks(self) -> None:
        """Show the marks of the lesson's page, or else all those of the page being edited."""
        controller = self.controller
        if controller.lesson is not None and not controller.at_recap:
            marks = [mark for mark in controller.page.marks if mark.is_shown(controller.revealed)]
            self.marks.show_marks(marks, controller.page_experiment)
        elif controller.lesson is None and (page := self.editor.page_in_window):
            self.marks.show_marks(page.marks, self._state.document.experiment)
        else:
            self.marks.show_marks([], None)

    def _forward_text(self, lesson: Lesson) -> str:
        """Return the text of the forward button, which says what it will do."""
        controller = self.controller
        if controller.at_recap:
            return "Next lesson" if self._neighbour(lesson, 1) else "Finish"
        if controller.has_hidden_outcome:
            if not (controller.page.runs or controller.page.study):
                return "Reveal"
            return "Skip" if controller.is_running else "Run"
        return "Next" if controller.page_index + 1 < len(lesson.pages) else "Recap"

    def _neighbour(self, lesson: Lesson, offset: int) -> str | None:
        """Return the name of the shipped lesson after this one (1) or before it (-1), if any."""
        names, paths = list(self._shipped), list(self._shipped.values())
        if lesson.path not in paths:
            return None
        index = paths.index(lesson.path) + offset
        return names[index] if 0 <= index < len(names) else None

    def _on_turned(self) -> None:
        self._cancel_opening()
        self.strip.writing.clearFocus()

    def _on_finished(self, lesson: Lesson) -> None:
        if name := self._neighbour(lesson, 1):
            self.open(name)
        else:
            self.controller.leave()

    def _on_backed_out(self, lesson: Lesson) -> None:
        if name := self._neighbour(lesson, -1):
            self.open(name, at_recap=True)

    def _remember_own_lesson(self) -> None:
        lesson = self.controller.lesson
        if lesson and not self.controller.is_preview and lesson.path not in self._shipped.values():
            remember_lesson(self._window.settings, lesson)

    def _cancel_opening(self) -> None:
        if self._opening:
            self._opening.cancel()
            self._opening = None

    def _ask_where(self, missing: MissingDataError, open_again: Callable[[], None]) -> None:
        """Ask in the banner, since a dialog would hold up a run that nobody attends."""
        name = file_name(missing.file)

        def find() -> None:
            path, _ = QFileDialog.getOpenFileName(self._window, f"Where is {name}?")
            if path:
                remember_found_file(self._window.settings, missing.file, path)
                open_again()

        self._state.messages.show_error(str(missing))
        self._window.banner.show_notice(f"{missing}. Where is it?", "Find it…", find)

    def _choose(self) -> None:
        own, folder = own_lessons(self._window.settings), self._window.autosave.folder
        task = Task(lambda _: list_lessons(own, folder), self)
        task.done.connect(self._show_chooser)
        self._state.tasks.start("Listing the lessons", task)

    def _show_chooser(self, lessons: list[ListedLesson]) -> None:
        if QApplication.activeModalWidget():
            return  # The key was pressed twice.
        lesson = self.controller.lesson
        chooser = LessonChooser(lessons, lesson.path if lesson else None, self._window)
        chooser.chosen.connect(self._open_listed)
        chooser.edit_requested.connect(self._edit_listed)
        chooser.file_requested.connect(self._choose_file)
        chooser.open()

    def _open_listed(self, listed: ListedLesson) -> None:
        if listed.is_draft:
            self.editor.drafts.resume(listed.path)
        else:
            self.open(str(listed.path))

    def _edit_listed(self, listed: ListedLesson) -> None:
        self._open_listed(listed)
        if self._opening and not listed.is_draft:
            self._opening.done.connect(lambda _: self.editor.edit_open_lesson())

    def _choose_file(self) -> None:
        path, _ = QFileDialog.getOpenFileName(self._window, "Open a lesson", "", LESSON_FILTER)
        if path:
            self.open(path)

    def _clear_answers(self) -> None:
        question = "Clear your predictions and written answers in this lesson?"
        if ask(self._window, question, "This cannot be undone.", "Clear"):
            self.controller.clear_answers()

    def _read_again(self) -> None:
        """Reload the lesson's file, and stay on the page that a teacher is working on."""
        if self.controller.lesson is not None:
            self.open(str(self.controller.lesson.path), self.controller.page_index)

    def _check_claims(self) -> None:
        lesson = self.controller.lesson
        if lesson is not None:
            task = Task(lambda progress: check_claims(lesson, progress=progress), self)
            task.done.connect(self._report_claims)
            self._state.tasks.start("Checking the lesson's claims", task)

    def _report_claims(self, results: list[ClaimResult]) -> None:
        banner = self._window.banner
        failed = [result for result in results if not result.holds]
        if failed:
            banner.show_error(f"{len(failed)} of {len(results)} checks fail. {failed[0]}.")
        elif results:
            banner.show_notice(f"All {len(results)} checks hold.")
        else:
            banner.show_notice("It lists no claims.")
