"""One learner with one choice of parameters on one data set, and how its runs compare."""

from collections.abc import Collection, Hashable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from bmpa.learners.params import MEMORY, Param
from bmpa.learners.registry import spec_of
from bmpa.run.error_scale import error_scale
from bmpa.run.experiment import Experiment
from bmpa.study.estimates import Estimate, estimate, paired_difference
from bmpa.study.grid import SHARED_NAMES
from bmpa.study.measures import MISTAKE_RATE, Measure
from bmpa.study.trials import RunMetrics, TooLargeToRun, Trial
from bmpa.types import Value

CONDITIONS = (MEMORY.name, *SHARED_NAMES)  # what a fair comparison keeps equal
_SYMBOLS = {"budget": "B", "gamma": "γ", "memory": "limit"}


def param_symbol(name: str) -> str:
    """Return what labels call a parameter: its symbol if it has one, or else its name."""
    return _SYMBOLS.get(name, name)


def param_of(learner: str, name: str) -> Param:
    """Return one of a learner's parameters, or the memory, which every learner can be given."""
    return MEMORY if name == MEMORY.name else spec_of(learner).param(name)


@dataclass(eq=False)
class Setting:
    """One learner with one choice of parameters on one data set, and its runs.

    It is one point in a chart, and one row in the table. Its runs differ only in their seed.
    """

    key: object  # the setting_key of its trials
    data: str
    learner: str
    params: dict[str, Value]  # those that the study gave it
    trials: dict[int, Trial] = field(default_factory=dict)  # by seed, as are the next two
    runs: dict[int, RunMetrics] = field(default_factory=dict)
    failures: dict[int, str] = field(default_factory=dict)
    # The parameters that its label shows, because they tell it from other settings.
    shown_params: dict[str, Value] = field(default_factory=dict)
    # The parameters that were found for it: the B that fits its memory, and a tuned γ. If each
    # seed has its own γ, this is the middle one.
    found: dict[str, Value] = field(default_factory=dict)
    _estimates: dict[Measure, Estimate] = field(default_factory=dict, repr=False)

    @property
    def all_params(self) -> dict[str, Value]:
        return {**self.params, **self.found}

    @cached_property
    def rates(self) -> dict[int, float]:
        """Return the mistake rate of each finished run, by seed."""
        return self.values(MISTAKE_RATE)

    @property
    def rate(self) -> Estimate:
        """Return the mean mistake rate, with its spread."""
        return self.estimate(MISTAKE_RATE)

    @property
    def is_random(self) -> bool:
        """Return whether its result depends on the seed. If not, it has only one run."""
        return self.first_trial.is_random

    @property
    def first_trial(self) -> Trial:
        return next(iter(self.trials.values()))

    @property
    def went_over(self) -> bool:
        """Return whether any of its runs outgrew a budget in bytes, or was too large to start."""
        if any(isinstance(reason, TooLargeToRun) for reason in self.failures.values()):
            return True
        return any(run.over_memory_at is not None for run in self.runs.values())

    @cached_property
    def error_scale(self) -> Hashable:
        """Return a key that is equal for two settings whose projection errors can be compared."""
        params = (trial.params for trial in self.trials.values())
        return frozenset(error_scale(self.learner, each) for each in params)

    def agrees_with(self, other: "Setting", names: Iterable[str] = CONDITIONS) -> bool:
        """Return whether the data is the same, and each of these parameters that both have."""
        in_both = [name for name in names if name in self.params and name in other.params]
        same_values = all(self.params[name] == other.params[name] for name in in_both)
        return self.data == other.data and same_values

    def values(self, measure: Measure) -> dict[int, float]:
        """Return a measure of each finished run that has it, by seed."""
        classes = self.first_trial.classes
        values = {seed: run.value(measure, classes) for seed, run in self.runs.items()}
        return {seed: value for seed, value in values.items() if value is not None}

    def values_by_shuffle(self, measure: Measure, shuffles: Iterable[int]) -> dict[int, float]:
        """Return `values` by the number of the shuffle, from 0.

        If nothing is random, the one run's value holds for all these shuffles.
        """
        values = self.values(measure)
        if values and not self.is_random:
            return dict.fromkeys(shuffles, self.estimate(measure).mean)
        first_seed = min(self.trials)
        return {seed - first_seed: value for seed, value in values.items()}

    def estimate(self, measure: Measure) -> Estimate:
        """Return the mean of a measure, with its spread."""
        if measure not in self._estimates:
            self._estimates[measure] = estimate(self.values(measure).values())
        return self._estimates[measure]

    def loss(self, measure: Measure) -> float:
        """Return the mean of a measure, signed so that lower is better."""
        return measure.as_loss(self.estimate(measure).mean)

    def mean(self, metric: str) -> float:
        """Return the mean of one field of RunMetrics, or NaN if no run has it."""
        values = (getattr(run, metric) for run in self.runs.values())
        return estimate(value for value in values if value is not None).mean

    def typical_experiment(self, measure: Measure = MISTAKE_RATE) -> Experiment:
        """Return the shuffle that came nearest to the mean, or the first if none has finished."""
        values = self.values(measure)
        mean = self.estimate(measure).mean
        seed = min(values, key=lambda seed: abs(values[seed] - mean), default=min(self.trials))
        return self.trials[seed].experiment

    def param_text(self, name: str) -> str:
        """Return a parameter's value for people to read, or nothing if it has no effect here."""
        if name in self.all_params:
            return param_of(self.learner, name).text(self.all_params[name])
        spec = spec_of(self.learner)
        is_unset = spec.has(name) and spec.param(name).default is None
        return spec.param(name).unset if is_unset else ""

    def label(self, without: Collection[str] = ()) -> str:
        """Return the learner's title, followed by its shown parameters such as "B = 50"."""
        parts = [spec_of(self.learner).title]
        for name, value in self.shown_params.items():
            if name in without:
                continue
            if isinstance(value, str):
                parts.append(value)
            elif name == MEMORY.name:
                parts.append(self.param_text(name))
            else:
                parts.append(f"{param_symbol(name)} = {self.param_text(name)}")
        return ", ".join(parts)


def difference(setting: Setting, reference: Setting, measure: Measure) -> Estimate:
    """Return the setting's measure minus the reference's, paired by shuffle."""
    shuffles = range(max(len(setting.trials), len(reference.trials)))
    return paired_difference(
        setting.values_by_shuffle(measure, shuffles), reference.values_by_shuffle(measure, shuffles)
    )


def rate_difference(setting: Setting, reference: Setting) -> Estimate:
    """Return the setting's mistake rate minus the reference's, paired by shuffle."""
    return difference(setting, reference, MISTAKE_RATE)


def common_seeds(settings: Sequence[Setting]) -> list[int]:
    """Return the seeds on which all these settings finished."""
    if not settings:
        return []
    return [seed for seed in settings[0].runs if all(seed in other.runs for other in settings)]


def varied_params(settings: Iterable[Setting]) -> list[str]:
    """Return the names of the parameters for which some learner has more than one value."""
    first_params: dict[str, dict[str, Value]] = {}
    names: list[str] = []
    for setting in settings:
        first = first_params.setdefault(setting.learner, setting.params)
        for name in first | setting.params:
            if first.get(name) != setting.params.get(name) and name not in names:
                names.append(name)
    return names
