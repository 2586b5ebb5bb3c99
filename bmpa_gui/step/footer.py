"""The line at the bottom of the Step page."""

from functools import partial

from PySide6.QtWidgets import QSizePolicy, QWidget

from bmpa_gui.state.view import ViewState
from bmpa_gui.step.formula_view import SymbolList
from bmpa_gui.widgets.basic import Button, row

_POINT = "Point at a symbol to see what it stands for."
_ENLARGE = "Double-click a stage to enlarge it."
_RESTORE = "Z goes to the next stage, and Esc shows them all."


class StepFooter(QWidget):
    """The meaning of the symbol under the pointer, and the button for the code."""

    def __init__(self, view: ViewState) -> None:
        super().__init__()
        self._view = view
        self.definition = SymbolList()
        self._code_button = Button("Show the code", partial(view.toggle, "step_code"), role="link")
        layout = row(self.definition, self._code_button)
        layout.setStretch(0, 1)
        self.setLayout(layout)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        view.changed.connect(self._name_button)
        self._name_button()

    def set_enlarged(self, is_enlarged: bool) -> None:
        """Give the hint that suits one enlarged stage, or all stages side by side."""
        self.definition.hint = f"{_POINT} {_RESTORE if is_enlarged else _ENLARGE}"
        self.definition.update()

    def _name_button(self) -> None:
        name = "Hide the code" if self._view.options.step_code else "Show the code"
        self._code_button.setText(name)
        self._code_button.setAccessibleName(name)
