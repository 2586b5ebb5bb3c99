"""This module paints a curve on a chart, thick and smooth but at little cost."""

import numpy as np
from pyqtgraph.Qt.internals import PrimitiveArray
from PySide6.QtCore import QLineF, QPointF, Qt
from PySide6.QtGui import QPainter, QPen

from bmpa.types import Floats
from bmpa_gui.widgets import painting


def paint_line(painter: QPainter, pixels: Floats, pen: QPen) -> None:
    """Paint a line through points that run from left to right, one in each row of `pixels`."""
    if len(pixels) < 2:
        return
    if painting.is_exporting(painter):
        joined = QPen(pen)
        joined.setJoinStyle(Qt.PenJoinStyle.RoundJoin)
        painter.setPen(joined)
        painter.drawPolyline([QPointF(x, y) for x, y in pixels.tolist()])
        return
    painter.setPen(pen)
    if pen.style() != Qt.PenStyle.SolidLine:  # Each segment would start the dashes afresh.
        points = PrimitiveArray(QPointF, 2)
        points.resize(len(pixels))
        points.ndarray()[:] = pixels
        painter.drawPolyline(points.instances())
        return
    if pen.color().alphaF() == 1:  # Segments that overlap a little leave no seams.
        overlapping = QPen(pen)
        overlapping.setCapStyle(Qt.PenCapStyle.SquareCap)
        painter.setPen(overlapping)
    # Separate segments are many times faster than one thick path, and most can often be left out.
    clip = painter.clipBoundingRect()
    reach = (clip.left() - pen.widthF(), clip.right() + pen.widthF())
    first, last = np.searchsorted(pixels[:, 0], reach)
    pixels = pixels[max(first - 1, 0) : last + 1]
    if len(pixels) > 1:
        segments = PrimitiveArray(QLineF, 4)
        segments.resize(len(pixels) - 1)
        segments.ndarray()[:, :2] = pixels[:-1]
        segments.ndarray()[:, 2:] = pixels[1:]
        painter.drawLines(*segments.drawargs())
