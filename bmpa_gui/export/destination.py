"""Asking where to save an export, and writing the file in the background."""

import os
import re
from collections.abc import Callable
from pathlib import Path

from bmpa.files import refuse_to_overwrite, replacing
from bmpa.run.experiment import input_files
from bmpa.types import Progress
from bmpa_gui.state.app_state import AppState
from bmpa_gui.state.task import Task
from bmpa_gui.widgets.page_window import PageWindow
from bmpa_gui.widgets.save_dialog import choose_save_path

_FOLDER_SETTING = "export/folder"
_LONGEST_NAME = 80
_PICTURE_SUFFIXES = (".png", ".svg")


def choose_export_path(window: PageWindow, title: str, subject: str, suffix: str) -> str | None:
    """Ask for a file, and suggest one named after the data and `subject`. None means Cancel."""
    data_name = Path(window.state.document.experiment.data.name).name.partition(".")[0]
    name = "-".join(re.findall(r"\w+", f"{data_name} {subject}".lower()))
    folder = str(window.settings.value(_FOLDER_SETTING, ""))
    suggestion = os.path.join(folder, name[:_LONGEST_NAME] + suffix)
    file_types = f"{suffix.rpartition('.')[2].upper()} files (*{suffix})"
    other_suffixes = _PICTURE_SUFFIXES if suffix in _PICTURE_SUFFIXES else ()
    path = choose_save_path(window, title, suggestion, {file_types: suffix}, other_suffixes)
    if path:
        window.settings.setValue(_FOLDER_SETTING, os.path.dirname(path))
    return path


def save_in_background(
    state: AppState, path: str, write: Callable[[Path, Progress], object], remark: str = ""
) -> Task:
    """Start a task in which `write` fills a temporary file, which then replaces `path`.

    If the task fails or is cancelled, `path` stays as it was. `remark` follows "Saved …".
    """
    inputs = input_files(state.document.experiment)

    def work(progress: Progress) -> None:
        refuse_to_overwrite(path, inputs)
        with replacing(path) as draft:
            write(draft, progress)
            progress(1)  # This is the last chance to cancel.

    task = Task(work, state.tasks)
    task.done.connect(lambda _: state.messages.show_status(f"Saved {path}{remark}"))
    state.tasks.start(f"Saving {Path(path).name}", task)
    return task
