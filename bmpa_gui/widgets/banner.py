"""The bar above the page that shows one message until it is dismissed."""

from collections.abc import Callable

from PySide6.QtCore import Qt

from bmpa_gui.widgets.basic import Button, Pane, label, row, set_role


class Banner(Pane):
    """A notice or an error, with at most one button that acts on it."""

    def __init__(self) -> None:
        super().__init__("notice")
        self.words = label(wrap=True)
        self.words.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self._act: Callable[[], object] | None = None
        self.action = Button("", self._on_action, role="call")
        self.dismiss = Button("Dismiss", self.hide, "close")
        layout = row(self.words, self.action, self.dismiss, margins=(14, 3, 8, 3))
        layout.setStretch(0, 1)
        self.setLayout(layout)
        self.hide()

    @property
    def shows_error(self) -> bool:
        """Whether the latest message is an error, and not a notice."""
        return bool(self.property("role") == "problem")

    def show_notice(
        self, text: str, action: str = "", act: Callable[[], object] | None = None
    ) -> None:
        """Show a message and, if `act` is given, a button named `action` that calls it."""
        self._show("notice", text, action, act)

    def show_error(self, text: str) -> None:
        """Show a message in the colours of an error."""
        self._show("problem", text, "", None)

    def _show(self, role: str, text: str, action: str, act: Callable[[], object] | None) -> None:
        set_role(self, role)
        self.words.setText(text)
        self._act = act
        self.action.setText(action)
        self.action.setAccessibleName(action)
        self.action.setVisible(act is not None)
        self.show()

    def _on_action(self) -> None:
        self.hide()
        if self._act:
            self._act()
