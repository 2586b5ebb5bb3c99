"""The studies behind each published figure and table."""

import csv
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache
from importlib import resources

from bmpa.learners.params import share_of
from bmpa.learners.registry import spec_of
from bmpa.run.experiment import Experiment, Lane
from bmpa.study.grid import Study
from bmpa.study.ranges import range_text
from bmpa.study.reproduction.sets import AvailableSet

RULES = ("bmpa-o", "bmpa-s", "bmpa-p")
UNBUDGETED = ("perceptron", "mpa")
# The budgeted learners of figure 6, without and with a grid of settings to choose from.
UNTUNED = ("bmpa-s", "bmpa-r", "rbp")
TUNED = ("projectron", "fogd", "nogd")
BOUND_BUDGET = 100  # the budget of figure 2
LOG2_GAMMAS = tuple(range(-10, 11, 2))
THESIS_TABLES = {
    1: "Online gradient descent",
    2: "Gradient descent within the unit ball",
    3: "Kernel gradient descent",
    4: "Kernel gradient descent on a budget",
    5: "BOGD and BOGD++",
    6: "Online boosting",
}
BOGD_TABLE = 5
BOOSTING_TABLE = 6
_BOGD_DECAY = 0.125  # to be divided by the square of the stream's length
_BOOSTING_PASSES = 5
_FOGD_BUDGET_SHARE = 6  # FOGD has this many random frequencies for each unit of budget
_STEPS = (2.0, 0.2, 0.02, 0.002, 0.0002)
_THRESHOLDS = (0.2, 0.4, 0.6, 0.8, 1.0, 1.2, 1.4)
_TUNING_SEED = 1000  # so that tuning does not see the shuffles that are reported


@dataclass(frozen=True)
class ReproductionProtocol:
    """How thoroughly the experiments are run."""

    name: str
    shuffles: int
    budgets: tuple[int, ...]
    rival_budgets: tuple[int, ...]  # for figure 6
    tuning_shuffles: int
    gamma_shuffles: int  # with 0, the paper's choice of γ is not checked
    thesis_shuffles: int
    limit: int | None = None  # the most examples to use from each of the paper's sets
    longest_kernel_stream: int | None = None  # the thesis's kernel learners skip longer sets


FULL = ReproductionProtocol(
    name="full",
    shuffles=20,
    budgets=(25, 50, 100, 150, 200, 300),
    rival_budgets=(50, 100, 200),
    tuning_shuffles=2,
    gamma_shuffles=3,
    thesis_shuffles=5,
)
QUICK = ReproductionProtocol(
    name="quick",
    shuffles=4,
    budgets=(25, 50, 100, 200),
    rival_budgets=(50, 100),
    tuning_shuffles=1,
    gamma_shuffles=0,
    thesis_shuffles=2,
    limit=2_500,
    longest_kernel_stream=5_000,
)


def paper_base(data: AvailableSet, lanes: Sequence[Lane], limit: int | None = None) -> Experiment:
    """Return an experiment on one of the paper's sets, with the paper's γ and scaling."""
    return Experiment(
        data.source,
        tuple(lanes),
        gamma=2.0**data.published.log2_gamma,
        scale=data.published.scale,
        order="shuffle",
        limit=limit,
    )


def paper_study(
    sets: Sequence[AvailableSet], learners: Sequence[str], protocol: ReproductionProtocol
) -> Study:
    """Return the study of these learners at each of the protocol's budgets."""
    lanes = [Lane(name) for name in learners]
    bases = [paper_base(data, lanes, protocol.limit) for data in sets]
    return Study(bases, {"budget": range_text(protocol.budgets)}, protocol.shuffles)


def gamma_study(sets: Sequence[AvailableSet], protocol: ReproductionProtocol) -> Study:
    """Return the study that checks the paper's choice of γ: the Perceptron at each value."""
    bases = [paper_base(data, [Lane("perceptron")], protocol.limit) for data in sets]
    gammas = range_text(2.0**power for power in LOG2_GAMMAS)
    return Study(bases, {"gamma": gammas}, protocol.gamma_shuffles)


def tuning_lanes(budgets: Sequence[int]) -> list[Lane]:
    """Return a lane for each setting that figure 6 tries for the TUNED learners.

    The paper's step sizes are converted: its step is half of ours, and its FOGD does not scale
    the features by 1/√D as ours does, where D is the number of random frequencies.
    """
    lanes = []
    for budget in budgets:
        for threshold in _THRESHOLDS:
            lanes.append(Lane("projectron", {"budget": budget, "threshold": threshold}))
        frequencies = share_of(budget, _FOGD_BUDGET_SHARE)
        for name, factor in (("fogd", 2 * frequencies), ("nogd", 2)):
            for step in _STEPS:
                lanes.append(Lane(name, {"budget": budget, "step": round(factor * step, 10)}))
    return lanes


def tuning_study(sets: Sequence[AvailableSet], protocol: ReproductionProtocol) -> Study:
    """Return the study that picks the settings of the TUNED learners."""
    lanes = tuning_lanes(protocol.rival_budgets)
    bases = [replace(paper_base(data, lanes, protocol.limit), seed=_TUNING_SEED) for data in sets]
    return Study(bases, repeats=protocol.tuning_shuffles)


def rival_lanes(tuned: Sequence[Lane], budgets: Sequence[int]) -> list[Lane]:
    """Return the lanes of figure 6, given those of the TUNED learners."""
    untuned = [Lane(name, {"budget": budget}) for name in UNTUNED for budget in budgets]
    return [*untuned, *tuned, *map(Lane, UNBUDGETED)]


@dataclass(frozen=True)
class ThesisRow:
    """One published mistake rate, with what was run to get it."""

    table: int
    data: str
    lane: Lane
    params_text: str  # NAME=VALUE pairs, separated by spaces
    published_rate: float


@cache
def thesis_rows() -> tuple[ThesisRow, ...]:
    """Return the rows of all the thesis's tables."""
    text = (resources.files("bmpa_assets") / "published" / "thesis.csv").read_text("utf-8")
    rows = []
    _header, *records = csv.reader(text.splitlines())
    for table, data, learner, params_text, rate in records:
        params = {}
        for assignment in params_text.split():
            name, value = assignment.split("=")
            params[name] = spec_of(learner).param(name).parse(value)
        rows.append(ThesisRow(int(table), data, Lane(learner, params), params_text, float(rate)))
    return tuple(rows)


def thesis_study(data: AvailableSet, rows: Sequence[ThesisRow], shuffles: int) -> Study:
    """Return the study that runs these rows, which are all of one table and one data set."""
    table = rows[0].table
    lanes = [row.lane for row in rows]
    if table == BOGD_TABLE:
        decay = _BOGD_DECAY / data.published.rows**2
        lanes = [lane.with_param("decay", decay) for lane in lanes]
    base = Experiment(data.source, tuple(lanes), gamma=1.0, scale="unit", order="shuffle")
    if table == BOOSTING_TABLE:
        return Study([replace(base, order="file", passes=_BOOSTING_PASSES)], repeats=1)
    return Study([base], repeats=shuffles)
