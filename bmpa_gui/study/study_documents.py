"""Saving the Study page's form, opening a saved study, and copying one as a command."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject
from PySide6.QtGui import QGuiApplication

from bmpa.cli import recipes
from bmpa.errors import BmpaError, error_message
from bmpa.formats.plugin_lanes import with_loaded_names, without_lanes_of
from bmpa.learners.registry import spec_of
from bmpa.study.study_file import STUDY_SUFFIX, StudyDocument, open_study, save_study
from bmpa_gui.state.task import Task
from bmpa_gui.study.page import StudyPage
from bmpa_gui.widgets.basic import ask
from bmpa_gui.widgets.page_window import PageWindow
from bmpa_gui.widgets.save_dialog import choose_save_path
from bmpa_gui.widgets.share_question import may_read

# It asks whether to run a file's plugins, and then calls a function with those that were left out.
LoadPlugins = Callable[[str, Mapping[str, str], Callable[[Mapping[str, str]], object]], None]


class StudyFiles(QObject):
    """The File menu's commands while the Study page is on screen."""

    def __init__(self, window: PageWindow, page: StudyPage, load_plugins: LoadPlugins) -> None:
        super().__init__(page)
        self._window = window
        self._messages = window.state.messages
        self._page = page
        self._load_plugins = load_plugins

    def save(self) -> None:
        """Save the form to the file that it came from, or ask for one."""
        path = self._page.form.values.path
        if path:
            self._write(path)
        else:
            self.save_as()

    def save_as(self) -> str | None:
        """Ask for a file, and save the form to it. Return its path if that succeeded."""
        values = self._page.form.values
        data_name = Path(values.bases[0].data.name).name.partition(".")[0]
        kinds = {f"Studies (*{STUDY_SUFFIX} *.json)": STUDY_SUFFIX}
        start = values.path or data_name + STUDY_SUFFIX
        path = choose_save_path(self._window, "Save the study", start, kinds, [".json"])
        return path if path and self._write(path) else None

    def open(self, path: str) -> None:
        """Fill the form in from a file, and show those of its runs that are stored."""
        task = Task(lambda _: _read(path), self)
        task.done.connect(partial(self._on_read, path))
        self._window.state.tasks.start("Opening", task)

    def copy_as_command(self) -> None:
        """Put a command that runs the form's study on the clipboard. It may need a saved file."""
        try:
            study = self._page.form.values.study()
            path = None
            if reason := recipes.why_flags_cannot_hold_study(study):
                question = f"A command's flags cannot hold {reason}."
                detail = "Save the study in a file, and the command will run that file."
                path = self.save_as() if ask(self._window, question, detail, "Save…") else None
                if path is None:
                    return
            command = recipes.study_as_command(study, path, program=recipes.installed_program())
        except BmpaError as error:
            self._messages.show_error(error_message(error))
        else:
            self._copy(command.text, command.description)

    def copy_as_python(self) -> None:
        """Put Python code that runs the form's study on the clipboard."""
        try:
            code = recipes.study_as_python(self._page.form.values.study())
        except BmpaError as error:
            self._messages.show_error(error_message(error))
        else:
            self._copy(code, "Python code that runs this study")

    def _copy(self, text: str, description: str) -> None:
        QGuiApplication.clipboard().setText(text)
        self._messages.show_status(f"Copied {description}.")

    def _write(self, path: str) -> bool:
        form = self._page.form
        try:
            save_study(form.values.saved(), path)
        except BmpaError as error:
            self._messages.show_error(error_message(error))
            return False
        form.set_values(replace(form.values, path=path))
        self._messages.show_status(f"Saved {path}")
        return True

    def _on_read(self, path: str, document: StudyDocument) -> None:
        if may_read(self._window, document.files, path):
            show = partial(self._show, path, document)
            self._load_plugins(Path(path).name, document.plugins, show)

    def _show(self, path: str, document: StudyDocument, left_out: Mapping[str, str]) -> None:
        bases = [without_lanes_of(base, left_out) for base in document.study.bases]
        bases = [with_loaded_names(base, document.plugins) for base in bases]
        study = replace(document.study, bases=tuple(bases))
        page = self._page
        page.clear_results()
        page.restore(study, study)
        # Save must never overwrite the file with only a part of what it held.
        page.form.set_values(replace(page.form.values, path=None if left_out else path))


def _read(path: str) -> StudyDocument:
    """Read a study's file, and look its learners up now, since importing River takes a while."""
    document = open_study(path, allow_shares=True)  # The caller asks first.
    for base in document.study.bases:
        for lane in base.lanes:
            with suppress(BmpaError):  # The form will say which learner is missing.
                spec_of(lane.learner)
    return document
