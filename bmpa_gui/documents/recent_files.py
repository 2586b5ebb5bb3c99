"""The files that were opened last."""

import os
from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QSettings
from PySide6.QtWidgets import QMenu

from bmpa_gui.widgets.basic import literal

_MOST_RECENT = 10


class RecentFiles:
    """The list behind File ▸ Open recent. It is kept in the user's settings."""

    def __init__(self, settings: QSettings) -> None:
        self._settings = settings

    @property
    def paths(self) -> list[str]:
        """The files, the most recent first."""
        return str(self._settings.value("recent", "")).splitlines()

    @property
    def folder(self) -> str:
        """The folder in which a file dialog should start."""
        return os.path.dirname(self.paths[0]) if self.paths else ""

    def add(self, path: str) -> None:
        """Put a file at the top of the list."""
        path = os.path.abspath(path)
        paths = [path, *(other for other in self.paths if other != path)]
        self._settings.setValue("recent", "\n".join(paths[:_MOST_RECENT]))

    def fill_menu(self, menu: QMenu, open_path: Callable[[str], None]) -> None:
        """Replace the menu's items with one for each file."""
        menu.clear()
        for path in self.paths:
            menu.addAction(literal(path), partial(open_path, path))
        if menu.isEmpty():
            menu.addAction("Nothing yet").setEnabled(False)
