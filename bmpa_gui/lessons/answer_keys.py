"""The digit keys that pick a choice while a lesson asks for a prediction."""

from collections.abc import Callable

from PySide6.QtGui import QAction, QKeySequence

from bmpa.lessons.lesson import MOST_CHOICES
from bmpa_gui.widgets.page_window import PageWindow


class AnswerKeys:
    """Shortcuts that take the digits over from the commands that normally have them.

    Those must give their shortcuts up meanwhile, because Qt ignores a key that has two commands.
    """

    def __init__(self, window: PageWindow, choose: Callable[[int], None]) -> None:
        self._window = window
        self._enabled = False
        self._digits = [QKeySequence(str(index + 1)) for index in range(MOST_CHOICES)]
        self._suspended: dict[QAction, list[QKeySequence]] = {}
        self._actions = [QAction(window) for _ in self._digits]
        for index, action in enumerate(self._actions):
            action.triggered.connect(lambda _=False, index=index: choose(index))
            window.addAction(action)

    def set_enabled(self, enabled: bool) -> None:
        """Give the digits to the answers, or back to their usual commands."""
        if enabled == self._enabled:
            return
        self._enabled = enabled
        for action, digit in zip(self._actions, self._digits, strict=True):
            action.setShortcut(digit if enabled else QKeySequence())
        if enabled:
            for action in self._window.commands.actions.values():
                if action.shortcut() in self._digits:
                    self._suspended[action] = action.shortcuts()
                    action.setShortcuts([])
        else:
            for action, keys in self._suspended.items():
                action.setShortcuts(keys)
            self._suspended = {}
