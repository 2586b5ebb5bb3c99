"""The dialog that asks where to save a file. Every command that saves uses it."""

import os
from collections.abc import Collection, Mapping
from pathlib import Path

from PySide6.QtWidgets import QFileDialog, QWidget

from bmpa_gui.widgets.basic import ask


def choose_save_path(
    parent: QWidget,
    title: str,
    suggestion: str,
    suffixes: Mapping[str, str],
    other_suffixes: Collection[str] = (),
) -> str | None:
    """Return the absolute path that the user chooses, or None for Cancel.

    `suffixes` has the suffix for each of the dialog's filters. The chosen filter's suffix is added
    to a name that ends in none of them, nor in one of `other_suffixes`.
    """
    path, chosen = QFileDialog.getSaveFileName(parent, title, suggestion, ";;".join(suffixes))
    if not path:
        return None
    if not path.lower().endswith((*suffixes.values(), *other_suffixes)):
        first_suffix = next(iter(suffixes.values()))
        path += suffixes.get(chosen, first_suffix)
        # The dialog has asked only about replacing a file of the name that was typed.
        question = f"{Path(path).name} already exists."
        if os.path.exists(path) and not ask(parent, question, "Replace it?", "Replace"):
            return None
    return os.path.abspath(path)
