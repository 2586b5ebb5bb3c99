"""Text, lines, markers and images, painted in the pixels of a chart or a plain widget."""

from collections.abc import Sequence
from functools import cache, lru_cache

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import (
    QColor,
    QFont,
    QImage,
    QPaintEngine,
    QPainter,
    QPainterPath,
    QPen,
    QPolygonF,
    QTransform,
)

from bmpa.palette import CLASS_MARKERS, LANE_MARKERS
from bmpa.types import Floats, Ints
from bmpa_gui.widgets.theme import SMALL as SMALL
from bmpa_gui.widgets.theme import Colours, faded, theme

Align = Qt.AlignmentFlag
ELIDE = Qt.TextElideMode.ElideRight
INTERSECT = Qt.ClipOperation.IntersectClip
_SPARE_ROOM_BEFORE = {Align.AlignLeft: 0.0, Align.AlignHCenter: 0.5, Align.AlignRight: 1.0}
_FEW_POINTS = 60  # For more, pyqtgraph makes the segments faster than Python does.
_CARD_PADDING = 5
_CARD_OFFSET = 8  # pixels between a card and the point that it is about


def is_exporting(painter: QPainter) -> bool:
    """Return whether the painter records a picture that may be enlarged, and not pixels."""
    return painter.paintEngine().type() != QPaintEngine.Type.Raster


def text(
    painter: QPainter,
    box: QRectF,
    words: str,
    colour: str,
    align: Qt.AlignmentFlag = Align.AlignLeft,
    size: float = SMALL,
    bold: bool = False,
) -> float:
    """Paint one line of text, cut short with an ellipsis if need be, and return its width."""
    font, drop = _font_and_drop(size, bold, theme.scale)
    painter.setFont(font)
    painter.setPen(QColor(colour))
    width = text_width(words, size, bold)
    if width > box.width() + 1:
        words = theme.metrics(size, bold).elidedText(words, ELIDE, box.width() + 1)
        width = text_width(words, size, bold)
    # Text that is drawn at a point is much cheaper than text that Qt lays out in a box.
    left = box.left() + _SPARE_ROOM_BEFORE[align] * (box.width() - width)
    painter.drawText(QPointF(left, box.center().y() + drop), words)
    return width


def text_width(words: str, size: float = SMALL, bold: bool = False) -> float:
    """Return the width of a line of text in pixels."""
    return _measured_width(words, size, bold, theme.scale)


@lru_cache(maxsize=1024)
def _measured_width(words: str, size: float, bold: bool, scale: float) -> float:
    """Return the width of a text. The theme's scale is given because the answer depends on it."""
    return theme.metrics(size, bold).horizontalAdvance(words)


def baseline_drop(size: float = SMALL) -> float:
    """Return how many pixels the baseline of a line of text lies below its middle."""
    _, drop = _font_and_drop(size, False, theme.scale)
    return drop


@lru_cache(maxsize=256)
def _font_and_drop(size: float, bold: bool, scale: float) -> tuple[QFont, float]:
    metrics = theme.metrics(size)
    return theme.font(size, bold), (metrics.ascent() - metrics.descent()) / 2


def line_height(size: float = SMALL) -> float:
    """Return the height of a line of text in pixels."""
    return theme.metrics(size).height() + 1


def card(
    painter: QPainter,
    anchor: QPointF,
    within: QRectF,
    lines: Sequence[tuple[str, str]],
    colours: Colours,
) -> None:
    """Paint lines of (colour, text) in a box, on whichever side of `anchor` has room."""
    row = line_height()
    pad = _CARD_PADDING
    width = min(max(text_width(words) for _, words in lines) + 2 * pad, within.width())
    box = QRectF(anchor.x() + _CARD_OFFSET, anchor.y(), width, row * len(lines) + pad)
    if box.right() > within.right():
        box.moveLeft(max(within.left(), anchor.x() - _CARD_OFFSET - width))
    box.moveTop(max(within.top(), min(box.top(), within.bottom() - box.height())))
    painter.setPen(theme.pen(colours.border))
    painter.setBrush(faded(colours.surface, 0.93))
    painter.drawRoundedRect(box, 4, 4)
    for index, (colour, words) in enumerate(lines):
        top = box.top() + pad / 2 + index * row
        text(painter, QRectF(box.left() + pad, top, width - 2 * pad, row), words, colour)


def marker(
    painter: QPainter,
    at: QPointF,
    symbol: str,
    size: float,
    colour: str,
    outline: QPen | None = None,
) -> None:
    """Paint a lane's or a class's marker, `size` pixels wide."""
    painter.setPen(Qt.PenStyle.NoPen if outline is None else outline)
    painter.setBrush(QColor(colour))
    place = QTransform.fromTranslate(at.x(), at.y()).scale(size, size)
    painter.drawPath(place.map(marker_path(symbol)))


@cache
def marker_path(symbol: str) -> QPainterPath:
    """Return the outline of a marker of size 1 around the origin."""
    path = QPainterPath()
    if symbol == "o":
        path.addEllipse(QPointF(), 0.5, 0.5)
        return path
    corners = LANE_MARKERS.get(symbol) or CLASS_MARKERS[symbol]
    path.addPolygon(QPolygonF([QPointF(x, -y) for x, y in corners]))
    path.closeSubpath()
    return path


def line(painter: QPainter, pixels: Floats, pen: QPen) -> None:
    """Paint a line through the rows of `pixels`."""
    pen = QPen(pen)
    if is_exporting(painter) or pen.style() != Qt.PenStyle.SolidLine:
        pen.setJoinStyle(Qt.PenJoinStyle.RoundJoin)
        painter.strokePath(path_through(pixels), pen)
        return
    # Separate segments are many times faster than one thick path.
    if pen.color().alphaF() == 1:
        pen.setCapStyle(Qt.PenCapStyle.SquareCap)  # They overlap a little, which leaves no seams.
    if len(pixels) < _FEW_POINTS:
        painter.setPen(pen)
        xs, ys = pixels.T.tolist()
        painter.drawLines(list(map(QLineF, xs, ys, xs[1:], ys[1:])))
        return
    ends = np.repeat(pixels, 2, axis=0)[1:-1]
    painter.strokePath(pg.arrayToQPath(*ends.T, connect="pairs"), pen)


def path_through(pixels: Floats) -> QPainterPath:
    """Return a path through the rows of `pixels`, with a gap wherever one is not finite."""
    path: QPainterPath = pg.arrayToQPath(*pixels.T, connect="finite")
    return path


def as_image(pixels: Ints) -> QImage:
    """Return premultiplied ARGB pixels as an image that owns its data."""
    height, width = pixels.shape
    image = QImage(width, height, QImage.Format.Format_ARGB32_Premultiplied)
    np.frombuffer(image.bits(), np.uint32).reshape(height, width)[:] = pixels
    return image


def picture(painter: QPainter, image: QImage, box: QRectF, smooth: bool) -> None:
    """Paint an image, stretched to fill `box`."""
    painter.save()
    painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, smooth)
    # Antialiasing would only soften the image's edges, and it is slow.
    painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
    painter.drawImage(box, image)
    painter.restore()
