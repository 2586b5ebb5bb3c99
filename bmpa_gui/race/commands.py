"""The Race page's place in the window, and the commands that choose its charts."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QMenu

from bmpa.pictures.frames import Frame
from bmpa_gui.charts.chart import Chart
from bmpa_gui.charts.chart_page import ChartPage
from bmpa_gui.charts.chart_registry import chart_names, chart_specs
from bmpa_gui.race.charts.importance import ImportanceRow
from bmpa_gui.race.drawing import DrawingBar, DrawingMode
from bmpa_gui.race.page import RACE, RacePage
from bmpa_gui.state.view import METRICS
from bmpa_gui.widgets.page_window import PageWindow

__all__ = ["RACE", "RaceCommands"]

_ROWS_SETTING = "rows"
_METRIC_KEYS = {"cumulative": "C", "windowed": "W", "holdout": "T"}
_LAST_NUMBER_KEY = 9
_KEY_ZOOM = 2


class RaceCommands(QObject):
    """The owner of the Race page, which remembers its rows between starts."""

    def __init__(self, window: PageWindow, choose_rule: Callable[[int], None]) -> None:
        super().__init__(window)
        self._window = window
        self._view = window.state.view
        self._previous_curves = window.state.previous_curves
        self._restore_rows()
        self.page = RacePage(window.state)
        self.page.menu_requested.connect(window.pop_chart_menu)
        self.page.rule_requested.connect(choose_rule)
        window.add_page(RACE, lambda: self.page, "Ctrl+1")
        self._drawing_mode = DrawingMode(window.state.document, self._view)
        self._importance_row = ImportanceRow(window.state, self)
        self.drawing = DrawingBar(window)
        self.page.painted.connect(self.drawing.add_point)
        window.chart_menu.connect(self._fill_chart_menu)
        window.closing.connect(self._remember_rows)
        self._labels_persist = False
        window.state.playback.frame_ready.connect(self._switch_no_change)

    def add_view_commands(self) -> None:
        """Add the charts to the View menu, and the keys for their options."""
        commands = self._window.commands
        add = partial(commands.add, "View")
        commands.separate("View")
        for number, spec in enumerate(chart_specs(), 1):
            keys = [str(number)] if number <= _LAST_NUMBER_KEY else []
            is_shown = partial(self._is_shown, spec.name)
            add(spec.title, partial(self._toggle_row, spec.name), *keys, checked=is_shown)
        add = partial(add, in_menu=False)  # The charts have buttons or gestures for these.
        add("Maximise the next row", self._maximise_next, "Z")
        for metric, title in METRICS.items():
            add(f"{title} rate", partial(self._view.change, metric=metric), _METRIC_KEYS[metric])
        for option, title, key in (
            ("reference", "Reference without a budget", "U"),
            ("no_change", "No-change baseline", "N"),
            ("each_removal", "Error of each removal", "Shift+R"),
            ("whole_membership", "Who is stored, whole run", "Shift+W"),
        ):
            add(title, partial(self._view.toggle, option), key)
        add("Zoom in on time", partial(self._zoom_time, 1 / _KEY_ZOOM), "Ctrl++", "Ctrl+=")
        add("Zoom out of time", partial(self._zoom_time, _KEY_ZOOM), "Ctrl+-")

    def _switch_no_change(self, frame: Frame) -> None:
        """Draw no-change for as long as labels persist. In between, the user's choice holds."""
        if self._view.options.in_lesson:
            self._labels_persist = self._view.options.no_change
        elif frame.stream.labels_persist != self._labels_persist:
            self._labels_persist = frame.stream.labels_persist
            self._view.change(no_change=self._labels_persist)

    def _is_shown(self, name: str) -> bool:
        return name in self._view.options.rows

    def _zoom_time(self, factor: float) -> None:
        """Zoom around the playhead, or around the nearest step that is shown."""
        if frame := self._window.state.playback.frame:
            start, stop = self._view.options.time_range or (0, frame.axis_end)
            around = max(start, min(frame.step, stop))
            self._view.zoom_time((start, stop), around, factor, frame.axis_end)

    def _toggle_row(self, name: str) -> None:
        self._view.change(rows=self._view.options.rows ^ {name}, maximised=None)

    def _maximise_next(self) -> None:
        page = self._window.pages[self._window.page]
        if isinstance(page, ChartPage):
            page.maximise_next()

    def _fill_chart_menu(self, menu: QMenu, chart: Chart, name: str, lane: int | None) -> None:
        if chart not in self.page.charts():
            return
        text = "Show all charts" if self._view.options.maximised else "Maximise"
        menu.addAction(text, partial(self.page.toggle_maximised, name, lane))
        text = "Hide this chart" if lane is None else "Hide this row"
        menu.addAction(text, partial(self._toggle_row, name))
        if not self._previous_curves.is_empty:
            menu.addAction("Clear the previous curves", self._previous_curves.clear)

    def _restore_rows(self) -> None:
        saved = str(self._window.settings.value(_ROWS_SETTING, "")).split()
        names = [name for name in chart_names() if name in saved]
        if not names:
            names = [spec.name for spec in chart_specs() if spec.shown_at_first]
        self._view.change(rows=frozenset(names))

    def _remember_rows(self) -> None:
        if not self._view.options.in_lesson:  # A lesson's rows are not the user's choice.
            rows = self._drawing_mode.usual_rows
            self._window.settings.setValue(_ROWS_SETTING, " ".join(sorted(rows)))
