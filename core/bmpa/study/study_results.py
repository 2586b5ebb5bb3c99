"""The outcomes of a study, grouped by setting for its answer, tables and charts."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Mapping, Sequence
from functools import cached_property
from statistics import median_low, mode
from typing import TYPE_CHECKING

from bmpa.data.dataset import CLASS_TITLES
from bmpa.learners.params import MEMORY
from bmpa.study.grid import Study
from bmpa.study.measures import (
    DIAGNOSTICS,
    GENERAL_SCORES,
    HOLDOUT_ERROR,
    MISTAKE_RATE,
    PROJECTION_ERROR,
    Measure,
    recall_of,
)
from bmpa.study.setting import CONDITIONS, Setting
from bmpa.study.trials import Outcome, RunMetrics, TooLargeToRun, Trial
from bmpa.types import Value

if TYPE_CHECKING:
    import pandas

_RUN_COLUMNS = (
    "examples", "mistakes", "mistake_rate", "seconds", "support_size", "memory_bytes",
    "projection_error", "holdout_error", "kappa", "balanced_accuracy", "turnover",
)  # fmt: skip


class StudyResults:
    """The outcomes of a study at one moment, grouped by setting.

    Settings without a finished run are listed too, so charts keep their layout as runs come in.
    `tuning` has the runs on which each γ was picked, if it was. `in_order` has the same study in
    file order, on the data sets whose order turned out to matter.
    """

    def __init__(
        self,
        trials: Sequence[Trial],
        outcomes: Mapping[Trial, Outcome],
        study: Study | None = None,
        tuning: "StudyResults | None" = None,
        in_order: "StudyResults | None" = None,
        awaits_order: bool = False,
    ) -> None:
        self.measure = study.score if study else MISTAKE_RATE  # what learners are judged by
        self.shared_ranges = study.shared_ranges if study else []
        self.tuning = tuning
        self.in_order = in_order
        self.awaits_order = awaits_order  # whether runs in file order are still to come
        self.settings = _group_by_setting(trials, outcomes, is_tuned=tuning is not None)
        self.data = list(dict.fromkeys(setting.data for setting in self.settings))
        self.learners = list(dict.fromkeys(setting.learner for setting in self.settings))
        self.planned = len(trials)
        self.finished = sum(len(setting.runs) for setting in self.settings)
        reasons = [text for setting in self.settings for text in setting.failures.values()]
        self.ended = self.finished + len(reasons)
        # Being too large to start in a memory is a result of the study, and no failure of it.
        self.too_large = [text for text in reasons if isinstance(text, TooLargeToRun)]
        self.failures = [text for text in reasons if not isinstance(text, TooLargeToRun)]
        for data in self.data:
            _choose_shown_params(self.select(data))

    @property
    def is_complete(self) -> bool:
        """Whether every run has ended."""
        return self.ended == self.planned and not self.awaits_order

    def leading(self, data: str) -> "StudyResults":
        """Return the results that the answer leads with: in file order, if this data's matters."""
        return self.in_order if self.in_order and data in self.in_order.data else self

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
        is_synthetic = all(each.first_trial.experiment.is_synthetic for each in self.settings)
        return [recall_of(name, CLASS_TITLES[name] if is_synthetic else "") for name in names]

    @property
    def measures(self) -> list[Measure]:
        """All that the study's runs measure."""
        experiments = [setting.first_trial.experiment for setting in self.settings]
        held_out = [HOLDOUT_ERROR] if any(each.holdout or each.test for each in experiments) else []
        return [*GENERAL_SCORES, *held_out, *DIAGNOSTICS, *self.recalls]

    def has_values(self, measure: Measure) -> bool:
        """Return whether any finished run has this measure."""
        return any(setting.estimate(measure).size for setting in self.settings)

    def comparable(self, settings: Iterable[Setting], measure: Measure) -> list[Setting]:
        """Return the settings that keep within their memory, and whose values share a scale."""
        return [
            setting
            for setting in settings
            if not (setting.went_over or self.is_on_another_scale(setting, measure))
        ]

    def is_on_another_scale(self, setting: Setting, measure: Measure) -> bool:
        """Return whether a setting's value of a measure cannot be compared with most others'."""
        if measure != PROJECTION_ERROR or not setting.estimate(measure).mean > 0:
            return False
        return setting.error_scale != self._common_error_scales.get(setting.data)

    @cached_property
    def _common_error_scales(self) -> dict[str, Hashable]:
        """The scale that most of the projection errors on each data set have."""
        scales: defaultdict[str, list[Hashable]] = defaultdict(list)
        for setting in self.settings:
            if setting.estimate(PROJECTION_ERROR).mean > 0:
                scales[setting.data].append(setting.error_scale)
        return {data: mode(each) for data, each in scales.items()}

    def scoring_notes(self) -> list[str]:
        """Return sentences on what the scores count, if that is not each example once."""
        trials = [setting.first_trial for setting in self.settings]
        notes = []
        if starts := {trial.dataset.unscored for trial in trials} - {0}:
            start = f"{max(starts):,} examples" if len(starts) == 1 else "fifth of each stream"
            notes.append(f"In file order, γ was tuned on the first {start}, which went unscored.")
        if any(trial.experiment.passes > 1 for trial in trials):
            notes.append("With several passes, the rates count examples seen before.")
        return notes

    def to_frame(self) -> "pandas.DataFrame":
        """Return a DataFrame with a row for each scored run, and the columns of the CSV.

        If order matters, these are the shuffles, and `in_order.to_frame()` has the other runs.
        """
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
            for seed in sorted(setting.runs.keys() | setting.failures.keys()):
                run = setting.runs.get(seed)
                trial = setting.trials[seed]
                params = setting.all_params | trial.params  # Each seed may have its own γ.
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
        for names in (CONDITIONS, (MEMORY.name, "budget"), ()):
            groups: defaultdict[object, list[Setting]] = defaultdict(list)
            for setting in self.settings:
                shared = [name for name in names if name in varying[setting.data]]
                groups[setting.data, *map(setting.params.get, shared)].append(setting)
            if len(groups) < len(self.settings):
                break
        return list(groups.values())


def _group_by_setting(
    trials: Sequence[Trial], outcomes: Mapping[Trial, Outcome], is_tuned: bool
) -> list[Setting]:
    settings: dict[object, Setting] = {}
    for trial in trials:
        key = trial.setting_key(is_tuned)
        if key not in settings:
            params = dict(trial.params)
            if is_tuned and trial.kernel_gamma:
                del params["gamma"]
            settings[key] = Setting(key, trial.data_title, trial.learner, params)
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
    for setting in settings.values():
        if is_tuned and setting.first_trial.kernel_gamma:
            gammas = [float(trial.params["gamma"]) for trial in setting.trials.values()]
            setting.found["gamma"] = median_low(gammas)
    return list(settings.values())


def _varying_conditions(settings: Sequence[Setting]) -> list[str]:
    """Return the shared parameters that have more than one value among those who have them."""
    return [
        name
        for name in CONDITIONS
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
