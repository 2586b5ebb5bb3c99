"""What the views of a study show, apart from how it is drawn: by the window or by matplotlib."""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from bmpa.learners.params import BUDGET, Param
from bmpa.learners.registry import spec_of
from bmpa.study.results import SYMBOLS, Cell, Results, varied

MOST_LINES = 8
RATE_TITLE = "Mistake rate, %"
COSTS = {"seconds": "Learning time of a run", "memory_bytes": "Memory"}


@dataclass(frozen=True)
class Line:
    label: str
    colour: int  # the learner's place in the study
    style: int  # the line's place among those of its learner
    cells: list[Cell]  # those with results, from left to right
    level: bool  # its learner lacks the parameter, so its one cell spans the chart


@dataclass(frozen=True)
class Curves:
    """Mistake rate against one parameter."""

    along: Param
    ticks: list[float]
    lines: list[Line]
    note: str

    @property
    def log(self) -> bool:
        return self.along.log and min(self.ticks, default=0) > 0

    def x(self, cell: Cell) -> float:
        return float(cell.params[self.along.name])


@dataclass(frozen=True)
class HeatMap:
    learner: str
    label: str
    columns: list[str]  # budgets
    rows: list[str]  # γ, rising
    cells: dict[tuple[int, int], Cell]  # by column and row; those with results
    note: str


def axes(cells: Sequence[Cell]) -> list[Param]:
    """The numeric parameters that a chart can run along, the budget first."""
    found: dict[str, Param] = {}
    for name in sorted(varied(cells), key=lambda name: name != "budget"):
        param = next(spec_of(c.learner).param(name) for c in cells if name in c.params)
        if param.kind in ("int", "float"):
            found[name] = param
    return list(found.values()) or [BUDGET]


def curves(results: Results, data: str, along: Param | None = None, merge: bool = False) -> Curves:
    """With `merge`, each learner gets one line, of its best cells."""
    cells = results.select(data)
    along = along or axes(cells)[0]
    name = along.name
    groups, note = _grouped(cells, [name], merge)
    lines: list[Line] = []
    for label, group in groups.items():
        colour = results.learners.index(group[0].learner)
        placed = [cell for cell in group if name in cell.params]
        unplaced = [cell for cell in group if name not in cell.params]
        for part, level in ((placed, False), (unplaced, True)):
            if part:
                best = sorted(_best(part, [name]), key=lambda cell: cell.params.get(name, 0))
                style = sum(line.colour == colour for line in lines)
                unset = f", {name} = {part[0].text(name)}" if level and placed else ""
                lines.append(Line(label + unset, colour, style, best, level))
    ticks = sorted({float(cell.params[name]) for cell in cells if name in cell.params})
    return Curves(along, ticks, lines, note)


def pareto_front(cells: Iterable[Cell], cost: str) -> list[Cell]:
    """The cells that no other beats in both cost and mistake rate, cheapest first."""
    front: list[Cell] = []
    for cell in sorted((c for c in cells if c.runs), key=lambda c: (c.mean(cost), c.rate.mean)):
        if not front or cell.rate.mean < front[-1].rate.mean:
            front.append(cell)
    return front


def cost_of(cell: Cell, cost: str) -> float:
    """Above zero, for a logarithmic axis."""
    return max(cell.mean(cost), 1e-7 if cost == "seconds" else 1.0)


def heat_maps(results: Results, data: str) -> list[HeatMap]:
    """One for each learner that has a budget or a γ."""
    names = ["budget", "gamma"]
    cells = [cell for cell in results.select(data) if cell.params.keys() & names]
    groups, note = _grouped(cells, names)
    maps = []
    for label, group in groups.items():
        columns, rows = (_places(group, name) for name in names)
        placed = {
            (columns.index(_place(c, "budget")), rows.index(_place(c, "gamma"))): c
            for c in _best(group, names)
        }
        texts = [text for _, text in columns], [text for _, text in rows]
        maps.append(HeatMap(group[0].learner, label, *texts, placed, note))
    return maps


def rate_span(cells: Iterable[Cell]) -> tuple[float, float]:
    """The lowest and the highest mean, in percent, and never equal."""
    means = [100 * cell.rate.mean for cell in cells] or [0.0]
    return min(means), max(max(means), min(means) + 0.1)


def band(cell: Cell) -> tuple[float, float]:
    """The mean's 95 % confidence interval, in percent."""
    rate = cell.rate
    margin = 0.0 if math.isnan(rate.margin) else rate.margin
    return 100 * max(0.0, rate.mean - margin), 100 * min(1.0, rate.mean + margin)


def _place(cell: Cell, name: str) -> tuple[float, str]:
    return float(cell.params.get(name, math.inf)), cell.text(name) or "none"


def _places(cells: Sequence[Cell], name: str) -> list[tuple[float, str]]:
    return sorted({_place(cell, name) for cell in cells})


def _grouped(
    cells: Sequence[Cell], along: Sequence[str], merge: bool = False
) -> tuple[dict[str, list[Cell]], str]:
    """By all that varies off the axes; if that is too many, numbers and then words are merged."""
    others = [name for name in varied(cells) if name not in along]
    numeric = [param.name for param in axes(cells) if param.name in others]
    marks = list(dict.fromkeys(name for c in cells for name in c.marks if name not in along))
    constant = [name for name in marks if len({cell.params.get(name) for cell in cells}) == 1]
    for merged in [marks] if merge else [[], numeric, others]:
        groups: defaultdict[str, list[Cell]] = defaultdict(list)
        for cell in cells:
            groups[cell.label([*along, *constant, *merged])].append(cell)
        if len(groups) <= max(MOST_LINES, len({cell.learner for cell in cells})):
            break
    names = " and ".join(SYMBOLS.get(name, name) for name in merged)
    return groups, f"Each point is at its best {names}." if merged else ""


def _best(cells: Iterable[Cell], along: Sequence[str]) -> list[Cell]:
    best: dict[object, Cell] = {}
    for cell in sorted((c for c in cells if c.runs), key=lambda c: c.rate.mean):
        best.setdefault(tuple(map(cell.params.get, along)), cell)
    return list(best.values())
