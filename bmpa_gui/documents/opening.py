"""The File commands that open data, experiments and lessons."""

import os
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, Literal

from PySide6.QtCore import QMimeData, QObject, Signal
from PySide6.QtGui import QGuiApplication, QKeySequence
from PySide6.QtWidgets import QDialog, QFileDialog

from bmpa.data.catalogue import CATALOGUE
from bmpa.data.dataset import Dataset, DataSource
from bmpa.errors import BmpaError, error_message
from bmpa.formats import experiment_file
from bmpa.formats.experiment_file import Document
from bmpa.formats.plugin_lanes import with_loaded_names, without_lanes_of
from bmpa.formats.session_file import without_drawing
from bmpa.run.experiment import Experiment, files_of, is_file, with_moved
from bmpa.run.fields import LARGEST_STEP
from bmpa.run.reimporting import Reimported, reimported
from bmpa_gui.documents.data_copies import DataCopies
from bmpa_gui.documents.plugin_commands import PluginCommands
from bmpa_gui.documents.recent_files import RecentFiles
from bmpa_gui.documents.saving import SaveCommands
from bmpa_gui.race.commands import RACE
from bmpa_gui.state.document import budget_for, opening_experiment
from bmpa_gui.state.task import Task
from bmpa_gui.widgets.basic import ask
from bmpa_gui.widgets.modal_task import run_modally
from bmpa_gui.widgets.page_window import PageWindow
from bmpa_gui.widgets.share_question import may_read

SESSIONS_MENU = "File/Earlier sessions"  # The SessionKeeper fills it.

Callback = Callable[[], object]


class DocumentCommands(QObject):
    """The commands that open whatever the user chooses, drops or pastes."""

    lesson_requested = Signal(str)  # The file that was opened is a lesson.
    study_requested = Signal(str)  # It is a saved study.

    def __init__(self, window: PageWindow, plugins: PluginCommands) -> None:
        super().__init__(window)
        self._window = window
        self._state = window.state
        self._document = window.state.document
        self._plugins = plugins
        self._recent = RecentFiles(window.settings)
        self._saving = SaveCommands(window, self._recent)
        self._noise: float | None = None  # that of the latest generated data
        self._add_commands()
        self._document.opened.connect(window.banner.hide)

    def _add_commands(self) -> None:
        commands, keys = self._window.commands, QKeySequence.StandardKey
        add = partial(commands.add, "File")
        add("New: the opening race", self._new, keys.New, on_every_page=True)
        add("Open…", self.choose, keys.Open, on_every_page=True)
        recent_menu = commands.menu("File/Open recent")
        recent_menu.aboutToShow.connect(lambda: self._recent.fill_menu(recent_menu, self.open_path))
        commands.menu(SESSIONS_MENU)
        add("Paste data", self._paste, keys.Paste)
        add("Import choices…", self._import_again)
        add("Hold out a test file…", self._choose_test_file)
        commands.separate("File")
        add("Save", self._saving.save, keys.Save)
        add("Save as…", self._saving.save_as, "Ctrl+Shift+S")

    def may_discard(self) -> bool:
        """Return whether the open experiment may be replaced, asking the user if need be."""
        return self._saving.may_discard()

    def choose(self) -> None:
        """Ask for a file of any kind, and open it."""
        if path := self._ask_for_file("Open data, an experiment, a study or a lesson"):
            self.open_path(path)

    def open_named(self, name: str) -> None:
        """Run the same lanes on a built-in data set."""
        if self._confirm_replace_and_show_race():
            self._state.loader.open(self._same_lanes_on(DataSource(name)))

    def open_from_study(self, experiment: Experiment, remark: str = "") -> None:
        """Open one of a study's runs, and offer the way back to the lanes that it replaces."""
        before = self._document.revision

        def bring_back() -> None:
            if self._confirm_replace_and_show_race(before.experiment):
                self._document.reopen(before)

        def offer_way_back(_: Dataset) -> None:
            self._document.mark_saved(None, without_drawing(self._document.experiment))
            text = f"{remark} This run has taken the place of your lanes.".strip()
            self._window.banner.show_notice(text, "Bring them back", bring_back)

        if self._confirm_replace_and_show_race(experiment):
            # It opens at its end, where the lane shows the number that was clicked.
            self._state.loader.open(experiment, LARGEST_STEP, then=offer_way_back)

    def open_path(self, path: str) -> None:
        """Open a file as data, an experiment, a study or a lesson, whichever it holds."""
        path = os.path.abspath(path)

        def on_read(content: Document | Literal["data", "study", "lesson"]) -> None:
            if isinstance(content, Document):
                if may_read(self._window, content.files, path):
                    self.open_document(content, path)
            elif content == "data":
                self._import_data(DataSource(path))
            elif content == "study":
                self._recent.add(path)
                self.study_requested.emit(path)
            else:
                self.lesson_requested.emit(path)

        task = Task(lambda _: _read_if_experiment(path), self)
        task.done.connect(on_read)
        self._state.tasks.start("Opening", task)

    def open_mime_data(self, data: QMimeData | None) -> None:
        """Open what was dropped or pasted: a file, the path of one, or a table as text."""
        files = [url.toLocalFile() for url in data.urls() if url.isLocalFile()] if data else []
        text = data.text() if data else ""
        path = _without_quotes(text.strip())
        if files:
            self.open_path(files[0])
        elif "\n" in text.strip():
            self._import_table(text)
        elif os.path.isfile(path):
            self.open_path(path)
        else:
            self._state.messages.show_error("That is neither a file on this computer nor a table.")

    def open_document(
        self, content: Document, path: str | None, then: Callback | None = None, name: str = ""
    ) -> None:
        """Open a saved experiment, and call `then`. Its Python code runs only with consent.

        `path` is its file, if it has one. The question calls it `name`, or else after that file.
        """

        def on_answered(left_out: Mapping[str, str]) -> None:
            experiment = without_lanes_of(content.experiment, left_out)
            opened = replace(content, experiment=with_loaded_names(experiment, content.plugins))
            self._find_data_and_open(opened, path, then, is_whole=not left_out)

        self._plugins.ask_and_load(name or Path(str(path)).name, content.plugins, on_answered)

    def _find_data_and_open(
        self, content: Document, path: str | None, then: Callback | None, is_whole: bool
    ) -> None:
        experiment = self._with_moved_files_found(content.experiment)
        if experiment is None:
            return
        if content.experiment.test and not experiment.test:
            is_whole = False

        def on_opened(dataset: Dataset) -> None:
            if path:
                self._recent.add(path)
            if then:
                then()
            if content.fingerprint and content.fingerprint != dataset.fingerprint:
                self._window.banner.show_notice(
                    f"{dataset.name} has changed since this experiment was saved, "
                    "so the results may differ."
                )

        if self._confirm_replace_and_show_race():
            # Save must never overwrite the file with only a part of what it held.
            save_path = path if is_whole else None
            self._state.loader.open(experiment, content.step, path=save_path, then=on_opened)

    def _with_moved_files_found(self, experiment: Experiment) -> Experiment | None:
        """Ask where any missing data file has gone. Return None if the user gives up."""
        moved: dict[str, str] = {}
        sources: dict[str, Any] = {}
        for field, other_answers in (("data", []), ("test", ["Open without it"])):
            source = getattr(experiment, field)
            for file in files_of(source) if source else ():
                if file in moved or os.path.exists(file):
                    continue
                question = f"Where is {Path(file).name}?"
                detail = f"It is no longer at {file}."
                answer = ask(self._window, question, detail, "Find it…", *other_answers)
                if answer == "Open without it":
                    source = None
                    break
                if not (answer and (found := self._ask_for_file(question))):
                    return None
                moved[file] = found
            sources[field] = source and with_moved(source, moved)
        return replace(experiment, **sources)

    def _new(self) -> None:
        if self._confirm_replace_and_show_race():
            self._state.loader.open(opening_experiment())

    def _paste(self) -> None:
        self.open_mime_data(QGuiApplication.clipboard().mimeData())

    def _import_table(self, text: str) -> None:
        copies = DataCopies("pasted")

        def tidy_up() -> None:
            Task(lambda _: copies.delete_unless_kept(), self).start()

        try:
            path = run_modally(self._window, "Pasting", partial(copies.write_table, text))
        except BmpaError as error:
            self._state.messages.show_error(error_message(error))
            tidy_up()
            return
        dialog = self._import_data(DataSource(path), then=copies.keep)
        dialog.finished.connect(lambda _: tidy_up())

    def _import_data(self, source: DataSource, then: Callback | None = None) -> QDialog:
        def open_imported(chosen: DataSource, dataset: Dataset) -> None:
            if self._confirm_replace_and_show_race():
                self._document.open(self._same_lanes_on(chosen), dataset)
                self._recent.add(source.name)
                if then:
                    then()

        return self._show_import_dialog(source, open_imported)

    def _import_again(self) -> None:
        source = self._document.experiment.data
        if is_file(source):
            self._show_import_dialog(source, self._change_import_choices)
        else:
            self._state.messages.show_status("Import choices are for data from a file.")

    def _show_import_dialog(
        self, source: DataSource, then: Callable[[DataSource, Dataset], None]
    ) -> QDialog:
        from bmpa_gui.importing.import_dialog import ImportDialog

        dialog = ImportDialog(source, self._window)

        def on_accepted() -> None:
            if dialog.dataset is not None:
                then(dialog.source, dialog.dataset)

        dialog.accepted.connect(on_accepted)
        dialog.finished.connect(dialog.deleteLater)
        dialog.open()
        return dialog

    def _change_import_choices(self, source: DataSource, dataset: Dataset) -> None:
        """Read the open file in another way. This is an edit, so the rest of the set-up stays."""
        document = self._document
        before = document.revision
        frame = self._state.playback.frame
        old_dataset = frame.stream.dataset if frame else dataset

        def on_checked(result: Reimported) -> None:
            if document.revision is not before:
                return  # The user has gone on to something else.
            document.open(
                result.experiment,
                dataset,
                self._state.playback.step,
                colour_indices=before.colour_indices,
            )
            document.mark_saved(before.origin.path, before.origin.saved_experiment)
            if result.notes:
                self._window.banner.show_notice(" ".join(result.notes))

        task = Task(partial(reimported, before.experiment, old_dataset, source, dataset), self)
        task.done.connect(on_checked)
        self._state.tasks.start("Loading", task)

    def _choose_test_file(self) -> None:
        if path := self._ask_for_file("Choose a file to measure the held-out error on"):
            reading = self._document.experiment.data.reading
            self._document.edit(test=DataSource(path, reading=reading))
            self._state.view.change(metric="holdout")

    def _confirm_replace_and_show_race(self, successor: Experiment | None = None) -> bool:
        """Return whether another experiment may be opened, and if so show the Race page."""
        if not self._saving.may_discard(successor):
            return False
        self._window.show_page(RACE)
        return True

    def _same_lanes_on(self, data: DataSource) -> Experiment:
        """Return the present lanes on other data. A lesson's lanes are not carried over."""
        in_lesson = self._state.view.options.in_lesson
        base = opening_experiment() if in_lesson else self._document.experiment
        if base.is_generated:
            self._noise = base.data.noise
        if Experiment(data).is_generated:
            data = replace(data, noise=self._noise)
        elif base.is_generated and self._noise not in (0, CATALOGUE[base.data.name].noise):
            self._state.messages.show_status(
                "The label noise is kept for generated data. On this data, Y adds noise."
            )
        budget = budget_for(data, base)
        return Experiment(
            data, base.lanes, budget, kernel=base.kernel, seed=base.seed, memory=base.memory
        )

    def _ask_for_file(self, title: str) -> str:
        path, _ = QFileDialog.getOpenFileName(self._window, title, self._recent.folder)
        return path


def _read_if_experiment(path: str) -> Document | Literal["data", "study", "lesson"]:
    """Return the saved experiment in a file, or else say what kind of file it is."""
    if not os.path.exists(path):
        raise BmpaError(f"there is no file {path}")
    stored_format = experiment_file.stored_format(path)
    if stored_format == experiment_file.FORMAT:
        return experiment_file.open_document(path, allow_shares=True)  # The caller asks first.
    if stored_format == experiment_file.STUDY_FORMAT:
        return "study"
    return "lesson" if stored_format else "data"


def _without_quotes(path: str) -> str:
    """Return a path without the quotes that Explorer or a terminal puts around it."""
    is_quoted = path.startswith(('"', "'")) and path.endswith(path[0])
    return path[1:-1] if is_quoted else path
