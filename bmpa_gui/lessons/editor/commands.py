"""Opening, previewing, saving and closing the lesson that a teacher is writing."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtWidgets import QDockWidget, QWidget

from bmpa.errors import BmpaError, error_message
from bmpa.lessons.data_files import MOST_EMBEDDED_BYTES, data_files, file_name, is_embedded
from bmpa.lessons.drafts import check_page, first_gap, with_gaps_filled, with_words_of
from bmpa.lessons.finding import shipped_lessons
from bmpa.lessons.lesson import Lesson, Mark, Page, PageChange
from bmpa.lessons.lesson_merging import save_edited
from bmpa.lessons.lesson_reader import why_unseen
from bmpa.run.experiment import Experiment
from bmpa.run.fields import LARGEST_STEP
from bmpa.units import byte_size
from bmpa_gui.charts.chart_registry import chart_names
from bmpa_gui.lessons.controller import LessonController
from bmpa_gui.lessons.editor.draft_keeper import DraftKeeper
from bmpa_gui.lessons.editor.pane import EditorPane
from bmpa_gui.lessons.file_names import LESSON_FILTER, suggested_path
from bmpa_gui.lessons.lesson_loading import prepare_lesson
from bmpa_gui.lessons.window_setup import StudyTab, capture_page, show_view
from bmpa_gui.state.task import Task
from bmpa_gui.widgets.basic import ask
from bmpa_gui.widgets.modal_task import run_modally
from bmpa_gui.widgets.page_window import PageWindow
from bmpa_gui.widgets.save_dialog import choose_save_path

_EMPTY_LESSON = Lesson("", "", (), Path())


class EditorCommands(QObject):
    """The link from the editor's pane to the window and to the lesson's file.

    Until the lesson is saved, each edit also goes to a draft among the user's settings.
    """

    changed = Signal()  # `page_in_window` may be another.
    saved = Signal(object)  # the lesson

    def __init__(
        self,
        window: PageWindow,
        controller: LessonController,
        study_tab: StudyTab,
        may_discard: Callable[[], bool],
    ) -> None:
        super().__init__(window)
        self._window = window
        self._state = window.state
        self._controller = controller
        self._study_tab = study_tab
        self._may_discard = may_discard
        self.pane: EditorPane | None = None  # while a lesson is being written
        self._dock: QDockWidget | None = None
        self._in_file: Lesson | None = None  # as last read from the file that Save writes to
        self._saved_lesson = _EMPTY_LESSON
        self._shown_experiment: Experiment | None = None  # the page's, as the window opened it
        self._shown_start = 0
        self._is_previewing = False
        self.drafts = DraftKeeper(window, self.close)
        self.drafts.resumed.connect(self._resume)
        controller.changed.connect(self._follow_preview)
        self._state.document.changed.connect(self.changed)

    @property
    def page_in_window(self) -> Page | None:
        """The page that is being edited, if the window shows its experiment."""
        if self.pane is None or self._state.document.experiment != self._shown_experiment:
            return None
        return self.pane.page

    @property
    def has_unsaved_work(self) -> bool:
        """Whether closing the editor would lose anything."""
        return self.pane is not None and self.pane.lesson != self._saved_lesson

    def add_view(self) -> None:
        """Add what the window shows as a page. If no lesson is being written, start one."""
        page = self._capture()
        if page is None:
            return
        if page.start == 0 and self._window.run_in_view:
            page = replace(page, stop=LARGEST_STEP)  # Nothing has happened yet, so it must run.
        followed = self._state.selection.followed
        if followed is not None and not why_unseen(Mark(example=followed), page.tab, page.view):
            page = replace(page, marks=(Mark(example=followed),))
            self._state.selection.follow(None)
        self._leave_lesson_at(page)
        pane = self.pane or self._open(_EMPTY_LESSON, None, saved=_EMPTY_LESSON)
        self._note_shown(page)
        pane.insert_page(page)
        (pane.form.title if pane.lesson.title else pane.title).setFocus()

    def edit_open_lesson(self) -> None:
        """Edit the lesson on screen. One that came with the app has to be saved as a copy."""
        controller = self._controller
        lesson = controller.lesson
        if lesson is None or controller.is_preview:
            controller.leave()
        elif self.close():
            index = controller.page_index
            controller.leave()
            is_shipped = lesson.path in shipped_lessons().values()
            self._open(lesson, None if is_shipped else lesson, saved=lesson, page_index=index)
            self._show_page()

    def close(self) -> bool:
        """Close the editor, after asking about unsaved work. Return False if the user cancels."""
        if self.pane is None or self._dock is None:
            return True
        if self.has_unsaved_work and not self._settle_unsaved_work(self.pane.lesson):
            return False
        self.drafts.discard()
        self._give_up_focus()
        self._window.removeDockWidget(self._dock)
        self._dock.deleteLater()
        self.pane = self._dock = None
        if self._is_previewing:
            self._controller.leave()
        self.changed.emit()
        return True

    def save(self, ask_where: bool = False) -> bool:
        """Save the lesson, or point out what it lacks. Return whether it was saved."""
        pane = self.pane
        assert pane is not None
        if gap := first_gap(pane.lesson):
            self._controller.leave()  # The editor is hidden while a lesson is on screen.
            pane.show_gap(gap)
            return False
        path = self._in_file.path if self._in_file else None
        if path is None or ask_where:
            suggestion = str(path or suggested_path(pane.lesson.title, ".json"))
            filters = {LESSON_FILTER: ".json"}
            chosen = choose_save_path(self._window, "Save the lesson", suggestion, filters)
            if not chosen:
                return False
            path = Path(chosen)
        write = partial(save_edited, pane.lesson, path, self._in_file, chart_names())
        try:
            saved = run_modally(self._window, "Saving the lesson", write)
        except BmpaError as error:
            self._state.messages.show_error(f"The lesson was not saved. {error_message(error)}")
            return False
        if saved.conflict:
            question = f"{path.name} has been changed by another program."
            detail = f"{saved.conflict}\n\nSave your version under another name, to keep both."
            return bool(ask(self._window, question, detail, "Save as…")) and self.save(True)
        self._in_file = saved.lesson
        if saved.was_merged:
            pane.show_lesson(saved.lesson, min(pane.pages.currentRow(), len(saved.lesson.pages)))
        self._saved_lesson = pane.lesson
        self._on_edited()
        self.saved.emit(saved.lesson)
        merged = ", with the changes that were made to the file" if saved.was_merged else ""
        self._state.messages.show_status(f"Saved {path}{merged}.")
        if remark := _describe_data(saved.lesson):
            self._window.banner.show_notice(f"Saved {path.name}. {remark}")
        return True

    # The pane

    def _open(
        self, lesson: Lesson, in_file: Lesson | None, saved: Lesson, page_index: int = 0
    ) -> EditorPane:
        """Show the editor. The lesson counts as unsaved whenever it differs from `saved`."""
        self.pane = pane = EditorPane(self._state, lesson)
        self._in_file = in_file
        self._saved_lesson = saved
        pane.show_lesson(lesson, page_index)
        pane.edited.connect(self._on_edited)
        pane.page_chosen.connect(self._show_page)
        pane.add.clicked.connect(lambda: self.add_view())
        pane.form.show_view.clicked.connect(lambda: self._show_page())
        pane.form.take_view.clicked.connect(lambda: self._replace_view())
        pane.form.take_result.clicked.connect(lambda: self._take_result())
        pane.form.drop_result.clicked.connect(lambda: self._drop_result())
        pane.preview.clicked.connect(lambda: self._preview())
        pane.save.clicked.connect(lambda: self.save())
        pane.save_as.clicked.connect(lambda: self.save(ask_where=True))
        pane.close_editor.clicked.connect(lambda: self.close())
        self._dock = QDockWidget("The lesson that you are writing", self._window)
        self._dock.setFeatures(QDockWidget.DockWidgetFeature.NoDockWidgetFeatures)
        self._dock.setTitleBarWidget(QWidget())  # An empty one takes no room.
        self._dock.setWidget(pane)
        self._window.addDockWidget(Qt.DockWidgetArea.RightDockWidgetArea, self._dock)
        self._window.resizeDocks([self._dock], [pane.minimumWidth()], Qt.Orientation.Horizontal)
        self._dock.show()
        self._on_edited()
        return pane

    def _give_up_focus(self) -> None:
        """Hand the keys to the window. Qt would give them to whichever control comes next."""
        focused, centre = self._window.focusWidget(), self._window.centralWidget()
        if self.pane and focused and centre and self.pane.isAncestorOf(focused):
            centre.setFocus()

    def _on_edited(self) -> None:
        assert self.pane is not None
        is_saved = self._in_file is not None and not self.has_unsaved_work
        self.pane.save.setText("Saved" if is_saved else "Save")
        if self.has_unsaved_work and self.pane.lesson.pages:
            self.drafts.keep(self.pane.lesson)
        else:
            self.drafts.discard()
        page = self.page_in_window
        if page and page.start != self._shown_start:
            self._shown_start = page.start
            self._state.playback.seek(page.start)
        self.changed.emit()

    # Between the page and the window

    def _capture(self) -> Page | None:
        try:
            page = capture_page(self._window, self._study_tab)
            check_page(page)
        except BmpaError as error:
            self._state.messages.show_error(f"This view cannot be a page. {error_message(error)}")
            return None
        return page

    def _leave_lesson_at(self, page: Page) -> None:
        """Leave the lesson that is being taken, if any, but keep the view just made a page."""
        if self._controller.lesson is not None:
            self._is_previewing = False
            self._controller.leave()
            show_view(self._window, self._study_tab, page, in_lesson=False)

    def _note_shown(self, page: Page) -> None:
        self._shown_experiment = self._state.document.experiment
        self._shown_start = page.start

    def _show_page(self) -> None:
        """Set the window up as the page in the form has it. Undo brings back what was there."""
        page = self.pane.page if self.pane else None
        self._shown_experiment = None
        self.changed.emit()
        if page is None or not self._may_discard():
            return

        def on_opened(_dataset: object) -> None:
            show_view(self._window, self._study_tab, page, in_lesson=False)
            self._note_shown(page)
            self.changed.emit()

        self._state.loader.open(page.experiment, page.start, then=on_opened)

    def _replace_view(self) -> None:
        pane, new = self.pane, self._capture()
        if pane is None or pane.page is None or new is None:
            return
        self._leave_lesson_at(new)
        page = with_words_of(pane.page, new, may_run=self._window.run_in_view)
        old = pane.page
        has_lost = (old.marks, old.goal, old.then) != (page.marks, page.goal, page.then)
        self._note_shown(page)
        pane.replace_page(page)
        if has_lost:
            pane.show_problem("The marks, goal or change that do not fit this view were removed.")

    def _take_result(self) -> None:
        """Let Reveal change the page to what the window shows."""
        pane, shown = self.pane, self._capture()
        if pane is None or pane.page is None or shown is None:
            return
        page, frame = pane.page, self._state.playback.frame
        own = page.experiment.with_defaults_of(frame.stream.dataset) if frame else page.experiment
        view = replace(shown.view, controls=page.view.controls)
        if shown.tab != page.tab:
            pane.show_problem(f"The result must be on the {page.tab} tab, as the page is.")
        elif page.sandbox and shown.sandbox:
            pane.replace_page(replace(page, sandbox=page.sandbox._replace(end=shown.sandbox.end)))
        elif (shown.experiment, view) == (own, page.view):
            pane.show_problem("The window shows the page as it starts. Change a setting first.")
        else:
            pane.replace_page(replace(page, then=PageChange(shown.experiment, view)))

    def _drop_result(self) -> None:
        if self.pane and (page := self.pane.page):
            sandbox = page.sandbox._replace(end=page.sandbox.start) if page.sandbox else None
            self.pane.replace_page(replace(page, then=None, sandbox=sandbox))

    def _preview(self) -> None:
        assert self.pane is not None
        lesson, index = with_gaps_filled(self.pane.lesson), self.pane.page_index
        start = partial(self._controller.start, page_index=index or 0, at_recap=index is None)
        task = Task(partial(prepare_lesson, lesson), self.pane)
        task.done.connect(lambda loaded: start(loaded))
        self._state.tasks.start("Opening the preview", task)

    def _follow_preview(self) -> None:
        """Hide the editor during any lesson. After a preview, go to the page that was left."""
        controller = self._controller
        was_previewing = self._is_previewing
        self._is_previewing = controller.is_preview
        if self._dock is None or self.pane is None:
            return
        if controller.lesson is not None:
            self._give_up_focus()
        self._dock.setVisible(controller.lesson is None)
        if was_previewing and controller.lesson is None:
            self.pane.show_lesson(self.pane.lesson, controller.page_index)
            page = self.pane.lesson.pages[controller.page_index]
            dataset = self._state.document.dataset
            if (
                dataset
                and page.experiment.with_defaults_of(dataset) == self._state.document.experiment
            ):
                show_view(self._window, self._study_tab, page, in_lesson=False)
                self._note_shown(page)
            self.changed.emit()

    # Unsaved work

    def _settle_unsaved_work(self, lesson: Lesson) -> bool:
        """Ask what to do with the unsaved lesson, and do it. Return False if it must stay open."""
        name = f"“{lesson.title}”" if lesson.title else "that you are writing"
        question = f"The lesson {name} has unsaved changes."
        answers = ["Save", "Keep for later", "Discard"] if lesson.pages else ["Discard"]
        detail = "What you keep for later is in Lessons ▸ Choose a lesson." if lesson.pages else ""
        answer = ask(self._window, question, detail, *answers)
        if answer == "Save":
            return self.save()
        if answer == "Keep for later":
            return self.drafts.put_aside()
        return answer is not None

    def _resume(self, lesson: Lesson) -> None:
        self._controller.leave()
        self._open(lesson, None, saved=_EMPTY_LESSON)
        self._show_page()


def _describe_data(lesson: Lesson) -> str:
    """Return which data files a saved lesson carries, and which students must be given."""
    files = data_files(*lesson.pages)
    sentences = []
    if embedded := [file_name(file) for file in files if is_embedded(file)]:
        sentences.append(f"It carries {', '.join(embedded)}, with any columns that you left out.")
    if linked := [file_name(file) for file in files if not is_embedded(file)]:
        sentences.append(
            f"Hand out {', '.join(linked)} beside it: "
            f"a lesson carries only files that can be read, up to {byte_size(MOST_EMBEDDED_BYTES)}."
        )
    return " ".join(sentences)
