"""Saving the experiment, and the questions that come before unsaved work is lost."""

import os
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject

from bmpa.errors import BmpaError, error_message
from bmpa.formats import experiment_file
from bmpa.formats.session_file import is_unsaved_work
from bmpa.run.experiment import Experiment
from bmpa_gui.documents.recent_files import RecentFiles
from bmpa_gui.widgets.basic import ask
from bmpa_gui.widgets.modal_task import run_modally
from bmpa_gui.widgets.page_window import PageWindow
from bmpa_gui.widgets.save_dialog import choose_save_path


class SaveCommands(QObject):
    """Save and Save as, and the mark of unsaved changes in the window's title."""

    def __init__(self, window: PageWindow, recent: RecentFiles) -> None:
        super().__init__(window)
        self._window = window
        self._state = window.state
        self._document = window.state.document
        self._recent = recent
        self._document.changed.connect(self._update_title)
        self._document.saved.connect(self._update_title)

    def may_discard(self, successor: Experiment | None = None) -> bool:
        """Return whether the experiment may be replaced. Ask if it holds unsaved work.

        There is no question about a drawing that goes on in `successor`.
        """
        document = self._document
        points = document.experiment.data.points
        if not is_unsaved_work(document.experiment, document.saved_experiment, document.path):
            return True
        if document.path:
            question = f"Save your changes to {Path(document.path).name}?"
            detail = "They will be lost otherwise."
        elif successor and successor.data.points == points:
            return True
        else:
            question = "Save your drawing?"
            detail = f"Its {len(points):,} points will be lost otherwise."
        answer = ask(self._window, question, detail, "Save", "Discard")
        if answer == "Save":
            return self.save()
        return answer == "Discard"

    def save(self) -> bool:
        """Save to the experiment's file, or ask for one. Return whether it was saved."""
        path = self._document.path
        return self._write(path) if path else self.save_as()

    def save_as(self) -> bool:
        """Ask for a file and save to it. Return whether it was saved."""
        data_name = Path(self._document.experiment.data.name).name.partition(".")[0]
        start = self._document.path or os.path.join(
            self._recent.folder, data_name + experiment_file.SUFFIX
        )
        kinds = f"Experiments (*{experiment_file.SUFFIX} *.json)"
        title = "Save the experiment"
        path = choose_save_path(
            self._window, title, start, {kinds: experiment_file.SUFFIX}, [".json"]
        )
        return path is not None and self._write(path)

    def _write(self, path: str) -> bool:
        playback = self._state.playback
        fingerprint = playback.frame.stream.dataset.fingerprint if playback.frame else ""
        content = experiment_file.Document(self._document.experiment, playback.step, fingerprint)
        write = partial(experiment_file.save_document, content, path)
        try:
            run_modally(self._window, "Saving the experiment", write)
        except BmpaError as error:
            self._state.messages.show_error(error_message(error))
            return False
        self._document.mark_saved(path, content.experiment)
        self._recent.add(path)
        self._state.messages.show_status(f"Saved {path}")
        return True

    def _update_title(self) -> None:
        document = self._document
        name = Path(document.path or document.experiment.data.name).name
        name = name.replace("[*]", "[*][*]")  # Qt shows the mark for unsaved changes at [*].
        self._window.setWindowTitle(f"{name}[*] – BMPA Studio")
        is_worth_saving = bool(document.path or document.experiment.data.points)
        is_edited = document.experiment != document.saved_experiment
        self._window.setWindowModified(is_worth_saving and is_edited)
