"""The outcomes of a study so far, gathered into cells: one setting on all its shuffles."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from bmpa.learners.registry import spec_of
from bmpa.run.experiment import Experiment
from bmpa.study.estimates import Estimate, estimate, paired
from bmpa.study.grid import SHARED
from bmpa.study.trials import Measures, Outcome, Trial
from bmpa.types import Value

SYMBOLS = {"budget": "B", "gamma": "γ"}


@dataclass(eq=False)
class Cell:
    data: str
    learner: str
    params: dict[str, Value]
    trials: dict[int, Trial] = field(default_factory=dict)  # by seed, as are the next two
    runs: dict[int, Measures] = field(default_factory=dict)
    failures: dict[int, str] = field(default_factory=dict)
    marks: dict[str, Value] = field(default_factory=dict)  # the params that tell it from others

    @cached_property
    def rates(self) -> dict[int, float]:
        return {seed: run.rate for seed, run in self.runs.items()}

    @cached_property
    def rate(self) -> Estimate:
        return estimate(self.rates.values())

    def mean(self, measure: str) -> float:
        values = (getattr(run, measure) for run in self.runs.values())
        return estimate(value for value in values if value is not None).mean

    def typical(self) -> Experiment:
        """The shuffle that came nearest to the mean; the first, if none has finished."""
        seed = min(self.rates, key=lambda s: abs(self.rates[s] - self.rate.mean), default=None)
        return self.trials[min(self.trials) if seed is None else seed].experiment

    def text(self, name: str) -> str:
        """One parameter's value, for people to read."""
        spec = spec_of(self.learner)
        if not spec.has(name) or (name not in self.params and spec.param(name).default is not None):
            return ""
        return spec.param(name).text(self.params.get(name))

    def label(self, without: Collection[str] = ()) -> str:
        marks = (
            value if isinstance(value, str) else f"{SYMBOLS.get(name, name)} = {self.text(name)}"
            for name, value in self.marks.items()
            if name not in without
        )
        return ", ".join([self.learner, *marks])


class Results:
    """A snapshot. Every planned setting has its cell, so layouts hold still as runs come in."""

    def __init__(self, trials: Sequence[Trial], outcomes: Mapping[Trial, Outcome]) -> None:
        cells: dict[object, Cell] = {}
        for trial in trials:
            if (setting := trial.setting) not in cells:
                cells[setting] = Cell(trial.data, trial.learner, trial.params)
            cell, seed, outcome = cells[setting], trial.experiment.seed, outcomes.get(trial)
            cell.trials[seed] = trial
            if isinstance(outcome, Measures):
                cell.runs[seed] = outcome
            elif outcome is not None:
                cell.failures[seed] = outcome
        self.cells = list(cells.values())
        self.data = list(dict.fromkeys(cell.data for cell in self.cells))
        self.learners = list(dict.fromkeys(cell.learner for cell in self.cells))
        self.planned = len(trials)
        self.finished = sum(len(cell.runs) for cell in self.cells)
        self.failures = [text for cell in self.cells for text in cell.failures.values()]
        for data in self.data:
            _mark(self.select(data))

    def select(self, data: str, learner: str | None = None, **params: Value) -> list[Cell]:
        return [
            cell
            for cell in self.cells
            if cell.data == data
            and learner in (None, cell.learner)
            and params.items() <= cell.params.items()
        ]

    def groups(self) -> list[list[Cell]]:
        """Cells that can fairly be compared: with the same data and, if possible, B and kernel."""
        for names in (SHARED, SHARED[:1], ()):
            groups: defaultdict[object, list[Cell]] = defaultdict(list)
            for cell in self.cells:
                groups[cell.data, *map(cell.params.get, names)].append(cell)
            if len(groups) < len(self.cells):
                break
        return list(groups.values())


def difference(cell: Cell, reference: Cell) -> Estimate:
    return paired(cell.rates, reference.rates)


def varied(cells: Iterable[Cell]) -> list[str]:
    """The parameters of which some learner has several values."""
    first: dict[str, Cell] = {}
    names: dict[str, None] = {}
    for cell in cells:
        other = first.setdefault(cell.learner, cell).params
        names |= {k: None for k in other | cell.params if other.get(k) != cell.params.get(k)}
    return list(names)


def _mark(cells: Sequence[Cell]) -> None:
    shared = [k for k in SHARED if len({c.params[k] for c in cells if k in c.params}) > 1]
    for cell in cells:
        own = next(iter(cell.trials.values())).experiment.lanes[0].params
        cell.marks = {k: v for k, v in cell.params.items() if k in shared or k in own}
