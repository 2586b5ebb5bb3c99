"""Yellow highlights, which show what the symbol under the pointer stands for."""

from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen

from bmpa_gui.widgets.theme import Colours, faded, theme

YELLOW = "#ffd400"
_LINE_WIDTH = 12  # pixels


def highlight_colour(colours: Colours) -> QColor:
    """Return the colour of a highlight, through which text and marks stay readable."""
    return faded(YELLOW, 0.38 if colours.is_dark else 0.6)


def highlight_line(painter: QPainter, line: QLineF, colours: Colours) -> None:
    """Paint a broad highlight along a line."""
    pen = QPen(highlight_colour(colours), theme.px(_LINE_WIDTH))
    pen.setCapStyle(Qt.PenCapStyle.RoundCap)
    painter.setPen(pen)
    painter.drawLine(line)


def highlight_link(painter: QPainter, line: QLineF, width: float, colours: Colours) -> None:
    """Paint an opaque highlight of this width along a line, with an edge that shows on a map."""
    for pen in (theme.pen(colours.text, width + 1.2, opacity=0.55), theme.pen(YELLOW, width)):
        painter.setPen(pen)
        painter.drawLine(line)


def highlight_box(painter: QPainter, box: QRectF, colours: Colours) -> None:
    """Paint a highlight that fills a box."""
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(highlight_colour(colours))
    painter.drawRoundedRect(box, 3, 3)


def highlight_frame(painter: QPainter, box: QRectF, colours: Colours) -> None:
    """Paint a highlight just inside the edge of a box."""
    width = theme.px(_LINE_WIDTH) / 2
    painter.setPen(QPen(highlight_colour(colours), width))
    painter.setBrush(Qt.BrushStyle.NoBrush)
    painter.drawRect(box.adjusted(width / 2, width / 2, -width / 2, -width / 2))


def highlight_marker(painter: QPainter, centre: QPointF, radius: float, colours: Colours) -> None:
    """Paint a highlight around a marker of this radius. Its edge sets it off from the map."""
    width = theme.px(3)
    painter.setBrush(Qt.BrushStyle.NoBrush)
    for pen in (QPen(faded(colours.text, 0.55), width + 1.5), QPen(QColor(YELLOW), width)):
        painter.setPen(pen)
        painter.drawEllipse(centre, radius + width, radius + width)
