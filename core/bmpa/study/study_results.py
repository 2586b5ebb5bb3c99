"""This module groups the outcomes of a study by setting, for its tables and charts."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING

from bmpa.learners.params import MEMORY, Param
from bmpa.learners.registry import spec_of
from bmpa.run.experiment import Experiment
from bmpa.study.estimates import Estimate, estimate, paired_difference
from bmpa.study.grid import SHARED_NAMES, Study
from bmpa.study.measures import (
    DIAGNOSTICS,
    GENERAL_SCORES,
    HOLDOUT_ERROR,
    MISTAKE_RATE,
    Measure,
    recall_of,
)
from bmpa.study.trials import Outcome, RunMetrics, Trial
from bmpa.types import Value

if TYPE_CHECKING:
    import pandas

_SYMBOLS = {"budget": "B", "gamma": "γ", "memory": "limit"}
_CONDITIONS = (MEMORY.name, *SHARED_NAMES)  # what a fair comparison keeps equal
_RUN_COLUMNS = (
    "examples", "mistakes", "mistake_rate", "seconds", "support_size", "memory_bytes",
    "projection_error", "holdout_error", "kappa", "balanced_accuracy", "turnover",
)  # fmt: skip


def param_symbol(name: str) -> str:
    """Return what labels call a parameter: its symbol if it has one, or else its name."""
    return _SYMBOLS.get(name, name)


def param_of(learner: str, name: str) -> Param:
    """Return one of a learner's parameters, or the memory, which every learner can be given."""
    return MEMORY if name == MEMORY.name else spec_of(learner).param(name)


@dataclass(eq=False)
class Setting:
    """A Setting is one learner with one choice of parameters on one data set, and its runs.

    It is one point in a chart, and one row in the table. Its runs differ only in their seed.
    """

    data: str
    learner: str
    params: dict[str, Value]  # those that the study gave it
    trials: dict[int, Trial] = field(default_factory=dict)  # by seed, as are the next two
    runs: dict[int, RunMetrics] = field(default_factory=dict)
    failures: dict[int, str] = field(default_factory=dict)
    # The parameters that its label shows, because they tell it from other settings.
    shown_params: dict[str, Value] = field(default_factory=dict)
    # The parameters that were found for it: a tuned γ, and the B that fits its memory.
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
        """Return whether any of its runs outgrew a budget in bytes."""
        return any(run.over_memory_at is not None for run in self.runs.values())

    def agrees_with(self, other: "Setting", names: Iterable[str] = _CONDITIONS) -> bool:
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


class StudyResults:
    """StudyResults are the outcomes of a study at one moment, grouped by setting.

    Settings without a finished run are listed too, so charts keep their layout as runs come in.
    `tuning` has the runs on which each γ was picked, if it was.
    """

    def __init__(
        self,
        trials: Sequence[Trial],
        outcomes: Mapping[Trial, Outcome],
        study: Study | None = None,
        tuning: "StudyResults | None" = None,
    ) -> None:
        self.measure = study.score if study else MISTAKE_RATE  # what learners are judged by
        self.shared_ranges = study.shared_ranges if study else []
        self.tuning = tuning
        self.settings = _group_by_setting(trials, outcomes, is_tuned=tuning is not None)
        self.data = list(dict.fromkeys(setting.data for setting in self.settings))
        self.learners = list(dict.fromkeys(setting.learner for setting in self.settings))
        self.planned = len(trials)
        self.finished = sum(len(setting.runs) for setting in self.settings)
        self.failures = [text for setting in self.settings for text in setting.failures.values()]
        for data in self.data:
            _choose_shown_params(self.select(data))

    @property
    def is_complete(self) -> bool:
        """Whether every run has finished or failed."""
        return self.finished + len(self.failures) == self.planned

    @property
    def keeps_file_order(self) -> bool:
        """Whether some data set is streamed as it is stored, and not shuffled."""
        experiments = [setting.first_trial.experiment for setting in self.settings]
        return any(each.order == "file" and not each.is_generated for each in experiments)

    @property
    def recalls(self) -> list[Measure]:
        """The recall of each class of the data sets."""
        by_data = {setting.data: setting.first_trial.classes for setting in self.settings}
        names = dict.fromkeys(name for classes in by_data.values() for name in classes)
        return [recall_of(name) for name in names]

    @property
    def measures(self) -> list[Measure]:
        """All that the study's runs measure."""
        experiments = [setting.first_trial.experiment for setting in self.settings]
        held_out = [HOLDOUT_ERROR] if any(each.holdout or each.test for each in experiments) else []
        return [*GENERAL_SCORES, *held_out, *DIAGNOSTICS, *self.recalls]

    def has_values(self, measure: Measure) -> bool:
        """Return whether any finished run has this measure."""
        return any(setting.estimate(measure).size for setting in self.settings)

    def __repr__(self) -> str:
        """Return the study's answer, which a notebook then shows below the cell."""
        from bmpa.study.answer import study_answer  # That module imports this one.

        runs = f"{self.finished:,} of {self.planned:,} runs finished; to_frame() lists them."
        answer = study_answer(self)
        return "\n".join([answer.sentence, *answer.remarks, runs]) if answer else runs

    def to_frame(self) -> "pandas.DataFrame":
        """Return a DataFrame with a row for each scored run, and the columns of the CSV."""
        import pandas

        header, rows = self.run_table()
        return pandas.DataFrame(rows, columns=header)

    def run_table(self) -> tuple[list[str], list[list[object]]]:
        """Return a header and a row for each run that has ended. None stands for no value."""
        names = dict.fromkeys(name for setting in self.settings for name in setting.params)
        other_params = [name for name in names if name not in ("budget", "gamma")]
        columns = [*_RUN_COLUMNS, "over_memory_at"] if MEMORY.name in names else _RUN_COLUMNS
        recalls = self.recalls
        header = ["data", "learner", "budget", "gamma", "seed", *columns]
        header += [*(recall.name for recall in recalls), *other_params, "scale", "order", "error"]
        rows = []
        for setting in self.settings:
            params = setting.all_params
            for seed in sorted(setting.runs.keys() | setting.failures.keys()):
                run = setting.runs.get(seed)
                trial = setting.trials[seed]
                row: list[object] = [setting.data, setting.learner]
                row += [params.get("budget"), params.get("gamma"), seed]
                row += [getattr(run, name) if run else None for name in columns]
                row += [run.value(recall, trial.classes) if run else None for recall in recalls]
                row += [params.get(name) for name in other_params]
                row += [trial.experiment.scale, trial.experiment.order, setting.failures.get(seed)]
                rows.append(row)
        return header, rows

    def select(self, data: str, learner: str | None = None, **params: Value) -> list[Setting]:
        """Return the settings on a data set, or only those with this learner and parameters."""
        return [
            setting
            for setting in self.settings
            if setting.data == data
            and learner in (None, setting.learner)
            and params.items() <= setting.params.items()
        ]

    def comparable_groups(self) -> list[list[Setting]]:
        """Group the settings that can fairly be compared with each other.

        A group shares its data, and its memory, budget and kernel where these vary. If that would
        leave every setting alone, it need not share the kernel, and failing that only the data.
        """
        varying = {data: _varying_conditions(self.select(data)) for data in self.data}
        for names in (_CONDITIONS, (MEMORY.name, "budget"), ()):
            groups: defaultdict[object, list[Setting]] = defaultdict(list)
            for setting in self.settings:
                shared = [name for name in names if name in varying[setting.data]]
                groups[setting.data, *map(setting.params.get, shared)].append(setting)
            if len(groups) < len(self.settings):
                break
        return list(groups.values())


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


def _group_by_setting(
    trials: Sequence[Trial], outcomes: Mapping[Trial, Outcome], is_tuned: bool
) -> list[Setting]:
    settings: dict[object, Setting] = {}
    for trial in trials:
        key = trial.setting_key
        if key not in settings:
            params = dict(trial.params)
            found = {"gamma": params.pop("gamma")} if is_tuned and trial.kernel_gamma else {}
            settings[key] = Setting(trial.data_title, trial.learner, params, found=found)
        setting = settings[key]
        seed = trial.experiment.seed
        setting.trials[seed] = trial
        outcome = outcomes.get(trial)
        if isinstance(outcome, RunMetrics):
            setting.runs[seed] = outcome
            if outcome.budget is not None:
                setting.found["budget"] = outcome.budget
        elif outcome is not None:
            setting.failures[seed] = outcome
    return list(settings.values())


def _varying_conditions(settings: Sequence[Setting]) -> list[str]:
    """Return the shared parameters that have more than one value among those who have them."""
    return [
        name
        for name in _CONDITIONS
        if len({setting.params[name] for setting in settings if name in setting.params}) > 1
    ]


def _choose_shown_params(settings: Sequence[Setting]) -> None:
    """Let labels show the shared parameters that vary, and those that a lane sets for itself."""
    varying = _varying_conditions(settings)
    for setting in settings:
        shown = {*varying, *setting.first_trial.experiment.lanes[0].params}
        setting.shown_params = {
            name: value for name, value in setting.params.items() if name in shown
        }
