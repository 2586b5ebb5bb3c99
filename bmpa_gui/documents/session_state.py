"""Reading a Session off the window, and setting the window up from one."""

import os
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, cast

from PySide6.QtCore import QObject

from bmpa.formats.experiment_file import Document
from bmpa.formats.plugin_lanes import unloaded_plugins, with_loaded_names
from bmpa.formats.session_file import SavedStudy, Session
from bmpa_gui.documents.opening import DocumentCommands
from bmpa_gui.lessons.controller import LessonController
from bmpa_gui.lessons.lesson_loading import LoadedLesson, load_lesson
from bmpa_gui.lessons.own_lessons import found_files
from bmpa_gui.state.task import Task
from bmpa_gui.study.commands import STUDY
from bmpa_gui.widgets.page_window import PageWindow

if TYPE_CHECKING:
    from bmpa_gui.study.page import StudyPage


class SessionState(QObject):
    """The parts of the window that make up a Session."""

    def __init__(
        self, window: PageWindow, documents: DocumentCommands, lessons: LessonController
    ) -> None:
        super().__init__(window)
        self._window = window
        self._state = window.state
        self._documents = documents
        self._lessons = lessons
        # The frame on screen may lag behind the document, so these are kept from the last one
        # that did not.
        self._step = 0
        self._fingerprint = ""
        self._state.document.opened.connect(self._on_opened)
        self._state.playback.frame_ready.connect(self._on_frame)

    def current(self) -> Session:
        """Return the session as it is now."""
        document = self._state.document
        lesson = None if self._lessons.is_preview else self._lessons.lesson
        study_page = self._study_page()
        return Session(
            document=Document(document.experiment, self._step, self._fingerprint),
            saved_experiment=document.saved_experiment,
            path=document.path,
            page=self._window.page,
            lesson=os.path.abspath(lesson.path) if lesson else None,
            lesson_page=self._lessons.page_index if lesson else 0,
            study_form=study_page.saved_form() if study_page else None,
            study_results=study_page.saved_results() if study_page else None,
            sandbox=self._state.sandbox.current,
        )

    def restore(self, session: Session, then: Callable[[bool], object]) -> None:
        """Set the window up, asking about Python code and missing data as opening a file does.

        `then` is told whether all of the session came back. It is not called if none did.
        """

        def on_opened() -> None:
            is_whole = self._restore_around_experiment(session)
            if session.lesson and os.path.exists(session.lesson) and not session.has_unsaved_work:
                folder, found = self._window.autosave.folder, found_files(self._window.settings)
                task = Task(partial(load_lesson, session.lesson, folder, found=found), self)
                task.done.connect(partial(self._resume_lesson, session))
                task.done.connect(lambda _: then(is_whole))
                self._state.tasks.start("Opening the lesson", task)
            else:
                then(is_whole)

        self._documents.open_document(session.document, session.path, on_opened, "The last session")

    def _restore_around_experiment(self, session: Session) -> bool:
        """Restore all that is not the experiment or a lesson. Return whether nothing is missing."""
        document = self._state.document
        plugins = session.document.plugins
        is_edited = session.saved_experiment != session.document.experiment
        is_moved = document.experiment.data.name != session.document.experiment.data.name
        if document.path == session.path and (is_edited or is_moved):
            document.mark_saved(session.path, session.saved_experiment)
        document.undo_stack.clear()  # Undo would otherwise drop all of it without a question.
        self._state.sandbox.set(session.sandbox)
        self._state.sandbox.show_all_parts()
        if session.study_form or session.study_results:
            self._window.show_page(STUDY)
            study_page = self._study_page()
            assert study_page is not None
            study_page.restore(
                _with_loaded_names(session.study_form, plugins),
                _with_loaded_names(session.study_results, plugins),
            )
        self._show_page_of(session)
        has_plugins = not unloaded_plugins(plugins)
        lacks_test = session.document.experiment.test and not document.experiment.test
        return has_plugins and not lacks_test

    def _resume_lesson(self, session: Session, loaded: LoadedLesson) -> None:
        document = self._state.document
        experiment = document.experiment
        lessons = self._lessons
        lessons.start(loaded, session.lesson_page)
        if lessons.lesson is None or lessons.answer.experiment is None:  # else it is as it was left
            if document.experiment != experiment and lessons.lesson and lessons.page.then:
                lessons.go_to_page(lessons.page_index, lessons.answer.is_revealed)
            if document.experiment != experiment:
                document.edit("changes to the lesson's page", **vars(experiment))
            self._step = session.document.step
            self._state.playback.seek(self._step)
        self._show_page_of(session)

    def _show_page_of(self, session: Session) -> None:
        if session.page in self._window.tabs and session.page != self._window.page:
            self._window.show_page(session.page)

    def _study_page(self) -> "StudyPage | None":
        """Return the Study page, if it has been shown yet."""
        return cast("StudyPage | None", self._window.pages.get(STUDY))

    def _on_opened(self) -> None:
        document = self._state.document
        self._step = document.revision.origin.first_step
        self._fingerprint = document.dataset.fingerprint if document.dataset else ""

    def _on_frame(self) -> None:
        playback = self._state.playback
        frame = playback.current_frame
        if frame and (frame.settled or playback.playing):
            self._step = frame.step
            self._fingerprint = frame.stream.dataset.fingerprint


def _with_loaded_names(study: SavedStudy | None, plugins: Mapping[str, str]) -> SavedStudy | None:
    if study is None:
        return None
    return replace(study, bases=tuple(with_loaded_names(base, plugins) for base in study.bases))
