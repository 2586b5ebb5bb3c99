"""The base of every chart: an area to paint in, and the pointer over it."""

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

Span = tuple[float, float]  # the two ends of an axis
SMALL_TYPE = 0.82  # of ticks and notes, as a factor of the application's font
_ZOOM_PER_NOTCH = 0.8  # of the span remains after one notch of the wheel
_NOTCH = 120  # eighths of a degree, in which Qt reports a turn of the wheel
_PINCH = Qt.NativeGestureType.ZoomNativeGesture


def count_text(count: float, largest: float = 0) -> str:
    """Return a count in short form, such as "20k", to match the `largest` count on its axis."""
    if count >= 999_500:
        return f"{count / 1e6:.3g}M"
    if count and max(count, largest) >= 10_000:
        return f"{count / 1e3:.3g}k"
    return f"{count:,.0f}"


def caption_height() -> int:
    """Return the pixels that a bottom axis takes, or a line of figures in its place."""
    return math.ceil(painting.line_height(SMALL_TYPE)) + 4


class Chart(QWidget):
    """A themed picture without axes, which a subclass paints in `paint_under` and `paint_over`.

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
        """Set the spans for the present size. Resizing and restyling call this."""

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

    # The plotting area

    def restyle(self) -> None:
        """Apply the colours and the size of type."""
        self._styled_colours = self.colours
        self.place_area()

    def area_box(self) -> QRect:
        """Return the part of the widget that is the plotting area."""
        return self.rect().adjusted(0, 1, -1, 0)

    def place_area(self) -> None:
        """Move the plotting area to `area_box`, and lay the chart out in it."""
        if self._styled_colours is None:
            return  # A subclass is still being constructed.
        box = self.area_box()
        self.origin = box.topLeft()
        self.area = QRectF(0, 0, max(box.width(), 1), max(box.height(), 1))
        self.lay_out()
        self.redraw_all()
        self.resized.emit()

    def set_spans(self, x: Span, y: Span) -> None:
        """Set the range of data that the plotting area covers."""
        if (x, y) != self.spans:
            self.spans = (x, y)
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

    def redraw_all(self) -> None:
        """Have the plotting area painted again, and what is around it."""
        self.update()

    def paint(self, painter: QPainter, part: QRect) -> None:
        """Paint a part of the widget, without its background, on the screen or for export."""
        to_paint = QRectF(part.translated(-self.origin))
        layers = [self.paint_under, self.paint_over, self.paint_message]
        painter.save()
        painter.translate(self.origin)
        painter.setClipRect(self.area.intersected(to_paint), painting.INTERSECT)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        for paint_layer in layers:
            painter.save()
            paint_layer(painter)
            painter.restore()
        painter.restore()

    def mark_room(self) -> QRectF:
        """Return the pixels that `paint_over` may paint."""
        return self.area

    def paint_message(self, painter: QPainter) -> None:
        """Paint the message, if there is one."""
        if not self.message:
            return
        is_wide = self.width() > theme.px(700)
        painter.setFont(theme.font(1.15 if is_wide else painting.SMALL))
        flags = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap
        room = self.area.adjusted(6, 0, -6, 0)
        text_box = painter.boundingRect(room, flags, self.message)
        painter.fillRect(text_box.adjusted(-4, 0, 4, 0), QColor(self.colours.surface))
        painter.setPen(QColor(self.colours.muted))
        painter.drawText(room, flags, self.message)

    def paint_card(
        self, painter: QPainter, anchor: QPointF, lines: Sequence[tuple[str, str]]
    ) -> None:
        """Paint lines of (colour, text) in a box beside `anchor`, like a tooltip."""
        painting.card(painter, anchor, self.mark_room(), lines, self.colours)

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
        self.place_area()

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
