"""The Step page's place in the window, and that of the strip about a followed example.

Both are imported only when they are first needed, so that the window starts quickly.
"""

from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, QPoint
from PySide6.QtWidgets import QMenu, QWidget

from bmpa_gui.charts.chart import Chart
from bmpa_gui.widgets.page_window import PageWindow

if TYPE_CHECKING:
    from bmpa_gui.step.follow_strip import FollowStrip
    from bmpa_gui.step.page import StepPage

_STEP = "Step"


class StepCommands(QObject):
    """The window's Step tab, that page's chart menus and the follow strip."""

    def __init__(self, window: PageWindow) -> None:
        super().__init__(window)
        self._window = window
        self._state = window.state
        self._page: StepPage | None = None
        self._strip: FollowStrip | None = None
        window.add_page(_STEP, self._make_page, "Ctrl+2")
        add = partial(window.commands.add, "Step", in_menu=False)
        add("From dropped to projected", self._play_projection, "J")
        add("Code of the step", self._toggle_code, "Ctrl+U")
        window.chart_menu.connect(self._fill_chart_menu)
        window.page_changed.connect(self._refresh_strip)
        self._state.selection.changed.connect(self._refresh_strip)
        self._state.playback.frame_ready.connect(self._refresh_strip)

    def _make_page(self) -> QWidget:
        from bmpa_gui.step.page import StepPage
        from bmpa_gui.step.step_updater import StepUpdater

        self._page = StepPage(self._state)
        self._page.panel.menu_requested.connect(self._open_chart_menu)
        self._updater = StepUpdater(self._page, self._state)
        return self._page

    def _shows_code(self) -> bool:
        return self._window.page == _STEP and self._state.view.options.step_code

    def _toggle_code(self) -> None:
        self._state.view.change(step_code=not self._shows_code())
        self._window.show_page(_STEP)

    def _play_projection(self) -> None:
        scrubber = self._page.panel.scrubber if self._page else None
        if scrubber and scrubber.isVisible() and scrubber.isEnabled():
            scrubber.toggle()
        else:
            self._state.messages.show_status(
                "This plays the Project stage of the Step page. X goes to the next removal."
            )

    def _open_chart_menu(self, chart: Chart, position: QPoint) -> None:
        self._window.pop_chart_menu(chart, "step", self._state.selection.focus, position)

    def _fill_chart_menu(self, menu: QMenu, chart: Chart) -> None:
        if self._page is None or chart not in self._page.panel.charts:
            return
        panel = self._page.panel
        text = "Enlarge this stage" if panel.enlarged is None else "Show all stages"
        menu.addAction(text, partial(panel.toggle_enlarged, panel.stage_of(chart)))

    def _refresh_strip(self) -> None:
        if self._strip is None and self._state.selection.followed is not None:
            from bmpa_gui.step.follow_strip import FollowStrip

            self._strip = FollowStrip(self._state)
            self._window.add_strip(self._strip)
        if self._strip is not None:
            self._strip.refresh(self._window.run_in_view)
