"""Small marks painted in pixel coordinates, on top of a chart or in a plain widget."""

from collections.abc import Sequence

import numpy as np
import pyqtgraph as pg
from pyqtgraph.graphicsItems.ScatterPlotItem import Symbols
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFontMetricsF, QImage, QPainter, QPen, QTransform

from bmpa.types import Floats, Ints
from bmpa_gui.theme import faded, theme

Align = Qt.AlignmentFlag
ELIDE = Qt.TextElideMode.ElideRight
INTERSECT = Qt.ClipOperation.IntersectClip
SMALL = 0.88


def text(
    painter: QPainter,
    box: QRectF,
    words: str,
    colour: str,
    align: Qt.AlignmentFlag = Align.AlignLeft,
    size: float = SMALL,
    bold: bool = False,
) -> float:
    """One line, cut short with an ellipsis if need be. Returns its width."""
    painter.setFont(theme.font(size, bold))
    painter.setPen(QColor(colour))
    metrics = QFontMetricsF(painter.font())
    words = metrics.elidedText(words, ELIDE, box.width() + 1)
    painter.drawText(box, align | Align.AlignVCenter | Qt.TextFlag.TextDontClip, words)
    return metrics.horizontalAdvance(words)


def text_width(words: str, size: float = SMALL, bold: bool = False) -> float:
    return QFontMetricsF(theme.font(size, bold)).horizontalAdvance(words)


def line_height(size: float = SMALL) -> float:
    return QFontMetricsF(theme.font(size)).height() + 1


def card(
    painter: QPainter, anchor: QPointF, within: QRectF, lines: Sequence[tuple[str, str]]
) -> None:
    """Lines of (colour, words) on a backing, beside `anchor` on whichever side has room."""
    row, pad = line_height(), 5
    width = min(max(text_width(words) for _, words in lines) + 2 * pad, within.width())
    box = QRectF(anchor.x() + 8, anchor.y(), width, row * len(lines) + pad)
    if box.right() > within.right():
        box.moveLeft(max(within.left(), anchor.x() - 8 - width))
    box.moveTop(max(within.top(), min(box.top(), within.bottom() - box.height())))
    painter.setPen(theme.pen(theme.colours.border))
    painter.setBrush(faded(theme.colours.surface, 0.93))
    painter.drawRoundedRect(box, 4, 4)
    for index, (colour, words) in enumerate(lines):
        top = box.top() + pad / 2 + index * row
        text(painter, QRectF(box.left() + pad, top, width - 2 * pad, row), words, colour)


def marker(painter: QPainter, at: QPointF, symbol: str, size: float, colour: str) -> None:
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(QColor(colour))
    place = QTransform.fromTranslate(at.x(), at.y()).scale(size, size)
    painter.drawPath(place.map(Symbols[symbol]))


def ring(painter: QPainter, at: QPointF, radius: float, colour: str, width: float = 1.6) -> None:
    painter.setBrush(Qt.BrushStyle.NoBrush)
    for pen in (theme.pen(theme.colours.surface, width + 2), theme.pen(colour, width)):
        painter.setPen(pen)
        painter.drawEllipse(at, radius, radius)


def cross(painter: QPainter, at: QPointF, radius: float, colour: str) -> None:
    for pen in (theme.pen(theme.colours.surface, 4), theme.pen(colour, 1.8)):
        painter.setPen(pen)
        for arm in (QPointF(radius, radius), QPointF(radius, -radius)):
            painter.drawLine(at - arm, at + arm)


def dots(painter: QPainter, pixels: Floats, colour: QColor, size: float) -> None:
    """Many equal dots in one call, which a scatter item would style one by one."""
    if len(pixels):
        polygon = pg.functions.create_qpolygonf(len(pixels))
        pg.functions.ndarray_from_qpolygonf(polygon)[:] = pixels
        painter.setPen(QPen(colour, size, c=Qt.PenCapStyle.SquareCap))
        painter.drawPoints(polygon)


def as_image(pixels: Ints) -> QImage:
    """Premultiplied ARGB pixels as an image that owns its data."""
    height, width = pixels.shape
    data = np.ascontiguousarray(pixels).data
    return QImage(data, width, height, 4 * width, QImage.Format.Format_ARGB32_Premultiplied).copy()


def picture(painter: QPainter, image: QImage, box: QRectF, smooth: bool) -> None:
    painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, smooth)
    painter.drawImage(box, image)
