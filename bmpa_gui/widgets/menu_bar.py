"""The window's commands and its menu bar. A command's key works while the bar is hidden."""

from collections.abc import Callable, Mapping
from functools import partial

from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMainWindow, QMenu

MENUS = ("File", "Edit", "Play", "Lanes", "Interfere", "View", "Lessons", "Help")


class Commands:
    """The window's menus and the actions of all commands, whether a menu lists them or not."""

    def __init__(self, window: QMainWindow) -> None:
        self._window = window
        self._menus: dict[str, QMenu] = {}
        self.actions: dict[str, QAction] = {}  # by "Menu/Text"
        self._need_run_in_view: list[QAction] = []
        self._page_acts: Mapping[str, Callable[[], object]] = {}
        for name in MENUS:
            text = "L&anes" if name == "Lanes" else f"&{name}"  # Alt+L opens Lessons.
            self._menus[name] = window.menuBar().addMenu(text)

    def menu(self, path: str) -> QMenu:
        """Return a menu, or a submenu such as "File/Export", which is made when first named."""
        if path not in self._menus:
            parent, _, name = path.rpartition("/")
            self._menus[path] = self.menu(parent).addMenu(name)
        return self._menus[path]

    def add(
        self,
        path: str,
        text: str,
        act: Callable[[], object],
        *keys: str | QKeySequence.StandardKey,
        checked: Callable[[], bool] | None = None,
        on_every_page: bool = False,
        in_menu: bool = True,
        before: str = "",
    ) -> QAction:
        """Add a command to the menu at `path`, and return its action.

        `checked` is asked for its tick whenever the menu opens. Unless it works `on_every_page`,
        the command is disabled on pages that do not show the run. One that is not `in_menu` has
        only its keys, which F1 lists under `path`. It goes last, or `before` the entry named.
        """
        action = QAction(text, self._window, checkable=checked is not None)
        action.setShortcuts([QKeySequence(key) for key in keys])
        action.triggered.connect(lambda: self._page_acts.get(f"{path}/{text}", act)())
        self._window.addAction(action)
        if before:
            self.menu(path).insertAction(self.actions[f"{path}/{before}"], action)
        elif in_menu:
            self.menu(path).addAction(action)
        if checked:
            self.menu(path).aboutToShow.connect(partial(_update_tick, action, checked))
        if not on_every_page:
            self._need_run_in_view.append(action)
        self.actions[f"{path}/{text}"] = action
        return action

    def separate(self, path: str) -> None:
        """Add a separator to a menu."""
        self.menu(path).addSeparator()

    def set_page(self, shows_run: bool, page_acts: Mapping[str, Callable[[], object]]) -> None:
        """Enable the commands that work on the page that is now on screen.

        `page_acts` has what some of them do on this page instead, each under its "Menu/Text".
        """
        self._page_acts = page_acts
        taken_over = [self.actions[name] for name in page_acts]
        for action in self._need_run_in_view:
            action.setEnabled(shows_run or action in taken_over)


def _update_tick(action: QAction, checked: Callable[[], bool]) -> None:
    action.setChecked(checked())
