"""This module holds the base of every chart: axes, and a plotting area to paint in."""

import math
from collections.abc import Sequence

import numpy as np
from PySide6.QtCore import QEvent, QPoint, QPointF, QRect, QRectF, Qt, Signal
from PySide6.QtGui import (
    QColor,
    QContextMenuEvent,
    QMouseEvent,
    QNativeGestureEvent,
    QPainter,
    QPaintEvent,
    QResizeEvent,
    QShowEvent,
    QSinglePointEvent,
    QWheelEvent,
)
from PySide6.QtWidgets import QApplication, QSizePolicy, QWidget

from bmpa.pictures.frames import Frame
from bmpa.types import Floats, Ints
from bmpa_gui.charts.lane_chart import LaneChartData
from bmpa_gui.widgets import painting
from bmpa_gui.widgets.theme import Colours, colours_of, theme

Ticks = Sequence[tuple[float, str]]  # each tick's value and label
Span = tuple[float, float]  # the two ends of an axis
TICK_SIZE = 0.82  # of the type of tick labels
_TICK_LENGTH = 3
_LABEL_GAP = 7  # pixels between the left axis and its labels
_ZOOM_PER_NOTCH = 0.8  # of the span remains after one notch of the wheel
_NOTCH = 120  # eighths of a degree, in which Qt reports a turn of the wheel
_PINCH = Qt.NativeGestureType.ZoomNativeGesture


def round_ticks(low: float, high: float, most: int) -> list[float]:
    """Return at most about `most` ticks, spaced by 1, 2 or 5 times a power of ten."""
    least_gap = (high - low) / max(most, 1)
    decade = 10.0 ** math.floor(math.log10(least_gap))
    gap = next(digit * decade for digit in (1, 2, 5, 10) if digit * decade >= least_gap * 0.999)
    first = math.ceil(low / gap - 1e-9)
    last = math.floor(high / gap + 1e-9)
    return [multiple * gap for multiple in range(first, last + 1)]


def count_text(count: float, largest: float = 0) -> str:
    """Return a count in short form, such as "20k", to match the `largest` count on its axis."""
    if count >= 999_500:
        return f"{count / 1e6:.3g}M"
    if count and max(count, largest) >= 10_000:
        return f"{count / 1e3:.3g}k"
    return f"{count:,.0f}"


def bottom_axis_height() -> int:
    """Return the pixels that a bottom axis and its labels take."""
    return math.ceil(painting.line_height(TICK_SIZE)) + _TICK_LENGTH + 1


class Chart(QWidget):
    """A Chart is a themed plot. A subclass paints in `paint_under` and `paint_over`.

    A subclass calls `restyle` at the end of its constructor, and takes every colour from
    `self.colours`. Pixel positions count from the top left corner of the plotting area.
    """

    double_clicked = Signal()
    menu_requested = Signal(object)  # the position on the screen
    resized = Signal()  # The plotting area has a new size.

    def __init__(self, name: str) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self.setMouseTracking(True)
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.origin = QPoint()  # where the plotting area begins within the widget
        self.area = QRectF(0, 0, 1, 1)  # the plotting area
        self.message = ""  # shown in the middle, in place of data
        self.pointer: QPointF | None = None  # while it is over the plotting area
        self.spans: tuple[Span, Span] = ((0.0, 1.0), (0.0, 1.0))
        self._ticks: dict[str, Ticks] = {}
        self._shown_axes = {"left", "bottom"}
        self._left_axis_width = 0
        self._styled_colours: Colours | None = None
        self._drag_position: QPointF | None = None  # while the left button is down
        self._is_dragging = False
        theme.changed.connect(self.restyle)

    @property
    def colours(self) -> Colours:
        """The colours to paint in."""
        return colours_of(self)

    # For subclasses to override

    def show_frame(self, frame: Frame) -> None:
        """Show all lanes, if this is a Race chart that they share."""

    def show_lane(self, shown: LaneChartData) -> None:
        """Show one lane, if this is a Race chart that each lane has."""

    def lay_out(self) -> None:
        """Set the spans and ticks for the present size. Resizing and restyling call this."""

    def paint_under(self, painter: QPainter) -> None:
        """Paint the data."""

    def paint_over(self, painter: QPainter) -> None:
        """Paint what lies in front of the data, such as names and the pointer's card."""

    def pointer_moved(self, buttons: Qt.MouseButton) -> None:
        """React to a change of `pointer`."""
        self.redraw()

    def pressed(self, pixel: QPointF) -> None:
        """React to a press of the left button in the plotting area."""

    def clicked(self, pixel: QPointF) -> None:
        """React to a release of the left button that ends no drag."""

    def dragged(self, shift: QPointF) -> None:
        """React to a drag with the left button, which has moved by `shift` since the last call."""

    def wheel_turned(self, pixel: QPointF, factor: float) -> None:
        """React to the wheel or a pinch, which asks for `factor` times the span around `pixel`."""

    def stand_alone(self) -> None:
        """Show what the chart leaves to its neighbours, because it is exported without them."""

    def x_axis_length(self) -> float:
        """Return the number of pixels under which an exported x axis title is centred."""
        return self.area.width()

    # Axes

    def restyle(self) -> None:
        """Apply the colours and the size of type."""
        self._styled_colours = self.colours
        self._left_axis_width = math.ceil(painting.text_width("100 %", TICK_SIZE) + 12)
        self._place_area()

    def show_axis(self, side: str, shown: bool) -> None:
        """Show or hide the "left" or the "bottom" axis. The plotting area takes the room left."""
        if shown != (side in self._shown_axes):
            self._shown_axes ^= {side}
            self._place_area()

    def set_left_axis_width(self, width: float) -> None:
        """Set the room for the left axis and its labels, until the next restyling."""
        if math.ceil(width) != self._left_axis_width:
            self._left_axis_width = math.ceil(width)
            self._place_area()

    def set_spans(self, x: Span, y: Span) -> None:
        """Set the range of data that the plotting area covers."""
        if (x, y) != self.spans:
            self.spans = (x, y)
            self.update()

    def set_ticks(self, side: str, ticks: Ticks) -> None:
        """Set the ticks of the "left" or the "bottom" axis."""
        if ticks != self._ticks.get(side):
            self._ticks[side] = ticks
            self.update()

    def to_pixel(self, x: float, y: float) -> QPointF:
        """Return the pixel of a data point."""
        (left, right), (bottom, top) = self.spans
        across = float((x - left) / (right - left))
        down = float((top - y) / (top - bottom))
        return QPointF(across * self.area.width(), down * self.area.height())

    def to_pixels(self, x: Floats | Ints, y: Floats) -> Floats:
        """Return the pixels of many data points, one in each row."""
        (left, right), (bottom, top) = self.spans
        pixels = np.empty((len(x), 2))
        pixels[:, 0] = (x - left) * (self.area.width() / (right - left))
        pixels[:, 1] = (top - y) * (self.area.height() / (top - bottom))
        return pixels

    def to_data(self, pixel: QPointF) -> tuple[float, float]:
        """Return the data point at a pixel."""
        (left, right), (bottom, top) = self.spans
        across = pixel.x() / self.area.width()
        down = pixel.y() / self.area.height()
        return left + across * (right - left), top - down * (top - bottom)

    def to_box(self, left: float, bottom: float, width: float, height: float) -> QRectF:
        """Return the pixels that a rectangle of data covers."""
        return QRectF(self.to_pixel(left, bottom + height), self.to_pixel(left + width, bottom))

    # Painting

    def redraw(self, part: QRectF | None = None) -> None:
        """Have the plotting area painted again, or only a part of it."""
        box = self.area if part is None else part.intersected(self.area)
        self.update(box.toAlignedRect().translated(self.origin))

    def paint(self, painter: QPainter, part: QRect) -> None:
        """Paint a part of the widget, without its background, on the screen or for export."""
        to_paint = QRectF(part.translated(-self.origin))
        layers = [self.paint_under, self.paint_over, self._paint_message]
        painter.save()
        painter.translate(self.origin)
        if not self.area.contains(to_paint):
            self.paint_axes(painter)
        painter.setClipRect(self.area.intersected(to_paint), painting.INTERSECT)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        for paint_layer in layers:
            painter.save()
            paint_layer(painter)
            painter.restore()
        painter.restore()

    def paint_axes(self, painter: QPainter) -> None:
        """Paint the axes that are shown, which lie outside the plotting area."""
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
        if "left" in self._shown_axes:
            self._paint_left_ticks(painter)
        if "bottom" in self._shown_axes:
            self._paint_bottom_ticks(painter)

    def paint_grid(self, painter: QPainter, right: float | None = None) -> None:
        """Paint a faint line at each tick of the left axis, as far as the pixel `right`."""
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
        painter.setPen(QColor(self.colours.line))
        for value, _ in self._ticks.get("left", ()):
            y = self.to_pixel(0, value).y()
            painter.drawLine(QPointF(0, y), QPointF(right or self.area.width(), y))

    def paint_card(
        self, painter: QPainter, anchor: QPointF, lines: Sequence[tuple[str, str]]
    ) -> None:
        """Paint lines of (colour, text) in a box beside `anchor`, like a tooltip."""
        painting.card(painter, anchor, self.area, lines, self.colours)

    def paint_ring(
        self, painter: QPainter, at: QPointF, radius: float, colour: str, width: float = 1.6
    ) -> None:
        """Paint a circle, with an outline that sets it off from what is behind it."""
        painter.setBrush(Qt.BrushStyle.NoBrush)
        for pen in (theme.pen(self.colours.surface, width + 2), theme.pen(colour, width)):
            painter.setPen(pen)
            painter.drawEllipse(at, radius, radius)

    def paint_cross(self, painter: QPainter, at: QPointF, radius: float, colour: str) -> None:
        """Paint a diagonal cross, with an outline that sets it off from what is behind it."""
        for pen in (theme.pen(self.colours.surface, 4), theme.pen(colour, 1.8)):
            painter.setPen(pen)
            for arm in (QPointF(radius, radius), QPointF(radius, -radius)):
                painter.drawLine(at - arm, at + arm)

    # Qt's events

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(event.rect(), QColor(self.colours.surface))
            self.paint(painter, event.rect())

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._place_area()

    def showEvent(self, event: QShowEvent) -> None:
        if self._styled_colours is not self.colours:  # It was made before it had a window.
            self.restyle()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        pixel = self._pixel_of(event)
        self.pointer = pixel if self.area.contains(pixel) else None
        if self._drag_position is not None and event.buttons() & Qt.MouseButton.LeftButton:
            shift = pixel - self._drag_position
            if self._is_dragging or shift.manhattanLength() >= QApplication.startDragDistance():
                self._is_dragging = True
                self._drag_position = pixel
                self.dragged(shift)
        self.pointer_moved(event.buttons())

    def mousePressEvent(self, event: QMouseEvent) -> None:
        pixel = self._pixel_of(event)
        if event.button() == Qt.MouseButton.LeftButton and self.area.contains(pixel):
            self._drag_position = pixel
            self._is_dragging = False
            self.pressed(pixel)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        pressed_at = self._drag_position
        if event.button() == Qt.MouseButton.LeftButton and pressed_at is not None:
            self._drag_position = None
            if not self._is_dragging:
                self.clicked(pressed_at)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self.double_clicked.emit()

    def wheelEvent(self, event: QWheelEvent) -> None:
        pixel = self._pixel_of(event)
        notches = event.angleDelta().y() / _NOTCH
        if notches and self.area.contains(pixel):
            self.wheel_turned(pixel, _ZOOM_PER_NOTCH**notches)

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QNativeGestureEvent) and event.gestureType() == _PINCH:
            self.wheel_turned(self._pixel_of(event), math.exp(-event.value()))
            return True
        return super().event(event)

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        self.menu_requested.emit(event.globalPos())

    def leaveEvent(self, event: QEvent) -> None:
        self.pointer = None
        self.pointer_moved(Qt.MouseButton.NoButton)

    def _pixel_of(self, event: QSinglePointEvent) -> QPointF:
        return event.position() - QPointF(self.origin)

    def _place_area(self) -> None:
        if self._styled_colours is None:
            return  # A subclass is still being constructed.
        left = self._left_axis_width if "left" in self._shown_axes else 0
        below = bottom_axis_height() if "bottom" in self._shown_axes else 0
        self.origin = QPoint(left, 1)
        self.area = QRectF(0, 0, max(self.width() - left - 1, 1), max(self.height() - below - 1, 1))
        self.lay_out()
        self.update()
        self.resized.emit()

    def _paint_left_ticks(self, painter: QPainter) -> None:
        colours = self.colours
        height = self.area.height()
        line = painting.line_height(TICK_SIZE)
        pen = theme.pen(colours.border)
        painter.setPen(pen)
        painter.drawLine(QPointF(-1, 0), QPointF(-1, height))
        for value, words in self._ticks.get("left", ()):
            y = self.to_pixel(0, value).y()
            if -1 <= y <= height + 1:
                painter.setPen(pen)
                painter.drawLine(QPointF(-1 - _TICK_LENGTH, y), QPointF(-1, y))
                box = QRectF(-self.origin.x(), y - line / 2, self.origin.x() - _LABEL_GAP, line)
                right = painting.Align.AlignRight
                painting.text(painter, box, words, colours.muted, right, TICK_SIZE)

    def _paint_bottom_ticks(self, painter: QPainter) -> None:
        colours = self.colours
        y = self.area.height()
        pen = theme.pen(colours.border)
        painter.setPen(pen)
        painter.drawLine(QPointF(-1, y), QPointF(self.x_axis_length(), y))
        for value, words in self._ticks.get("bottom", ()):
            x = self.to_pixel(value, 0).x()
            if -1 <= x <= self.area.width() + 1:
                painter.setPen(pen)
                painter.drawLine(QPointF(x, y), QPointF(x, y + _TICK_LENGTH))
                width = painting.text_width(words, TICK_SIZE)
                left = max(-self.origin.x(), min(x - width / 2, self.area.width() - width))
                box = QRectF(left, y + _TICK_LENGTH, width, painting.line_height(TICK_SIZE))
                painting.text(painter, box, words, colours.muted, size=TICK_SIZE)

    def _paint_message(self, painter: QPainter) -> None:
        if not self.message:
            return
        is_wide = self.area.width() > theme.px(700)
        painter.setFont(theme.font(1.15 if is_wide else painting.SMALL))
        flags = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap
        room = self.area.adjusted(6, 0, -6, 0)
        text_box = painter.boundingRect(room, flags, self.message)
        painter.fillRect(text_box.adjusted(-4, 0, 4, 0), QColor(self.colours.surface))
        painter.setPen(QColor(self.colours.muted))
        painter.drawText(room, flags, self.message)
