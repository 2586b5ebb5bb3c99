"""All that the views show of a study at one moment. It is made off the GUI thread."""

import math
from dataclasses import dataclass

import numpy as np

from bmpa.learners.registry import spec_of
from bmpa.study import charts
from bmpa.study.charts import HeatMap
from bmpa.study.results import Cell, Results
from bmpa.study.tables import Table, summary
from bmpa.types import Floats
from bmpa.units import byte_size, duration


@dataclass(frozen=True)
class Trace:
    kind: str  # "line", "level" (across the whole chart), "dots" or "front"
    label: str
    colour: int
    style: int
    cells: list[Cell]
    points: Floats  # a row for each cell: x, and in percent the mean and the ends of its band


@dataclass(frozen=True)
class Plot:
    """Its x is a logarithm where that suits the axis."""

    axis: str
    ticks: list[tuple[float, str]]
    traces: list[Trace]
    note: str


@dataclass(frozen=True)
class Page:
    """The charts of one data set."""

    curves: dict[str, Plot]  # by the parameter that they run along
    time: Plot
    memory: Plot
    heat: list[HeatMap]


@dataclass(frozen=True)
class Picture:
    results: Results
    pages: dict[str, Page]
    table: Table
    seconds_left: float | None
    remarks: list[str]


def picture_of(results: Results, seconds_left: float | None, remarks: list[str]) -> Picture:
    pages = {}
    for data in results.data:
        params = charts.axes(results.select(data))
        curves = {p.name: _curves(results, charts.curves(results, data, p)) for p in params}
        time, memory = (_costs(results, data, cost) for cost in charts.COSTS)
        pages[data] = Page(curves, time, memory, charts.heat_maps(results, data))
    return Picture(results, pages, summary(results), seconds_left, remarks)


def titled(label: str, learner: str) -> str:
    """A label that starts with a learner's name, with the words that its lane has instead."""
    return spec_of(learner).title + label.removeprefix(learner)


def _curves(results: Results, chart: charts.Curves) -> Plot:
    place = math.log10 if chart.log else float
    traces = []
    for line in chart.lines:
        x = [0.0 if line.level else place(chart.x(cell)) for cell in line.cells]
        label = titled(line.label, results.learners[line.colour])
        kind, points = "level" if line.level else "line", _points(x, line.cells)
        traces.append(Trace(kind, label, line.colour, line.style, line.cells, points))
    ticks = [(place(tick), chart.along.text(tick)) for tick in chart.ticks]
    note = f"Bands are 95 % confidence intervals of the mean. {chart.note}"
    return Plot(chart.along.title if ticks else "", ticks, traces, note.strip())


def _costs(results: Results, data: str, cost: str) -> Plot:
    def trace(kind: str, label: str, colour: int, cells: list[Cell]) -> Trace:
        x = [math.log10(charts.cost_of(cell, cost)) for cell in cells]
        return Trace(kind, label, colour, 0, cells, _points(x, cells))

    traces = [
        trace("dots", spec_of(name).title, index, [cell for cell in cells if cell.runs])
        for index, name in enumerate(results.learners)
        if (cells := results.select(data, name))
    ]
    x = [value for each in traces for value in each.points[:, 0]] or [0.0]
    low, high = min(x) - 0.2, max(x) + 0.2
    digits = (1, 2, 5) if high - low < 3.5 else (1,)
    values = (d * 10.0**power for power in range(math.floor(low), math.ceil(high)) for d in digits)
    text = duration if cost == "seconds" else byte_size
    ticks = [(math.log10(v), text(v).replace(".0 ", " ")) for v in values]
    traces.append(
        trace("front", "Pareto front", 0, charts.pareto_front(results.select(data), cost))
    )
    note = "On the Pareto front, no other setting is both cheaper and more often right."
    return Plot(charts.COSTS[cost], [t for t in ticks if low <= t[0] <= high], traces, note)


def _points(x: list[float], cells: list[Cell]) -> Floats:
    rows = [(at, 100 * c.rate.mean, *charts.band(c)) for at, c in zip(x, cells, strict=True)]
    return np.array(rows).reshape(-1, 4)
