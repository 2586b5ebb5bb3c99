"""The small chart above a slider, which shows what each of its values would give."""

import html
import math
from collections.abc import Sequence

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt, QTimer
from PySide6.QtGui import (
    QHideEvent,
    QPainter,
    QShowEvent,
    QWheelEvent,
)
from PySide6.QtWidgets import QSizePolicy, QToolTip

from bmpa.study.preview import LanePreview, SettingPreview
from bmpa.units import percent
from bmpa_gui.charts.plot_chart import Line, PlotChart
from bmpa_gui.race.previews.trade_offs import TradeOffs
from bmpa_gui.state.document import ExperimentDocument
from bmpa_gui.state.lane_titles import lane_title
from bmpa_gui.widgets import painting
from bmpa_gui.widgets.control import Control, Slider, slider_stops
from bmpa_gui.widgets.painting import Align
from bmpa_gui.widgets.theme import LANE_SYMBOLS, theme

_SYMBOLS = {"budget": "B", "memory": "memory", "gamma": "γ"}
_TICKS: dict[str, dict[float, str]] = {
    "budget": {1: "1", 10: "10", 100: "100", 1000: "1,000"},
    "memory": {1e3: "1 kB", 1e4: "10 kB", 1e5: "100 kB", 1e6: "1 MB"},
    "gamma": {1 / 256: "1/256", 1 / 16: "1/16", 1: "1", 16: "16", 256: "256"},
}
_AXIS_TOPS = (0.02, 0.04, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 1.0)  # each has a round half
_HEADROOM = 1.02  # times the highest grid line
_LABEL_INSET = 4
_LABEL_PLACES = (1, 0, 0.85, 0.15, 0.7, 0.3, 0.5)  # across the plot, the most wanted first
_TYPE_SIZE = 0.8
_OUTDATED_OPACITY = 0.3
_REPAINT_DELAY = 90  # milliseconds, so that the race answers a slider before these charts do


class PreviewChart(PlotChart):
    """Every lane's final mistake rate against the setting of a Control.

    Each value lies above its place on the slider, and a click chooses it. The preview is worked
    out only while the chart is on screen.
    """

    grid_axes = ("left", "bottom")

    def __init__(
        self, control: Control, document: ExperimentDocument, trade_offs: TradeOffs
    ) -> None:
        super().__init__(f"Final mistake rate against {control.param.title}")
        self._control = control
        self._name = control.param.name
        self._stops = slider_stops(control.param)
        self._document = document
        self._trade_offs = trade_offs
        self._hovered: float | None = None  # one of the preview's values
        self._shown: object = None
        self._labels_end = 0  # the pixel at which the y axis's labels end
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self._repaint_timer = QTimer(self, singleShot=True, interval=_REPAINT_DELAY)
        self._repaint_timer.timeout.connect(self._follow_preview)
        trade_offs.changed.connect(self._repaint_soon)
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)
        self.restyle()

    @property
    def preview(self) -> SettingPreview | None:
        """The preview that is plotted."""
        return self._trade_offs.preview(self._name)

    @property
    def caption(self) -> str:
        """The line above the plot, which says on which examples the rates were measured."""
        preview = self.preview
        if preview and preview.is_prefix:
            return f"Mistake rate on the first {preview.examples:,} steps"
        return "Final mistake rate"

    @property
    def background(self) -> str:
        return self.colours.panel

    def x_of(self, value: float) -> float:
        """Return the pixel at which the middle of the slider's handle is, for a value."""
        return self.to_pixel(self._stop_of(value), 0).x()

    def restyle(self) -> None:
        # The lanes' colours are chosen to be read on the surface, and not on a usual tooltip.
        colours = self.colours
        self.setStyleSheet(
            f"QToolTip {{ background: {colours.surface}; color: {colours.text}; "
            f"border: 1px solid {colours.border}; }}"
        )
        super().restyle()

    def left_axis_width(self) -> float:
        return 0  # The plot is as wide as the slider, so the labels are inside it.

    def lay_out(self) -> None:
        if not self.isVisible():
            return
        self.set_margins(top=painting.line_height(_TYPE_SIZE), right=0)
        preview = self.preview
        lanes = preview.lanes if preview else ()
        highest = max((rate for lane in lanes for rate in lane.rates if rate > 0), default=0)
        top = next(top for top in _AXIS_TOPS if top >= highest)
        last = len(self._stops) - 1
        beyond = Slider.EDGE * last / max(self.area.width() - 2 * Slider.EDGE, 1)
        self.set_spans((-beyond, last + beyond), (0, _HEADROOM * top))
        ticks = {self._stop_of(value): words for value, words in _TICKS[self._name].items()}
        self.axis("bottom").set_labels(names=ticks)
        # The empty first line puts each label below its grid line.
        levels = {rate: f"\n{100 * rate:.0f} %" for rate in (top / 2, top)}
        self.axis("left").set_labels(names=levels)
        self.axis("left").setVisible(preview is not None)
        lines = self._curves(preview) if preview else []
        self.show_lines(lines)
        self._move_labels_off_the_curves(top, lines)
        self.redraw()

    def paint_under(self, painter: QPainter) -> None:
        painter.fillRect(self.area, self.colours.surface)

    def paint_over(self, painter: QPainter) -> None:
        line = painting.line_height(_TYPE_SIZE)
        self._write(painter, QRectF(0, -line, self.width(), line), self.caption)
        preview = self.preview
        if preview is None:
            self._write(painter, self.area, "Fills in when there is time", Align.AlignHCenter)
            return
        painter.setOpacity(self._opacity)
        present = self._present_value()
        for value, colour in ((self._hovered, self.colours.faint), (present, self.colours.text)):
            if value is not None:
                painter.setPen(theme.pen(colour))
                painter.drawLine(QLineF(self.x_of(value), 0, self.x_of(value), self.area.height()))
        for lane in preview.lanes:
            symbol = LANE_SYMBOLS[self._document.colour_indices[lane.lane]]
            for value, rate in zip(preview.values, lane.rates, strict=True):
                if value in (present, self._hovered) and not math.isnan(rate):
                    at = self.to_pixel(self._stop_of(value), rate)
                    painting.marker(painter, at, symbol, theme.px(8), self._colour(lane))

    def pointer_moved(self, buttons: Qt.MouseButton) -> None:
        self._hovered = None if self.pointer is None else self._value_near(self.pointer.x())
        preview = self.preview
        if self._hovered is not None and preview and not self._trade_offs.is_outdated(self._name):
            # Beside the chart, so that it does not cover the curves.
            beside = self.mapToGlobal(self.rect().topRight())
            QToolTip.showText(beside, self._hover_text(preview, self._hovered), self, self.rect())
        self.redraw()

    def pressed(self, pixel: QPointF) -> None:
        self._control.changed.emit(self._control.param.parse(self._value_near(pixel.x())))

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()  # The sidebar scrolls.

    def showEvent(self, event: QShowEvent) -> None:
        self.show_axes("left", "bottom")
        self.place_area()
        self._trade_offs.want_preview(self._name, self._stops)

    def hideEvent(self, event: QHideEvent) -> None:
        self._trade_offs.want_preview(self._name, ())

    @property
    def _opacity(self) -> float:
        return _OUTDATED_OPACITY if self._trade_offs.is_outdated(self._name) else 1.0

    def _stop_of(self, value: float) -> float:
        """Return a value's place on the x axis, which counts the slider's stops."""
        return float(np.interp(math.log(value), np.log(self._stops), range(len(self._stops))))

    def _follow_preview(self) -> None:
        shown = (self.preview, self._opacity, self._present_value(), self._document.colour_indices)
        if shown != self._shown:
            self._shown = shown
            self.lay_out()

    def _repaint_soon(self) -> None:
        if not self._repaint_timer.isActive():
            self._repaint_timer.start()

    def _present_value(self) -> float | None:
        """Return the setting's value, or None if it is beyond the slider's ends."""
        value: float | None = getattr(self._document.experiment, self._name)
        return value if value and self._stops[0] <= value <= self._stops[-1] else None

    def _value_near(self, x: float) -> float:
        """Return the nearest value that has been tried, or the nearest stop if none has."""
        values = self.preview.values if self.preview else self._stops
        return min(values, key=lambda value: abs(self.x_of(value) - x))

    def _colour(self, lane: LanePreview) -> str:
        return theme.colours.lane(self._document.colour_indices[lane.lane])

    def _lane_titles(self) -> Sequence[str]:
        lanes = self._document.experiment.lanes
        if any(self._name in lane.params for lane in lanes):
            # The race's titles would then name the slider's present value, not the hovered one.
            return [lane_title(lane) for lane in lanes]
        return self._document.lane_titles

    def _hover_text(self, preview: SettingPreview, value: float) -> str:
        place = preview.values.index(value)
        titles = self._lane_titles()
        rows = []
        for lane in preview.lanes:
            rate = lane.rates[place]
            no_rate = "fails"
            if value in lane.too_slow_at:
                no_rate = "too slow"
            elif value in lane.too_large_at:
                no_rate = "over the memory"
            figure = no_rate if math.isnan(rate) else percent(rate)
            title = html.escape(titles[lane.lane])
            remark = "" if lane.affected else f" (at any {_SYMBOLS[self._name]})"
            rows.append(
                f'<tr style="color: {self._colour(lane)}"><td align="right"><b>{figure}</b></td>'
                f"<td>&nbsp;{title}{remark}</td></tr>"
            )
        setting = f"{_SYMBOLS[self._name]} = {self._control.param.text(value)}"
        examples = f"{'the first' if preview.is_prefix else 'all'} {preview.examples:,} examples"
        return (
            f'<div style="white-space: pre"><b>{setting}</b>: mistakes on {examples}'
            f"<table>{''.join(rows)}</table>Click to go there.</div>"
        )

    def _write(
        self, painter: QPainter, box: QRectF, words: str, align: Align = Align.AlignLeft
    ) -> None:
        painting.text(painter, box, words, theme.colours.muted, align, _TYPE_SIZE)

    def _curves(self, preview: SettingPreview) -> list[Line]:
        stops = np.array([self._stop_of(value) for value in preview.values])
        pens = [
            theme.pen(self._colour(lane), 1.5, not lane.affected, self._opacity)
            for lane in preview.lanes
        ]
        return [
            Line(stops, np.array(lane.rates), pen)
            for lane, pen in zip(preview.lanes, pens, strict=True)
        ]

    def _move_labels_off_the_curves(self, top: float, lines: Sequence[Line]) -> None:
        """Move the y axis's labels across the plot, to where the fewest curves pass them."""
        width = painting.text_width("100 %", _TYPE_SIZE)
        reach = painting.line_height(_TYPE_SIZE) / 2
        levels = np.array([[self.to_pixel(0, rate).y() + reach] for rate in (top / 2, top)])
        curves = [self.to_pixels(line.x, line.y) for line in lines]

        def crossings(right: float) -> int:
            xs = np.arange(right - width, right)
            return sum(int((abs(np.interp(xs, *each.T) - levels) < reach).any()) for each in curves)

        room = self.area.width() - width - _LABEL_INSET
        right = min((width + share * room for share in _LABEL_PLACES), key=crossings)
        if round(right) != self._labels_end:
            self._labels_end = round(right)
            self.axis("left").setStyle(tickLength=0, tickTextOffset=-self._labels_end)
