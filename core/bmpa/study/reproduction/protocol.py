"""The studies behind each figure and table. The window offers the same ones as presets."""

import csv
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache
from importlib import resources

from bmpa.learners.params import share_of
from bmpa.learners.registry import spec_of
from bmpa.run.experiment import Experiment, Lane
from bmpa.study.grid import Study, range_text
from bmpa.study.reproduction.sets import Found

RULES = ("bmpa-o", "bmpa-s", "bmpa-p")
UNBUDGETED = ("perceptron", "mpa")
UNTUNED = ("bmpa-s", "bmpa-r", "rbp")
TUNED = ("projectron", "fogd", "nogd")
BOUND_BUDGET = 100
LOG2_GAMMAS = tuple(range(-10, 11, 2))
THESIS_TABLES = {
    1: "Online gradient descent",
    2: "Gradient descent within the unit ball",
    3: "Kernel gradient descent",
    4: "Kernel gradient descent on a budget",
    5: "BOGD and BOGD++",
    6: "Online boosting",
}
_STEPS = (2.0, 0.2, 0.02, 0.002, 0.0002)
_THRESHOLDS = (0.2, 0.4, 0.6, 0.8, 1.0, 1.2, 1.4)
_TUNING_SEED = 1000  # apart from the shuffles that are reported


@dataclass(frozen=True)
class Protocol:
    name: str
    shuffles: int
    budgets: tuple[int, ...]
    rival_budgets: tuple[int, ...]  # figure 6
    tuning_shuffles: int
    gamma_shuffles: int  # 0: the choice of γ is not checked
    thesis_shuffles: int
    limit: int | None = None  # on the examples of the paper's sets
    longest_kernel_stream: int | None = None  # the thesis's kernel rows skip longer sets


FULL = Protocol("full", 20, (25, 50, 100, 150, 200, 300), (50, 100, 200), 2, 3, 5)
QUICK = Protocol("quick", 4, (25, 50, 100, 200), (50, 100), 1, 0, 2, 2_500, 5_000)


def paper_base(found: Found, lanes: Sequence[Lane], limit: int | None = None) -> Experiment:
    gamma, scale = 2.0**found.published.log2_gamma, found.published.scale
    return Experiment(
        found.source, tuple(lanes), gamma=gamma, scale=scale, order="shuffle", limit=limit
    )


def paper_study(
    sets: Sequence[Found], learners: Sequence[str], budgets: Sequence[int], protocol: Protocol
) -> Study:
    bases = (paper_base(found, list(map(Lane, learners)), protocol.limit) for found in sets)
    return Study(tuple(bases), {"budget": range_text(budgets)}, protocol.shuffles)


def gamma_study(sets: Sequence[Found], protocol: Protocol) -> Study:
    bases = tuple(paper_base(found, [Lane("perceptron")], protocol.limit) for found in sets)
    gammas = range_text(2.0**power for power in LOG2_GAMMAS)
    return Study(bases, {"gamma": gammas}, protocol.gamma_shuffles)


def candidates(budgets: Sequence[int]) -> list[Lane]:
    """Figure 6's grids. A step of theirs is half of ours, and FOGD's features lack our 1/√D."""
    lanes = []
    for budget in budgets:
        waves = share_of(budget, 6)
        lanes += [Lane("projectron", {"budget": budget, "threshold": t}) for t in _THRESHOLDS]
        for name, factor in (("fogd", 2 * waves), ("nogd", 2)):
            steps = (round(factor * step, 10) for step in _STEPS)
            lanes += [Lane(name, {"budget": budget, "step": step}) for step in steps]
    return lanes


def tuning_study(sets: Sequence[Found], protocol: Protocol) -> Study:
    lanes = candidates(protocol.rival_budgets)
    bases = (replace(paper_base(f, lanes, protocol.limit), seed=_TUNING_SEED) for f in sets)
    return Study(tuple(bases), repeats=protocol.tuning_shuffles)


def rival_lanes(tuned: Sequence[Lane], budgets: Sequence[int]) -> list[Lane]:
    plain = [Lane(name, {"budget": budget}) for name in UNTUNED for budget in budgets]
    return [*plain, *tuned, *map(Lane, UNBUDGETED)]


@dataclass(frozen=True)
class ThesisRow:
    table: int
    data: str
    lane: Lane
    setting: str
    published: float


@cache
def thesis_rows() -> tuple[ThesisRow, ...]:
    text = (resources.files("bmpa_assets") / "published" / "thesis.csv").read_text("utf-8")
    rows = []
    for table, data, learner, setting, rate in list(csv.reader(text.splitlines()))[1:]:
        given = (assignment.split("=") for assignment in setting.split())
        params = {name: spec_of(learner).param(name).parse(value) for name, value in given}
        rows.append(ThesisRow(int(table), data, Lane(learner, params), setting, float(rate)))
    return tuple(rows)


def thesis_study(found: Found, rows: Sequence[ThesisRow], shuffles: int) -> Study:
    """For rows of one table on one set."""
    lanes = [row.lane for row in rows]
    if rows[0].table == 5:
        lanes = [lane.with_param("decay", 0.125 / found.published.rows**2) for lane in lanes]
    base = Experiment(found.source, tuple(lanes), gamma=1.0, scale="unit", order="shuffle")
    if rows[0].table == 6:
        return Study((replace(base, order="file", passes=5),), repeats=1)
    return Study((base,), repeats=shuffles)
