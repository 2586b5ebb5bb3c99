"""The set-up of a study: data sets × learners × ranges of parameters × shuffles."""

import itertools
import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from numbers import Integral
from typing import Any

import numpy as np

from bmpa.errors import BmpaError, check_type
from bmpa.learners.params import GAMMA, MEMORY
from bmpa.learners.registry import spec_of
from bmpa.run.experiment import SHARED_PARAMS, Experiment, Lane
from bmpa.run.fields import LARGEST_SEED
from bmpa.study.measures import HOLDOUT_ERROR, MISTAKE_RATE, Measure, score_named
from bmpa.study.ranges import parse_range
from bmpa.types import Value

MOST_RUNS = 200_000
SHARED_NAMES = tuple(param.name for param in SHARED_PARAMS)
TUNING_SHUFFLES = 3
# Without a range of γ, tuning tries these multiples of the experiment's own.
TUNING_FACTORS = (1 / 64, 1 / 16, 1 / 4, 1 / 2, 1, 2, 4, 16, 64)


@dataclass(frozen=True)
class Study:
    """Many runs: each lane of each base experiment, at every combination of some ranges.

    Parameters
    ----------
    bases
        An experiment for each data set. One without an order is shuffled, unless its data is
        generated. A file whose order is kept is also run in that order, to see if it matters.
    ranges
        The values of each parameter to vary: a list, or text such as "25,50,100" or
        "2^-4..2^4:5". A range applies to the learners that have its parameter, and one of
        "memory" to all.
    repeats
        The number of seeds in a row on which each combination is run.
    tune
        Whether each combination is run at the γ that scores best in runs that are not reported.
        A range of γ then gives the values to try. By default, γ is tuned if different learners
        compete and no γ is given.
    measure
        The score that learners are judged and tuned by: "mistake_rate", "kappa",
        "balanced_accuracy", "holdout_error" or "recall_CLASS".

    Examples
    --------
    >>> from bmpa import Experiment, Study
    >>> base = Experiment("vehicle", ["bmpa-o", "bmpa-p"])
    >>> study = Study([base], {"budget": "25,50,100"}, repeats=5)
    >>> study.size(), study.tune
    (30, True)
    """

    bases: Sequence[Experiment]
    ranges: Mapping[str, str | Sequence[Value | None]] = field(default_factory=dict)
    repeats: int = 10
    tune: bool | None = None
    measure: str = MISTAKE_RATE.name

    def __post_init__(self) -> None:
        # One experiment will do for a list of them, and a data set's name for an experiment.
        check_type(self.bases, Experiment | Iterable, "bases", "a list of Experiments")
        check_type(self.measure, str, "measure", "the name of a score")
        check_type(self.ranges, Mapping, "ranges", "a dict such as {'budget': [25, 100]}")
        bases = (self.bases,) if isinstance(self.bases, Experiment | str) else tuple(self.bases)
        bases = tuple(base if isinstance(base, Experiment) else Experiment(base) for base in bases)
        object.__setattr__(self, "bases", bases)
        if self.tune is None:
            object.__setattr__(self, "tune", self.tunes_by_default)
        self._check()

    @property
    def tunes_by_default(self) -> bool:
        """Whether different learners compete and no γ is given, so that one γ would favour some."""
        if GAMMA.name in self.ranges:
            return False
        lanes = [lane for base in self.bases for lane in base.lanes]
        if any(base.gamma for base in self.bases) or any("gamma" in lane.params for lane in lanes):
            return False
        learners = {lane.learner for lane in lanes}
        return len(learners) > 1 and any(spec_of(name).shares(GAMMA.name) for name in learners)

    @property
    def score(self) -> Measure:
        """The Measure that `measure` names."""
        return score_named(self.measure)

    @property
    def shared_ranges(self) -> list[str]:
        """The names of the ranges that all learners face alike, such as that of the budget."""
        names = [name for name in (MEMORY.name, *SHARED_NAMES) if name in self.ranges]
        return [name for name in names if not (self.tune and name == GAMMA.name)]

    def size(self) -> int:
        """Return the number of scored runs, counting even those that turn out to be the same."""
        lanes = [lane for base in self.bases for lane in base.lanes]
        return sum(map(self._setting_count, lanes)) * self.repeats

    def tuning_size(self) -> int:
        """Return the number of runs that pick γ, counted in the same way."""
        if not self.tune:
            return 0
        runs = 0
        for base in self.bases:
            # Each seed may hold out other rows, and then has a γ of its own.
            has_many_splits = base.holdout and not (base.test or base.is_generated)
            splits = self.repeats if has_many_splits else 1
            shuffles = splits * math.ceil(TUNING_SHUFFLES / splits)
            for lane in base.lanes:
                kernel = lane.params.get("kernel", base.kernel)
                uses_gamma = "kernel" in self.ranges or GAMMA.applies({"kernel": kernel})
                if uses_gamma and spec_of(lane.learner).shares(GAMMA.name):
                    runs += self._setting_count(lane) * shuffles
        return runs * len(self.gammas_to_try(1.0))

    def gammas_to_try(self, own: float) -> list[float]:
        """Return the range of γ, or else values around its only value or around `own`."""
        given = self.ranges.get(GAMMA.name, [own])
        gammas = [float(gamma or own) for gamma in parse_range(GAMMA, given)]
        if len(gammas) > 1:
            return gammas
        around = [gammas[0] * factor for factor in TUNING_FACTORS]
        return [gamma for gamma in around if GAMMA.low <= gamma <= GAMMA.high]

    def settings(self) -> Iterator[Experiment]:
        """Yield a one-lane experiment, with the first seed, for each combination of the ranges.

        With `tune`, its γ is still the base's own.
        """
        for base in self.bases:
            for lane in base.lanes:
                ranges = self._ranges[lane.learner]
                for values in itertools.product(*ranges.values()):
                    yield self._setting(base, lane, dict(zip(ranges, values, strict=True)))

    def experiments(self) -> Iterator[Experiment]:
        """Yield an experiment for each run of the study's settings.

        Every setting gets its first shuffle before any gets its second, so charts fill in early.
        """
        settings = list(self.settings())
        for repeat in range(self.repeats):
            for setting in settings:
                yield replace(setting, seed=setting.seed + repeat)

    def _check(self) -> None:
        if not self.bases:
            raise BmpaError("a study needs at least one data set")
        if not isinstance(self.repeats, Integral) or self.repeats < 1:
            raise BmpaError(f"repeats must be a whole number from 1, not {self.repeats!r}")
        if not isinstance(self.tune, bool | np.bool_):
            raise BmpaError(f"tune must be True, False or None, not {self.tune!r}")
        if max(base.seed for base in self.bases) + self.repeats - 1 > LARGEST_SEED:
            raise BmpaError(f"the last seed would be above {LARGEST_SEED:,}")
        holds_out = all(base.holdout or base.test for base in self.bases)
        if self.score == HOLDOUT_ERROR and not holds_out:
            raise BmpaError("the held-out error needs a held-out share or a test file")
        self._check_learners()
        size = self.size() + self.tuning_size()
        if size > MOST_RUNS:
            raise BmpaError(f"a study is limited to {MOST_RUNS:,} runs, and this has {size:,}")

    def _check_learners(self) -> None:
        if "budget" in self.ranges and MEMORY.name in self.ranges:
            raise BmpaError("give budgets or memory, not both: the memory decides each budget")
        specs = [spec_of(lane.learner) for base in self.bases for lane in base.lanes]
        if played := next((spec for spec in specs if spec.by_hand), None):
            raise BmpaError(
                f"{played.name} cannot be studied, since your choices fit only one stream"
            )
        for name in self.ranges:
            is_shared = name in (MEMORY.name, *SHARED_NAMES)
            if not is_shared and not any(spec.has(name) for spec in specs):
                specs[0].param(name)  # raises an error that lists the learner's parameters

    def _setting_count(self, lane: Lane) -> int:
        return math.prod(len(values) for values in self._ranges[lane.learner].values())

    @cached_property
    def _ranges(self) -> dict[str, dict[str, list[Value | None]]]:
        """For each learner, the values of each range that applies to it."""
        learners = {lane.learner for base in self.bases for lane in base.lanes}
        return {learner: self._ranges_of(learner) for learner in sorted(learners)}

    def _ranges_of(self, learner: str) -> dict[str, list[Value | None]]:
        spec = spec_of(learner)
        ranges = {}
        for name, given in self.ranges.items():
            if name == MEMORY.name:
                ranges[name] = parse_range(MEMORY, given)
            elif self.tune and name == GAMMA.name:
                continue  # Its values are for the GammaSearch.
            elif spec.shares(name) if name in SHARED_NAMES else spec.has(name):
                ranges[name] = parse_range(spec.param(name), given)
        return ranges

    def _setting(self, base: Experiment, lane: Lane, values: dict[str, Value | None]) -> Experiment:
        """Return the experiment that runs one lane with one value of each range."""
        spec = spec_of(lane.learner)
        changes: dict[str, Any] = {}
        if base.order is None and not base.is_generated:
            changes["order"] = "shuffle"
        if base.holdout or base.test:  # With a test file, tuning holds rows out.
            changes["split"] = base.split or "last"
        # A range of budgets and a range of memory each take the place of the other.
        if "budget" in self.ranges:
            changes["memory"] = None
        if MEMORY.name in values:
            changes["memory"] = values.pop(MEMORY.name)
            lane = lane.with_param("budget", None)
        if self.tune and spec.shares(GAMMA.name):
            lane = lane.with_param(GAMMA.name, None)
        for name, value in values.items():
            lane = lane.with_param(name, value)

        # Shared parameters go to the experiment, where the window's sliders find them. A lane's
        # own budget stays with it if there it would give way to the memory or to an event.
        has_budget_event = any(event.kind == "budget" for event in base.events)
        keeps_budget = "budget" not in values and (has_budget_event or base.memory is not None)
        own = dict(lane.params)
        for name in SHARED_NAMES:
            if name in own and spec.shares(name) and not (name == "budget" and keeps_budget):
                changes[name] = own.pop(name)
        return replace(base, lanes=(replace(lane, params=own),), **changes)
