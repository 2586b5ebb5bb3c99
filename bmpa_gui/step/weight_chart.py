"""The sparkline of the followed example's weight in one lane."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF, QSize, Qt
from PySide6.QtGui import QPainter, QPaintEvent, QPolygonF
from PySide6.QtWidgets import QSizePolicy, QWidget

from bmpa.pictures.frames import Curve
from bmpa_gui.widgets import painting
from bmpa_gui.widgets.formatting import number_text
from bmpa_gui.widgets.theme import LANE_SYMBOLS, colours_of, faded, theme

_PLOT_HEIGHT = 25  # pixels
_TITLE_INDENT = 14  # It leaves room for the lane's marker.
_TITLE_GAP = 6


class WeightChart(QWidget):
    """A lane's title, and below it a weight over time or else a message."""

    def __init__(self) -> None:
        super().__init__()
        self.curve: Curve | None = None
        self.message = ""
        self._title = ""
        self._colour_index = 0
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)

    def set_lane(self, title: str, colour_index: int) -> None:
        """Say which lane the next curve or message is about."""
        self._title = title
        self._colour_index = colour_index

    def show_curve(self, curve: Curve) -> None:
        """Show the weight after each of some steps. There must be at least one."""
        self.curve = curve
        self.message = ""
        self.setAccessibleName(f"{self._title}: weight")
        self.update()

    def show_message(self, message: str) -> None:
        """Show a few words in place of a curve."""
        self.curve = None
        self.message = message
        self.setAccessibleName(f"{self._title}: {message}")
        self.update()

    def sizeHint(self) -> QSize:
        return QSize(40, round(painting.line_height()) + theme.px(_PLOT_HEIGHT))

    def paintEvent(self, event: QPaintEvent) -> None:
        colours = colours_of(self)
        lane_colour = colours.lane(self._colour_index)
        symbol = LANE_SYMBOLS[self._colour_index % len(LANE_SYMBOLS)]
        line = painting.line_height()
        indent = theme.px(_TITLE_INDENT)
        title_box = QRectF(indent, 0, self.width() - indent, line)
        plot = QRectF(2, line + 3, self.width() - 6, self.height() - line - 4)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            marker_centre = QPointF(theme.px(5), line / 2)
            painting.marker(painter, marker_centre, symbol, theme.px(9), lane_colour)
            if self.curve is None:
                painting.text(painter, plot, self.message, colours.muted)
            else:
                text = self._weight_text(self.curve, title_box.width())
                right = painting.Align.AlignRight
                width = painting.text(painter, title_box, text, colours.muted, right)
                title_box.adjust(0, 0, -width - _TITLE_GAP, 0)
                _paint_staircase(painter, self.curve, plot, lane_colour)
            painting.text(painter, title_box, self._title, colours.text, bold=True)

    def _weight_text(self, curve: Curve, width: float) -> str:
        """Return the first and the last weight, or only the last if the title needs the room."""
        last = number_text(curve.values[-1])
        both = f"weight {number_text(curve.values[0])} → {last}"
        room = width - painting.text_width(self._title, bold=True) - _TITLE_GAP
        return both if painting.text_width(both) <= room else last


def _paint_staircase(painter: QPainter, curve: Curve, plot: QRectF, colour: str) -> None:
    """Paint a curve, from zero upwards, in which each value holds until the next one."""
    edges = np.append(curve.steps, curve.steps[-1] + 1) - curve.steps[0]
    xs = (plot.left() + plot.width() * edges / edges[-1]).tolist()
    ys = (plot.bottom() - plot.height() * curve.values / (curve.values.max() or 1)).tolist()
    points = []
    for index, y in enumerate(ys):
        points += [QPointF(xs[index], y), QPointF(xs[index + 1], y)]
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(faded(colour, 0.16))
    painter.drawPolygon(QPolygonF([plot.bottomLeft(), *points, plot.bottomRight()]))
    painter.setPen(theme.pen(colour, 1.0))
    painter.drawPolyline(points)
    painting.marker(painter, points[-1], "o", theme.px(5), colour)
