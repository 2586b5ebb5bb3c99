"""The small widgets of the Study page."""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QBoxLayout, QLabel, QMenu, QSizePolicy, QWidget

from bmpa_gui.widgets.basic import Button, column, label, row


def wrapping_label(text: str = "", role: str = "") -> QLabel:
    """Return a label that fills its row and wraps, but never widens its panel."""
    widget = label(text, role, wrap=True)
    policy = widget.sizePolicy()
    policy.setHorizontalPolicy(QSizePolicy.Policy.Ignored)
    widget.setSizePolicy(policy)
    return widget


def add_button(purpose: str, fill_menu: Callable[[QMenu], None]) -> Button:
    """Return an "Add…" button whose menu is filled anew each time it opens."""
    button = Button("Add…", role="link")
    button.setAccessibleName(purpose)
    button.setPopupMode(Button.ToolButtonPopupMode.InstantPopup)
    menu = QMenu(button)
    menu.aboutToShow.connect(menu.clear)
    menu.aboutToShow.connect(lambda: fill_menu(menu))
    button.setMenu(menu)
    return button


def remove_button(on_click: Callable[[], object]) -> Button:
    """Return a small button with a cross."""
    return Button("Remove", on_click, "close", "link")


def widget_with(layout: QBoxLayout) -> QWidget:
    """Return a widget that holds the layout, so that the two can be deleted together."""
    widget = QWidget()
    widget.setLayout(layout)
    return widget


def clear_layout(layout: QBoxLayout) -> None:
    """Delete all widgets in the layout."""
    while item := layout.takeAt(0):
        if widget := item.widget():
            widget.hide()
            widget.deleteLater()


class EditableList(QWidget):
    """A list with a title, an "Add…" menu, and a button to remove each entry.

    The only remaining entry cannot be removed.
    """

    removed = Signal(int)

    def __init__(self, title: str, fill_menu: Callable[[QMenu], None]) -> None:
        super().__init__()
        self.add_button = add_button(f"Add to {title}", fill_menu)
        self.names: list[str] = []
        self.remove_buttons: list[Button] = []
        self._rows = column(spacing=1)
        self.setLayout(
            column(row(wrapping_label(title, "title"), self.add_button), self._rows, spacing=3)
        )

    def show_names(self, names: Sequence[str]) -> None:
        """Show these entries."""
        if list(names) == self.names:
            return
        self.names = list(names)
        self.remove_buttons = [
            remove_button(partial(self.removed.emit, i)) for i in range(len(names))
        ]
        clear_layout(self._rows)
        for name, button in zip(names, self.remove_buttons, strict=True):
            button.setAccessibleName(f"Remove {name}")
            self._rows.addWidget(widget_with(row(wrapping_label(name), button)))
            button.setVisible(len(names) > 1)
