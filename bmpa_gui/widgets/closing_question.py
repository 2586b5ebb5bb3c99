"""The question before closing, when an autosaved file cannot be written."""

from PySide6.QtWidgets import QWidget

from bmpa.errors import BmpaError, error_message
from bmpa_gui.state.autosave import AutosavedFile
from bmpa_gui.widgets.basic import ask
from bmpa_gui.widgets.modal_task import run_modally


def write_before_closing(parent: QWidget, file: AutosavedFile, work: str, remedy: str) -> bool:
    """Write a file now, or else ask. Return False if the user wants to stay.

    `work` names what would be lost, and `remedy` says how else to keep it.
    """
    while file.has_unwritten_content:
        try:
            run_modally(parent, "Saving", file.write_now)
            reason = file.problem
        except BmpaError as error:
            reason = error_message(error)
        if reason:
            question = f"{work} cannot be saved, and will be lost if you close now."
            answer = ask(parent, question, f"{reason}\n\n{remedy}", "Try again", "Close anyway")
            if answer != "Try again":
                return answer == "Close anyway"
    return True
