"""All that a page knows of the window: its state, menus, banner and tabs."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from PySide6.QtCore import QPoint, QSettings, Qt, Signal
from PySide6.QtWidgets import QMainWindow, QMenu, QSizePolicy, QStackedWidget, QWidget

from bmpa_gui.state.app_state import AppState
from bmpa_gui.state.autosave import Autosave
from bmpa_gui.widgets.banner import Banner
from bmpa_gui.widgets.basic import Button, column, row
from bmpa_gui.widgets.menu_bar import Commands


class _PageEntry(NamedTuple):
    """How to make a page, and whether it shows the running experiment."""

    make: Callable[[], QWidget]
    shows_run: bool


class PageWindow(QMainWindow):
    """A window that shows one page at a time. Pages add themselves and their commands to it.

    It knows no page. The main window, a subclass, lays out `tab_row`, `banner` and `page_area`.
    """

    page_changed = Signal(str)
    chart_menu = Signal(QMenu, object, str, object)  # a menu to fill, its chart, row and lane
    closing = Signal()

    def __init__(self, settings: QSettings) -> None:
        super().__init__()
        self.settings = settings
        self.state = AppState.create(self)
        self.autosave = Autosave(Path(settings.fileName()).parent, self.state.messages, self)
        self.commands = Commands(self)
        self.banner = Banner()
        self.page = ""  # the name of the page on screen
        self.pages: dict[str, QWidget] = {}  # those that have been made so far
        # By page: what some commands do instead while it is shown, each under its "Menu/Text".
        self.page_commands: dict[str, dict[str, Callable[[], object]]] = {}
        self.tabs: dict[str, Button] = {}
        self.tab_row = row(spacing=2)
        self._entries: dict[str, _PageEntry] = {}
        self._stack = QStackedWidget()
        self.page_area = column(self._stack, spacing=0)
        self.page_area.setStretch(0, 1)
        self.state.messages.error_posted.connect(self.banner.show_error)

    @property
    def run_in_view(self) -> bool:
        """Whether the page on screen shows the running experiment."""
        return self._entries[self.page].shows_run

    def add_page(
        self,
        name: str,
        make: Callable[[], QWidget],
        key: str,
        shows_run: bool = True,
        has_tab: bool = True,
    ) -> None:
        """Add a tab and a command for a page, which `make` builds when it is first shown.

        A page that does not show the running experiment has no sidebar and no timeline. Unless
        it `has_tab`, it is in the View menu, and its tab shows only while it is on screen.
        """
        self._entries[name] = _PageEntry(make, shows_run)
        tab = Button(name, lambda: self.show_page(name))
        tab.setCheckable(True)
        self.tabs[name] = tab
        self.tab_row.addWidget(tab)
        self.commands.add("View", name, tab.click, key, on_every_page=True, in_menu=not has_tab)
        if not has_tab:
            self.page_changed.connect(lambda page: tab.setVisible(page == name))

    def add_strip(self, strip: QWidget) -> None:
        """Add a bar just above the pages. The strip shows and hides itself."""
        self.page_area.insertWidget(self.page_area.count() - 1, strip)

    def show_page(self, name: str) -> None:
        """Bring a page to the front."""
        if name not in self.pages:
            self.pages[name] = self._entries[name].make()
            self._stack.addWidget(self.pages[name])
        if name != self.page:
            self.banner.hide()  # Its message was about the page that is being left.
        self.page = name
        # No page may widen the window while it is hidden, or before the sidebar has made room.
        for page in self.pages.values():
            _set_width_policy(page, QSizePolicy.Policy.Ignored)
        self._stack.setCurrentWidget(self.pages[name])
        for tab_name, tab in self.tabs.items():
            tab.setChecked(tab_name == name)
        if not self.run_in_view:
            self.state.playback.pause()
        self.commands.set_page(self.run_in_view, self.page_commands.get(name, {}))
        self.page_changed.emit(name)
        _set_width_policy(self.pages[self.page], QSizePolicy.Policy.Preferred)

    def pop_chart_menu(self, chart: QWidget, row: str, lane: int | None, at: QPoint) -> None:
        """Open a chart's context menu, which all who listen to `chart_menu` fill."""
        menu = QMenu(self)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.chart_menu.emit(menu, chart, row, lane)
        menu.popup(at)


def _set_width_policy(page: QWidget, policy: QSizePolicy.Policy) -> None:
    page.setSizePolicy(policy, page.sizePolicy().verticalPolicy())
