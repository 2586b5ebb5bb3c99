"""The control for the shared budget, which takes a number B or a size in bytes."""

from PySide6.QtCore import Signal

from bmpa.learners.params import MEMORY, Param
from bmpa_gui.widgets.control import Control, NumberField


class BudgetControl(Control):
    """The editor of B or the memory. Typed into either, "20" is B and "8kB" a memory.

    The sidebar has one for each, and shows the one that is in force.
    """

    other_typed = Signal(object)  # a valid value of the other parameter

    def __init__(self, param: Param, other: Param, help_text: str) -> None:
        super().__init__(param, help_text=help_text)
        self._other = other
        assert isinstance(self.editor, NumberField)
        self.editor.takes_unit = True

    def enter(self, text: str) -> None:
        """Pass typed text on as a memory if it ends with a unit, and otherwise as B."""
        has_unit = text[:1].isdigit() and text[-1:].isalpha()
        if has_unit == (self.param is MEMORY):
            super().enter(text)
        else:
            self.other_typed.emit(self.parse_typed(self._other, text))
