"""Marks on the arrows of a projection: the weight on its way, and each share."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QColor, QPainter, QPainterPath

from bmpa_gui.widgets import painting
from bmpa_gui.widgets.formatting import number_text
from bmpa_gui.widgets.theme import Colours, faded, theme

_DISC_RADIUS = 2.0  # pixels, plus a multiple of the arrow's width
_DISC_PER_WIDTH = 2.2
_NAME_GAP = 11  # pixels between the removed example and its name


class ShareArrow(NamedTuple):
    """The painted arrow to an example that gets a share of the removed weight."""

    path: QPainterPath  # to the example's centre
    share: float
    width: float  # in pixels
    clearance: float  # pixels from the example's centre to the edge of its marker


def paint_moving_weight(
    painter: QPainter, arrows: Sequence[ShareArrow], progress: float, colour: str, colours: Colours
) -> None:
    """Paint a disc on each arrow, as far along as `progress`. A negative share is hollow."""
    for arrow in reversed(arrows):
        radius = theme.scale * (_DISC_RADIUS + _DISC_PER_WIDTH * arrow.width)
        path = arrow.path
        centre = path.pointAtPercent(path.percentAtLength(progress * path.length()))
        is_negative = arrow.share < 0
        painter.setPen(theme.pen(colour, 2) if is_negative else theme.pen(colours.surface))
        painter.setBrush(QColor(colours.surface if is_negative else colour))
        painter.drawEllipse(centre, radius, radius)


def label_arrows(
    painter: QPainter, arrows: Sequence[ShareArrow], name: str, area: QRectF, colours: Colours
) -> None:
    """Write each share beside the end of its arrow, and the removed example's name at the start.

    A label is left out if it would cover that of a larger share, or the end of an arrow.
    """
    if not arrows:
        return
    start = arrows[0].path.pointAtPercent(0)
    labels = []
    for arrow in arrows:
        end = arrow.path.currentPosition()
        gap = math.copysign(arrow.clearance + 2, end.y() - start.y())
        labels.append((f"β = {number_text(arrow.share)}", end, gap))
    _, _, first_gap = labels[0]
    labels.append((name, start, math.copysign(theme.px(_NAME_GAP), -first_gap)))

    taken: list[QRectF] = []
    for text, point, gap in labels:  # A negative gap puts the label above its point.
        box = QRectF(0, 0, painting.text_width(text) + 6, painting.line_height())
        box.moveCenter(point + QPointF(0, gap + math.copysign(box.height() / 2, gap)))
        box.moveLeft(min(max(box.left(), 1), area.right() - box.width() - 1))
        box.moveTop(min(max(box.top(), 1), area.bottom() - box.height() - 1))
        covers_an_end = any(box.contains(other) for _, other, _ in labels)
        if not covers_an_end and not any(box.intersects(other) for other in taken):
            taken.append(box)
            painter.fillRect(box, faded(colours.surface, 0.85))
            painting.text(painter, box, text, colours.text, painting.Align.AlignHCenter)
