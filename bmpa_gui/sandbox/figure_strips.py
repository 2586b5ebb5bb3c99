"""Figures in a strip at the bottom of a sandbox chart, with a column for each example."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QColor, QPainter

from bmpa.explain.sandbox import HEIGHT_PER_WEIGHT
from bmpa.learners.registry import LEARNERS
from bmpa.learners.stages import Costs
from bmpa.palette import own_colour
from bmpa.pictures.sandbox_image import SandboxImage
from bmpa.types import Floats
from bmpa_gui.charts.label_spreading import spread_out
from bmpa_gui.sandbox.sandbox_chart import TYPE_SIZE, SandboxChart, two_decimals
from bmpa_gui.widgets import painting
from bmpa_gui.widgets.formatting import example_name
from bmpa_gui.widgets.theme import Colours, theme

COST_ROWS, WEIGHT_ROWS = 4, 2
_GAP = 10  # pixels between two columns
_PADDING = 4  # pixels
_BEND = 8  # pixels above the strip, where the line from an example turns towards its column


class _Words(NamedTuple):
    """Some words in one style. A cell of a strip is a list of them."""

    text: str
    colour: str
    bold: bool = False


_Cell = list[_Words]
_Column = list[_Cell]  # from the top row down


def strip_height(rows: int) -> float:
    """Return the pixels that a strip of so many rows takes."""
    return rows * painting.line_height(TYPE_SIZE) + _PADDING


def paint_costs(painter: QPainter, chart: SandboxChart, image: SandboxImage) -> None:
    """Paint the error of dropping each example and of projecting it, and which rules pick it."""
    colours = chart.colours
    costs = image.costs
    titles = [
        [_Words("example", colours.muted)],
        [_Words("error if dropped", colours.error)],
        [_Words("if projected", colours.residual)],
        [_Words("picked by", colours.muted)],
    ]
    by_id = np.argsort(costs.ids)  # Examples in one place are in the same order in both strips.
    ids, dropped_errors, errors = costs.ids[by_id], costs.dropped[by_id], costs.projected[by_id]
    columns = [
        [
            [_Words(example_name(example), colours.muted)],
            [_Words(two_decimals(dropped), colours.error, dropped == costs.dropped.min())],
            [_Words(two_decimals(error), colours.residual, error == costs.projected.min())],
            _picks(costs, example, colours, in_full=False),
        ]
        for example, dropped, error in zip(ids, dropped_errors, errors, strict=True)
    ]
    places = image.places[ids]
    centres = _centres(chart, titles, columns, places)

    # The rules' names may reach below other columns, but must not move their own.
    names = [_picks(costs, example, colours, in_full=True) for example in ids]
    picked = [index for index, name in enumerate(names) if name]
    widths = np.array([_column_width([names[index]]) for index in picked])
    free_centres = spread_out(
        centres[picked], widths, _column_width(titles[-1:]), chart.area.right()
    )
    if np.allclose(free_centres, centres[picked]):
        for column, name in zip(columns, names, strict=True):
            column[-1] = name
    _paint_strip(painter, chart, titles, columns, places, centres)


def paint_weights(
    painter: QPainter, chart: SandboxChart, image: SandboxImage, progress: float
) -> None:
    """Paint the weight of each example before the removal, and what it becomes."""
    colours = chart.colours
    titles = [[_Words("weight before", colours.muted)], [_Words("after", colours.muted)]]
    columns = []
    for index, height in enumerate(image.heights_at(progress)):
        old = two_decimals(image.heights[index] / HEIGHT_PER_WEIGHT)
        new = two_decimals(height / HEIGHT_PER_WEIGHT)
        if index == image.sandbox.forgotten:
            after = _Words("gone", colours.error)
        elif new == old:
            after = _Words(new, colours.muted)
        else:
            after = _Words(new, colours.copy, bold=True)
        columns.append([[_Words(old, colours.muted)], [after]])
    centres = _centres(chart, titles, columns, image.places)
    _paint_strip(painter, chart, titles, columns, image.places, centres)


def _picks(costs: Costs, example: int, colours: Colours, in_full: bool) -> _Cell:
    """Return the letters of the rules that pick an example. A lone rule may be named in full."""
    rules = [name for name, pick in costs.picks.items() if pick == example]
    cell: _Cell = []
    for name in rules:
        symbol = costs.symbols[name]
        text = f"{LEARNERS[name].title} ({symbol})" if in_full and len(rules) == 1 else symbol
        if cell:
            cell.append(_Words(", ", colours.muted))
        cell.append(_Words(text, colours.lane(own_colour(name)), bold=True))
    return cell


def _centres(
    chart: SandboxChart, titles: _Column, columns: Sequence[_Column], places: Floats
) -> Floats:
    """Return the pixel of each column, as nearly below its place as there is room for."""
    xs = chart.to_pixels(places, places)[:, 0]
    widths = np.array([_column_width(column) for column in columns])
    return spread_out(xs, widths, _column_width(titles), chart.area.right())


def _paint_strip(
    painter: QPainter,
    chart: SandboxChart,
    titles: _Column,
    columns: Sequence[_Column],
    places: Floats,
    centres: Floats,
) -> None:
    """Paint the columns at `centres`, each with a line up to its example's place."""
    strip = chart.area.adjusted(0, chart.area.height() - strip_height(len(titles)), 0, 0)
    painter.fillRect(strip, QColor(chart.colours.panel))
    line = painting.line_height(TYPE_SIZE)
    tops = strip.top() + _PADDING / 2 + line * np.arange(len(titles))
    for title, top in zip(titles, tops, strict=True):
        _paint_cell(painter, title, _PADDING, top)

    xs = chart.to_pixels(places, places)[:, 0]
    zero = chart.to_pixel(0, 0).y()
    for column, x, centre in zip(columns, xs, centres, strict=True):
        painter.setPen(theme.pen(chart.colours.border))
        bend = QPointF(x, strip.top() - theme.px(_BEND))
        painter.drawPolyline([QPointF(x, zero), bend, QPointF(centre, strip.top())])
        for cell, top in zip(column, tops, strict=True):
            _paint_cell(painter, cell, centre - _cell_width(cell) / 2, top)


def _paint_cell(painter: QPainter, cell: _Cell, left: float, top: float) -> None:
    box = QRectF(left, top, _cell_width(cell) + 1, painting.line_height(TYPE_SIZE))
    for text, colour, bold in cell:
        box.adjust(painting.text(painter, box, text, colour, size=TYPE_SIZE, bold=bold), 0, 0, 0)


def _cell_width(cell: _Cell) -> float:
    return sum(painting.text_width(text, TYPE_SIZE, bold) for text, _, bold in cell)


def _column_width(column: _Column) -> float:
    return max(map(_cell_width, column)) + theme.px(_GAP)
