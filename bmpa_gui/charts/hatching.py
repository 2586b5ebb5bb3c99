"""Hatching, which shows on a map where the scores change."""

import numpy as np
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QPainter, QPainterPath

from bmpa.types import Floats
from bmpa_gui.widgets import painting
from bmpa_gui.widgets.theme import faded

FAINTEST_CHANGE = 0.03  # Changes in the scores below this share of the largest are not shown.
_HATCH_LINES = 42  # across the shorter side of a map
_LEAST_HATCH_SPACING = 7.0  # pixels
_THICKEST_HATCH = 0.72  # of the spacing


def paint_hatching(
    painter: QPainter, changes: Floats, grid_box: QRectF, visible: QRectF, colour: str
) -> None:
    """Paint slanted lines that are thickest where `changes`, a grid from 0 to 1, is largest.

    The grid covers `grid_box`, with its first row at the bottom. Unlike a tint, lines leave the
    colours of the decision regions readable.
    """
    area = visible.intersected(grid_box)
    spacing = max(_LEAST_HATCH_SPACING, min(area.width(), area.height()) / _HATCH_LINES)
    # Each row of `xs` is one line, which runs down to the left through the heights `ys`.
    ys = np.arange(area.top(), area.bottom() + spacing / 2, spacing / 2)
    top_xs = np.arange(area.left(), area.right() + area.height(), spacing)
    xs = top_xs[:, None] - (ys - area.top())
    across = (xs - grid_box.left()) / grid_box.width()
    up = (grid_box.bottom() - ys) / grid_box.height()
    amounts = _interpolate(changes, across, up)
    amounts[(amounts < FAINTEST_CHANGE) | (across < 0) | (across > 1)] = 0

    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(faded(colour, 0.85))
    for line_xs, half_widths in zip(xs, _THICKEST_HATCH / 2 * spacing * amounts, strict=True):
        nonzero = np.flatnonzero(half_widths)
        if len(nonzero):
            part = slice(max(nonzero[0] - 1, 0), nonzero[-1] + 2)  # It tapers to a point.
            painter.drawPath(_outline(line_xs[part], ys[part], half_widths[part]))


def _outline(xs: Floats, ys: Floats, half_widths: Floats) -> QPainterPath:
    """Return the polygon that runs down a line's left edge and back up its right edge."""
    left_edge = np.column_stack([xs - half_widths, ys])
    right_edge = np.column_stack([xs + half_widths, ys])
    return painting.path_through(np.vstack([left_edge, right_edge[::-1]]))


def _interpolate(grid: Floats, across: Floats, up: Floats) -> Floats:
    """Return the grid's values, interpolated bilinearly, at shares of its width and height."""
    rows, columns = grid.shape
    almost_one = 0.9999  # so that there is always a next row and column
    y = np.clip(up, 0, almost_one) * (rows - 1)
    x = np.clip(across, 0, almost_one) * (columns - 1)
    row = y.astype(int)
    column = x.astype(int)
    lower = grid[row, column] + (grid[row, column + 1] - grid[row, column]) * (x - column)
    upper = grid[row + 1, column] + (grid[row + 1, column + 1] - grid[row + 1, column]) * (
        x - column
    )
    values: Floats = lower + (upper - lower) * (y - row)
    return values
