"""The curved arrows along which a removed example's weight flows."""

import math

from PySide6.QtCore import QLineF, QPointF
from PySide6.QtGui import QColor, QPainter, QPainterPath, QPolygonF

from bmpa_gui.charts.highlight import YELLOW
from bmpa_gui.widgets.theme import Colours, theme

_LARGEST_BEND = math.radians(115)


def paint_arrow(
    painter: QPainter,
    line: QLineF,
    clearance: float,
    width: float,
    dashed: bool,
    colours: Colours,
    is_highlighted: bool = False,
) -> QPainterPath:
    """Paint an arrow along `line` that stops `clearance` pixels short of its end. Return its path.

    The largest share often goes to a very near example. So the shorter the line is, the more the
    arrow curves, and it always has room for its head.
    """
    head_length = theme.scale * (3.5 + 1.8 * width)
    shortest_straight = 2.5 * (clearance + head_length)
    bend = _LARGEST_BEND * math.sqrt(max(0.0, 1 - line.length() / shortest_straight))
    control_distance = max(line.length() / 3, (clearance + 4 * head_length) * math.sin(bend / 2))
    angle = math.atan2(line.dy(), line.dx())
    start_direction = QPointF(math.cos(angle - bend), math.sin(angle - bend))
    end_direction = QPointF(math.cos(angle + bend), math.sin(angle + bend))
    tip = line.p2() - end_direction * clearance
    head_base = tip - end_direction * head_length

    shaft = QPainterPath(line.p1())
    shaft.cubicTo(
        line.p1() + start_direction * control_distance,
        head_base - end_direction * control_distance * 0.5,
        head_base,
    )
    if is_highlighted:
        painter.strokePath(shaft, theme.pen(YELLOW, width + 6))
    painter.strokePath(shaft, theme.pen(colours.surface, width + 2, opacity=0.7))  # an outline
    painter.strokePath(shaft, theme.pen(colours.text, width, dashed))

    sideways = QPointF(-end_direction.y(), end_direction.x()) * head_length * 0.48
    painter.setPen(theme.pen(colours.surface, 0.6))
    painter.setBrush(QColor(colours.text))
    painter.drawPolygon(QPolygonF([tip, head_base + sideways, head_base - sideways]))
    shaft.lineTo(line.p2())
    return shaft
