"""A learned kernel on a map, and the trails along which its points have moved."""

import numpy as np
from PySide6.QtCore import QLineF, QPointF, Qt
from PySide6.QtGui import QPainter, QPolygonF

from bmpa.types import Floats
from bmpa_gui.charts.chart import Chart
from bmpa_gui.widgets.theme import theme

_MOST_TRAILS = 50  # More would hide the map.
_TRAIL_OPACITY = 0.5


def paint_trails(painter: QPainter, chart: Chart, arrivals: Floats, places: Floats) -> None:
    """Paint a line from where each stored example arrived to where it has moved."""
    if not 0 < len(places) <= _MOST_TRAILS:
        return
    ends = np.hstack([chart.to_pixels(*arrivals.T), chart.to_pixels(*places.T)])
    painter.setPen(theme.pen(chart.colours.text, 1.2, opacity=_TRAIL_OPACITY))
    painter.drawLines([QLineF(*line) for line in ends.tolist()])


def paint_outline(painter: QPainter, chart: Chart, outline: Floats) -> None:
    """Paint the kernel's ellipse, with an edge that sets it off from what is behind it."""
    polygon = QPolygonF([QPointF(x, y) for x, y in chart.to_pixels(*outline.T).tolist()])
    painter.setBrush(Qt.BrushStyle.NoBrush)
    edge = theme.pen(chart.colours.surface, 3.6, opacity=0.6)
    for pen in (edge, theme.pen(chart.colours.text, 1.6, dashed=True)):
        painter.setPen(pen)
        painter.drawPolygon(polygon)
