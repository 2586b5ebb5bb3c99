"""The Sandbox page's place in the window. The page is imported when it is first shown."""

from functools import partial

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QWidget

from bmpa_gui.widgets.page_window import PageWindow

SANDBOX = "Sandbox"


class SandboxCommands(QObject):
    """The command that opens the sandbox, which has a tab only while it is shown."""

    def __init__(self, window: PageWindow) -> None:
        super().__init__(window)
        self._window = window
        window.add_page(SANDBOX, self._make_page, "Ctrl+4", shows_run=False, has_tab=False)

    def _make_page(self) -> QWidget:
        from bmpa_gui.sandbox.page import SandboxPage
        from bmpa_gui.sandbox.sandbox_updater import SandboxUpdater

        window = self._window
        page = SandboxPage(window.state)
        for chart in page.all_charts:
            chart.menu_requested.connect(partial(window.pop_chart_menu, chart, "sandbox", None))
        updater = SandboxUpdater(window.state.sandbox, page)
        updater.image_ready.connect(page.show_image)
        updater.failed.connect(window.state.messages.show_error)
        updater.refresh()
        return page
