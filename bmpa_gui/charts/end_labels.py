"""The figure and name at the end of each curve, so that there is no legend to look up."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QColor, QPainter

from bmpa_gui.charts.chart import Chart
from bmpa_gui.charts.label_spreading import spread_out
from bmpa_gui.widgets import painting
from bmpa_gui.widgets.theme import theme

MARKER_SIZE = 12  # pixels
_FIGURE_SIZE = 1.2  # of the type of a lane's figure
_NAME_SIZE = 1.0
_END_GAP = 11  # pixels between the ends of the curves and their figures
_WORD_GAP = 5  # pixels between a figure and its name


class EndLabel(NamedTuple):
    """The words at one curve's end. A curve with a marker is a lane's, and gets larger type."""

    end: QPointF  # in pixels; it may lie above the plotting area
    figure: str
    name: str
    colour: str
    symbol: str = ""


def end_label_width(figure: str, name: str, is_lane: bool) -> float:
    """Return the pixels that a label needs beyond its curve's end."""
    figure_size, name_size = _type_sizes(is_lane)
    words = painting.text_width(figure, figure_size, is_lane)
    words += painting.text_width(name, name_size, is_lane)
    return theme.px(_END_GAP + _WORD_GAP) + words


def most_end_labels(chart: Chart) -> int:
    """Return how many labels can be read one above another."""
    return int(chart.area.height() / (0.75 * painting.line_height(_FIGURE_SIZE)))


def paint_end_labels(painter: QPainter, chart: Chart, labels: Sequence[EndLabel]) -> None:
    """Paint the labels in one column, each as near to its curve's end as the others allow."""
    if not labels:
        return
    height = chart.area.height()
    full_line = painting.line_height(_FIGURE_SIZE)
    line = min(full_line, height / len(labels))
    shrink = min(1.0, 1.15 * line / full_line)
    left = max(label.end.x() for label in labels) + theme.px(_END_GAP)
    right = chart.width() - chart.origin.x()
    wanted = np.array([label.end.y() for label in labels])
    middles = spread_out(wanted, np.full(len(labels), line), 0, height)
    for label, y in zip(labels, middles.tolist(), strict=True):
        box = QRectF(left, y - line / 2, right - left, line)
        if label.end.y() < -1:
            label = label._replace(figure=f"↑ {label.figure}", end=QPointF(label.end.x(), 0))
        if left < chart.area.right():  # The grid must not strike through the words.
            width = end_label_width(label.figure, label.name, bool(label.symbol))
            behind = QRectF(left - 2, box.top() + 2, width - theme.px(_END_GAP) + 4, line - 4)
            painter.fillRect(behind, QColor(chart.colours.surface))
        if label.symbol:
            painting.marker(painter, label.end, label.symbol, theme.px(MARKER_SIZE), label.colour)
        _paint_words(painter, box, label, shrink)


def _type_sizes(is_lane: bool) -> tuple[float, float]:
    return (_FIGURE_SIZE, _NAME_SIZE) if is_lane else (painting.SMALL, painting.SMALL)


def _paint_words(painter: QPainter, box: QRectF, label: EndLabel, shrink: float) -> None:
    bold = bool(label.symbol)
    figure_size, size = (shrink * size for size in _type_sizes(bold))
    used = painting.text(painter, box, label.figure, label.colour, size=figure_size, bold=bold)
    box = box.adjusted(used + theme.px(_WORD_GAP), 0, 0, 0)
    # The type shrinks a little before a name is cut short.
    fit = box.width() / max(painting.text_width(label.name, size, bold), 1)
    size *= min(1.0, max(0.8, math.floor(20 * fit + 0.1) / 20))
    box.translate(0, painting.baseline_drop(figure_size) - painting.baseline_drop(size))
    painting.text(painter, box, label.name, label.colour, size=size, bold=bold)
