"""The small buttons beside a chart's title, which choose what it shows."""

from collections.abc import Callable
from functools import partial
from typing import Any

from PySide6.QtWidgets import QWidget

from bmpa_gui.state.view import ViewState
from bmpa_gui.widgets.basic import Button, row, tip


class OptionChips(QWidget):
    """A line of buttons that set view options, and are checked while those hold."""

    def __init__(self, view: ViewState) -> None:
        super().__init__()
        self._view = view
        self._chips: list[tuple[Button, dict[str, Any]]] = []
        self._row = row(spacing=1)
        self.setLayout(self._row)
        view.changed.connect(self._show_options)

    def add_choice(self, title: str, explanation: str, **options: Any) -> None:
        """Add a button that sets these options."""
        self._add(title, explanation, partial(self._view.change, **options), options)

    def add_switch(self, title: str, explanation: str, option: str) -> None:
        """Add a button that turns an option on and off."""
        self._add(title, explanation, partial(self._view.toggle, option), {option: True})

    def _add(
        self, title: str, explanation: str, act: Callable[[], None], options: dict[str, Any]
    ) -> None:
        button = Button(title, act, role="chip")
        button.setCheckable(True)
        button.setToolTip(tip(explanation))
        self._row.addWidget(button)
        self._chips.append((button, options))
        self._show_options()

    def _show_options(self) -> None:
        present = vars(self._view.options)
        for button, options in self._chips:
            button.setChecked(all(present[name] == value for name, value in options.items()))
