"""The question before a saved file leads the window to another computer."""

from collections.abc import Iterable
from pathlib import Path

from PySide6.QtWidgets import QWidget

from bmpa.formats.stored_paths import files_on_other_shares
from bmpa_gui.widgets.basic import ask


def may_read(parent: QWidget, files: Iterable[str], named_in: str) -> bool:
    """Return whether the files that a saved file names may be read. Ask about those on a share."""
    remote = files_on_other_shares(files, named_in)
    if not remote:
        return True
    question = f"{Path(named_in).name} names files on another computer. Connect to it?"
    warning = "That computer learns your user name. Connect only to one that you trust."
    detail = "\n".join([*remote, "", warning])
    return ask(parent, question, detail, "Do not open", "Connect") == "Connect"
