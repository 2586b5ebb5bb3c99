"""Small parts of the form."""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import (
    QBoxLayout,
    QHBoxLayout,
    QLabel,
    QMenu,
    QSizePolicy,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

from bmpa_gui.icons import icon
from bmpa_gui.theme import theme


def label(text: str = "", role: str = "") -> QLabel:
    """It wraps, never widens its panel, and shows any text as it is."""
    made = QLabel(text, textFormat=Qt.TextFormat.PlainText, wordWrap=True)
    made.setProperty("role", role)
    policy = made.sizePolicy()
    policy.setHorizontalPolicy(QSizePolicy.Policy.Ignored)
    made.setSizePolicy(policy)
    return made


def menu_link(text: str, fill: Callable[[QMenu], None]) -> QToolButton:
    """Its menu is filled anew each time it opens."""
    button = QToolButton(popupMode=QToolButton.ToolButtonPopupMode.InstantPopup)
    button.setText(text)
    button.setProperty("role", "link")
    menu = QMenu(button)
    menu.aboutToShow.connect(menu.clear)
    menu.aboutToShow.connect(lambda: fill(menu))
    button.setMenu(menu)
    return button


def remove_button(what: str) -> QToolButton:
    button = QToolButton()
    button.setIcon(icon("close", theme.colours.faint))
    button.setAccessibleName(f"Remove {what}")
    button.setStyleSheet("QToolButton { padding: 0 }")
    return button


def row(*widgets: QWidget) -> QHBoxLayout:
    """The first takes the spare width."""
    layout = QHBoxLayout()
    layout.setContentsMargins(0, 0, 0, 0)
    layout.setSpacing(4)
    for widget in widgets:
        layout.addWidget(widget, int(widget is widgets[0]))
    return layout


def clear(layout: QBoxLayout) -> None:
    while item := layout.takeAt(0):
        if widget := item.widget():
            widget.hide()
            widget.deleteLater()


class Picks(QWidget):
    """A titled list that things are added to from a menu. Its last entry cannot be removed."""

    removed = Signal(int)

    def __init__(self, title: str, fill: Callable[[QMenu], None]) -> None:
        super().__init__()
        self.add = menu_link("Add…", fill)
        self.add.setAccessibleName(f"Add to {title}")
        self.names: list[str] = []
        self.buttons: list[QToolButton] = []
        self._rows = QVBoxLayout()
        self._rows.setSpacing(1)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(3)
        layout.addLayout(row(label(title, "title"), self.add))
        layout.addLayout(self._rows)

    def show_names(self, names: Sequence[str]) -> None:
        if list(names) == self.names:
            return
        self.names, self.buttons = list(names), list(map(remove_button, names))
        clear(self._rows)
        for index, (name, button) in enumerate(zip(names, self.buttons, strict=True)):
            line = QWidget()
            line.setLayout(row(label(name), button))
            button.setVisible(len(names) > 1)
            button.clicked.connect(partial(self._remove, index))
            self._rows.addWidget(line)

    def _remove(self, index: int, *_: object) -> None:
        self.removed.emit(index)
