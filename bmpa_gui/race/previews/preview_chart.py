"""This module is the small chart above a slider, which shows what each of its values would give."""

import html
import math
from collections.abc import Sequence

import numpy as np
from PySide6.QtCore import QEvent, QPointF, QRectF, Qt, QTimer
from PySide6.QtGui import (
    QHideEvent,
    QMouseEvent,
    QPainter,
    QPainterPath,
    QPaintEvent,
    QShowEvent,
)
from PySide6.QtWidgets import QToolTip, QWidget

from bmpa.study.preview import LanePreview, SettingPreview
from bmpa.units import percent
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
_LABEL_INSET = 4
_LABEL_PLACES = (1, 0, 0.85, 0.15, 0.7, 0.3, 0.5)  # across the plot, the most wanted first
_TYPE_SIZE = 0.8
_OUTDATED_OPACITY = 0.3
_REPAINT_DELAY = 90  # milliseconds, so that the race answers a slider before these charts do


class PreviewChart(QWidget):
    """A PreviewChart plots every lane's final mistake rate against the setting of a Control.

    Each value lies above its place on the slider, and a click chooses it. The preview is worked
    out only while the chart is on screen.
    """

    def __init__(
        self, control: Control, document: ExperimentDocument, trade_offs: TradeOffs
    ) -> None:
        super().__init__()
        self._control = control
        self._name = control.param.name
        self._stops = slider_stops(control.param)
        self._document = document
        self._trade_offs = trade_offs
        self._hovered: float | None = None  # one of the preview's values
        self.setMouseTracking(True)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setAccessibleName(f"Final mistake rate against {control.param.title}")
        self._repaint_timer = QTimer(self, singleShot=True, interval=_REPAINT_DELAY)
        self._repaint_timer.timeout.connect(self.update)
        trade_offs.changed.connect(self._repaint_soon)
        theme.changed.connect(self._restyle)
        self._restyle()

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

    def x_of(self, value: float) -> float:
        """Return the pixel at which the middle of the slider's handle is, for a value."""
        stop = np.interp(math.log(value), np.log(self._stops), range(len(self._stops)))
        share = float(stop) / (len(self._stops) - 1)
        return Slider.EDGE + share * (self.width() - 2 * Slider.EDGE)

    def showEvent(self, event: QShowEvent) -> None:
        self._trade_offs.want_preview(self._name, self._stops)

    def hideEvent(self, event: QHideEvent) -> None:
        self._trade_offs.want_preview(self._name, ())

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self._hovered = self._value_near(event.position().x())
        preview = self.preview
        if preview and not self._trade_offs.is_outdated(self._name):
            # Beside the chart, so that it does not cover the curves.
            beside = self.mapToGlobal(self.rect().topRight())
            QToolTip.showText(beside, self._hover_text(preview, self._hovered), self, self.rect())
        self.update()

    def leaveEvent(self, event: QEvent) -> None:
        self._hovered = None
        self.update()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            value = self._value_near(event.position().x())
            self._control.changed.emit(self._control.param.parse(value))

    def paintEvent(self, event: QPaintEvent) -> None:
        line = painting.line_height(_TYPE_SIZE)
        plot = QRectF(self.rect()).adjusted(0, line, 0, -line)
        preview = self.preview
        with QPainter(self) as painter:
            painter.fillRect(plot, theme.colours.surface)
            self._write(painter, QRectF(0, 0, self.width(), line), self.caption)
            self._paint_ticks(painter, plot)
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            if preview is None:
                self._write(painter, plot, "Fills in when there is time", Align.AlignHCenter)
                return
            if self._trade_offs.is_outdated(self._name):
                painter.setOpacity(_OUTDATED_OPACITY)
            self._paint_rates(painter, plot, preview)

    def _repaint_soon(self) -> None:
        if not self._repaint_timer.isActive():
            self._repaint_timer.start()

    def _restyle(self) -> None:
        # The lanes' colours are chosen to be read on the surface, and not on a usual tooltip.
        colours = theme.colours
        self.setStyleSheet(
            f"QToolTip {{ background: {colours.surface}; color: {colours.text}; "
            f"border: 1px solid {colours.border}; }}"
        )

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
            no_rate = "too slow" if value in lane.too_slow_at else "fails"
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

    def _paint_ticks(self, painter: QPainter, plot: QRectF) -> None:
        for value, words in _TICKS[self._name].items():
            x = self.x_of(value)
            painter.setPen(theme.pen(theme.colours.line))
            painter.drawLine(QPointF(x, plot.top()), QPointF(x, plot.bottom()))
            width = painting.text_width(words, _TYPE_SIZE)
            left = min(max(0, x - width / 2), self.width() - width)
            box = QRectF(left, plot.bottom(), width, self.height() - plot.bottom())
            self._write(painter, box, words)

    def _paint_upright(
        self, painter: QPainter, plot: QRectF, value: float | None, colour: str
    ) -> None:
        if value is not None:
            x = self.x_of(value)
            painter.setPen(theme.pen(colour))
            painter.drawLine(QPointF(x, plot.top()), QPointF(x, plot.bottom()))

    def _paint_rates(self, painter: QPainter, plot: QRectF, preview: SettingPreview) -> None:
        rates = [rate for lane in preview.lanes for rate in lane.rates if not math.isnan(rate)]
        top = next(top for top in _AXIS_TOPS if top >= max(rates, default=0))
        xs = [self.x_of(value) for value in preview.values]
        curves = [
            [plot.bottom() - plot.height() * rate / top for rate in lane.rates]
            for lane in preview.lanes
        ]
        self._paint_rate_axis(painter, plot, top, xs, curves)
        self._paint_upright(painter, plot, self._hovered, theme.colours.faint)
        self._paint_upright(painter, plot, self._present_value(), theme.colours.text)
        marked = (self._present_value(), self._hovered)
        for lane, ys in zip(preview.lanes, curves, strict=True):
            colour = self._colour(lane)
            painter.strokePath(_path(xs, ys), theme.pen(colour, 1.5, dashed=not lane.affected))
            symbol = LANE_SYMBOLS[self._document.colour_indices[lane.lane]]
            for value, x, y in zip(preview.values, xs, ys, strict=True):
                if value in marked and not math.isnan(y):
                    painting.marker(painter, QPointF(x, y), symbol, theme.px(8), colour)

    def _paint_rate_axis(
        self,
        painter: QPainter,
        plot: QRectF,
        top: float,
        xs: list[float],
        curves: list[list[float]],
    ) -> None:
        """Paint two grid lines. The plot has no margin, so their labels go where no curve is."""
        line = painting.line_height(_TYPE_SIZE)
        width = painting.text_width(f"{100 * top:.0f} %", _TYPE_SIZE) + _LABEL_INSET
        middle = plot.center().y()
        boxes = [QRectF(0, plot.top(), width, line), QRectF(0, middle - line / 2, width, line)]

        def crossings(left: float) -> int:
            return sum(_crosses(xs, ys, box.translated(left, 0)) for ys in curves for box in boxes)

        left = min((share * (plot.width() - width) for share in _LABEL_PLACES), key=crossings)
        for y, rate, box in ((plot.top(), top, boxes[0]), (middle, top / 2, boxes[1])):
            painter.setPen(theme.pen(theme.colours.line))
            painter.drawLine(QPointF(0, y), QPointF(plot.right(), y))
            painter.fillRect(box.translated(left, 1), theme.colours.surface)
            self._write(painter, box.translated(left, 0), f"{100 * rate:.0f} %", Align.AlignHCenter)


def _crosses(xs: list[float], ys: list[float], box: QRectF) -> bool:
    """Return whether the line through the points passes through a box."""
    heights = np.interp(np.arange(box.left(), box.right()), xs, ys)
    return bool(np.any((box.top() < heights) & (heights < box.bottom())))


def _path(xs: list[float], ys: list[float]) -> QPainterPath:
    """Return a line through the points, with a gap wherever y is NaN."""
    path = QPainterPath()
    is_drawing = False
    for x, y in zip(xs, ys, strict=True):
        if math.isnan(y):
            is_drawing = False
        elif is_drawing:
            path.lineTo(x, y)
        else:
            path.moveTo(x, y)
            is_drawing = True
    return path
