"""The right triangle of a projection, to scale."""

import math
from collections.abc import Collection
from typing import NamedTuple

from PySide6.QtCore import QLineF, QPointF, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QPainter, QPolygonF

from bmpa.learners.stages import Triangle
from bmpa_gui.charts.chart import Chart
from bmpa_gui.charts.highlight import highlight_line
from bmpa_gui.widgets import painting
from bmpa_gui.widgets.formatting import number_text
from bmpa_gui.widgets.theme import faded, theme

_REMOVED = "removed"
_EXPRESSED = "what the others can express"
_EXPRESSED_IN_SHORT = "others can express"
_EXPRESSED_IN_PART = "copy so far"
_ERROR = "error"
# These lengths are in pixels.
_GAP = 6  # between a side and its label
_LINE_WIDTH = 2.4
_HEAD_LENGTH = 9
_RIGHT_ANGLE = 12
_LEAST_RIGHT_ANGLE = 5
_USUAL_WIDTH = 260  # The type grows once the chart is both wider and taller than this.
_USUAL_HEIGHT = 180
_LARGEST_TYPE = 1.15


class TriangleCorners(NamedTuple):
    """Where a triangle is painted, in pixels."""

    start: QPointF  # where the hypotenuse leaves the base
    foot: QPointF  # the right angle
    apex: QPointF


class TriangleChart(Chart):
    """A picture of a removed term, what the other examples can express, and the error.

    The grey line stands for all that the other examples can express. The removed term points
    away from it, and its projection is the nearest point on it.
    """

    def __init__(self) -> None:
        super().__init__("The right triangle of the projection")
        self.triangle: Triangle | None = None
        self.progress = 1.0
        self.highlighted_sides: Collection[str] = ()
        self.restyle()

    def show_triangle(self, triangle: Triangle, progress: float = 1.0) -> None:
        """Show a triangle, at a `progress` from dropped (0) to projected (1)."""
        self.triangle = triangle
        self.progress = progress
        self.message = ""
        self.setAccessibleDescription(
            f"{_REMOVED} {number_text(triangle.removed)}, "
            f"{_EXPRESSED} {number_text(progress * triangle.expressed)}, "
            f"{_ERROR} {number_text(triangle.error_at(progress))}"
        )
        self.redraw()

    def show_message(self, message: str) -> None:
        """Show a sentence in place of a triangle."""
        self.triangle = None
        self.message = message
        self.setAccessibleDescription(message)
        self.redraw()

    def highlight_sides(self, sides: Collection[str]) -> None:
        """Highlight these sides, which are named as the fields of a Triangle are."""
        self.highlighted_sides = sides
        self.redraw()

    def export_size(self) -> QSize:
        """Return the size in pixels at which the chart is exported."""
        return QSize(460, 300)

    def corners(self, triangle: Triangle) -> TriangleCorners:
        """Return the corners of the largest true copy of a triangle that leaves room for labels."""
        gap = theme.px(_GAP)
        left_label = self._label_width(_REMOVED, triangle.removed) + gap
        right_label = self._label_width(_ERROR, triangle.error) + gap
        room = self.area.width() - right_label - 2 * gap
        base_y = self.area.height() - painting.line_height(self._type_size) - gap
        # The left label ends above the middle of the base, so half the base must fit beside it.
        longest_base = max(min(room, 2 * (room - left_label)), 1)
        greatest_height = max(base_y - gap, 1)
        per_pixel = max(triangle.expressed / longest_base, triangle.error / greatest_height) or 1.0
        base = triangle.expressed / per_pixel
        overhang = max(left_label - base / 2, 0)
        start_x = (self.area.width() + overhang - base - right_label) / 2
        foot = QPointF(start_x + base, base_y)
        apex = foot - QPointF(0, triangle.error / per_pixel)
        return TriangleCorners(QPointF(start_x, base_y), foot, apex)

    def paint_under(self, painter: QPainter) -> None:
        if self.triangle is None:
            return
        colours = self.colours
        start, foot, apex = self.corners(self.triangle)
        reached = start + (foot - start) * self.progress
        painter.setPen(theme.pen(colours.faint, 7, opacity=0.35))
        painter.drawLine(QPointF(0, foot.y()), QPointF(self.area.width(), foot.y()))
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(faded(colours.faint, 0.1))
        painter.drawPolygon(QPolygonF([start, reached, apex]))
        if self.progress == 1:  # Until then, a class can be asked where the best copy ends.
            self._paint_right_angle(painter, start, foot, apex)

        sides = {
            "removed": (QLineF(start, apex), colours.error),
            "expressed": (QLineF(start, reached), colours.copy),
            "error": (QLineF(reached, apex), colours.residual),
        }
        for name in self.highlighted_sides:
            line, _ = sides[name]
            highlight_line(painter, line, colours)
        for line, colour in sides.values():
            _paint_arrow(painter, line, colour)

    def paint_over(self, painter: QPainter) -> None:
        triangle = self.triangle
        if triangle is None:
            return
        colours = self.colours
        start, foot, apex = self.corners(triangle)
        gap = theme.px(_GAP)
        size = self._type_size
        line = painting.line_height(size)

        box = QRectF(0, 0, self._label_width(_REMOVED, triangle.removed), 2 * line)
        box.moveBottomRight((start + apex) / 2 - QPointF(gap, gap / 2))
        box.moveTop(max(box.top(), 0))
        self._paint_label(painter, box, _REMOVED, triangle.removed, colours.error)

        error = triangle.error_at(self.progress)
        box = QRectF(foot.x() + gap, 0, self._label_width(_ERROR, error), 2 * line)
        box.moveBottom(min((foot.y() + apex.y()) / 2 + line, foot.y() - gap))
        # The label stays beside the error's arrow, which leans until the projection is complete.
        lean = (1 - self.progress) * (foot.x() - start.x())
        box.translate(-lean * max(box.top() - apex.y(), 0) / max(foot.y() - apex.y(), 1), 0)
        self._paint_label(painter, box, _ERROR, error, colours.residual)

        value = number_text(self.progress * triangle.expressed)
        value_width = painting.text_width(value, size, bold=True)
        fits = painting.text_width(_EXPRESSED, size) + gap + value_width <= self.area.width()
        name = _EXPRESSED if fits else _EXPRESSED_IN_SHORT
        if self.progress < 1:
            name = _EXPRESSED_IN_PART
        width = min(painting.text_width(name, size) + gap + value_width, self.area.width())
        left = min(max((start.x() + foot.x() - width) / 2, 0), self.area.width() - width)
        box = QRectF(left, foot.y() + gap, width, line)
        name_box = box.adjusted(0, 0, -value_width - gap, 0)
        painting.text(painter, name_box, name, colours.copy, size=size)
        painting.text(painter, box, value, colours.copy, painting.Align.AlignRight, size, True)

    @property
    def _type_size(self) -> float:
        room = min(self.width() / theme.px(_USUAL_WIDTH), self.height() / theme.px(_USUAL_HEIGHT))
        return min(max(room, 1.0) * painting.SMALL, _LARGEST_TYPE)

    def _label_width(self, name: str, value: float) -> float:
        size = self._type_size
        value_width = painting.text_width(number_text(value), size, bold=True)
        return max(painting.text_width(name, size), value_width)

    def _paint_label(
        self, painter: QPainter, box: QRectF, name: str, value: float, colour: str
    ) -> None:
        """Paint a side's name, and its length below that."""
        centred = painting.Align.AlignHCenter
        size = self._type_size
        row = QRectF(box.left(), box.top(), box.width(), box.height() / 2)
        painting.text(painter, row, name, colour, centred, size)
        row.translate(0, row.height())
        painting.text(painter, row, number_text(value), colour, centred, size, bold=True)

    def _paint_right_angle(
        self, painter: QPainter, start: QPointF, foot: QPointF, apex: QPointF
    ) -> None:
        side = right_angle_size(foot.x() - start.x(), foot.y() - apex.y())
        if not side:
            return
        painter.setPen(theme.pen(self.colours.muted))
        corners = [QPointF(-side, 0), QPointF(-side, -side), QPointF(0, -side)]
        painter.drawPolyline([foot + corner for corner in corners])


def right_angle_size(base: float, height: float) -> float:
    """Return the side of the square that marks the right angle, or 0 if it cannot fit inside."""
    largest_square = base * height / (base + height) if base and height else 0.0
    side = min(theme.px(_RIGHT_ANGLE), 0.8 * largest_square)
    return side if side >= theme.px(_LEAST_RIGHT_ANGLE) else 0.0


def _paint_arrow(painter: QPainter, line: QLineF, colour: str) -> None:
    """Paint a straight arrow whose tip is at the end of `line`. A short one gets a small head."""
    head_length = min(theme.px(_HEAD_LENGTH), line.length() / 2)
    angle = math.atan2(line.dy(), line.dx())
    along = QPointF(math.cos(angle), math.sin(angle)) * head_length
    sideways = QPointF(-along.y(), along.x()) * 0.45
    head_base = line.p2() - along
    painter.setPen(theme.pen(colour, _LINE_WIDTH))
    painter.drawLine(line.p1(), head_base + along * 0.2)
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(QColor(colour))
    painter.drawPolygon(QPolygonF([line.p2(), head_base + sideways, head_base - sideways]))
