"""The choice of each learner's γ, in runs that the study does not report.

A γ that is picked on what is then scored flatters the learner, since luck helped to pick it. So
tuning never sees the test file or a row that is held out. A shuffled stream is tuned on other
shuffles, and one in time order on its start, which is then not scored.
"""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from statistics import fmean
from typing import NamedTuple

from bmpa.run.experiment import Experiment
from bmpa.run.fields import LARGEST_SEED
from bmpa.run.stream import split_rows
from bmpa.study.grid import TUNING_SHUFFLES, Study
from bmpa.study.measures import HOLDOUT_ERROR
from bmpa.study.trial_planner import TrialPlanner, distinct, only_rows, with_unscored_start
from bmpa.study.trials import Outcome, RunMetrics, Trial, TrialData
from bmpa.types import Progress

NOTHING_TO_TUNE = "no learner has a γ to tune, or the stream is too short"
_START_SHARE = 0.2  # of a stream in time order
_SHORTEST_START = 2  # examples; nothing can be learned from fewer
_VALIDATION_SHARE = 0.2  # of the training rows, which stand in for a test file


class _TuningSplit(NamedTuple):
    """The rows that tuning may use for some of the scored seeds, and the seeds that it runs."""

    data: TrialData
    seeds: list[int]


class _TuningPlan(NamedTuple):
    """How the settings on one stream are tuned, and then scored."""

    splits: list[_TuningSplit]  # one for all the repeats, or one for each
    scored_data: TrialData

    @property
    def is_on_start(self) -> bool:
        return self.scored_data.unscored > 0


class GammaSearch:
    """The runs that try each γ in each setting, and the pick of the best after them.

    `trials` is empty if no learner has a γ.
    """

    def __init__(
        self, study: Study, planner: TrialPlanner, progress: Progress | None = None
    ) -> None:
        self._study = study
        self._planner = planner
        self._progress = progress
        self._settings = list(study.settings())
        self._plans: dict[object, _TuningPlan] = {}
        # For each setting and each of its splits: the trials of each γ.
        self._candidates = [self._candidates_of(setting) for setting in self._settings]
        by_gamma = [each for splits in self._candidates for each in splits]
        self.trials = distinct(
            trial for each in by_gamma for trials in each.values() for trial in trials
        )

    def best_gammas(self, outcomes: Mapping[Trial, Outcome]) -> list[list[float | None]]:
        """Return the best γ of each of the study's settings, for each repeat.

        It is None for a learner without γ, or if no γ could be scored.
        """
        by_key = {trial.key: outcome for trial, outcome in outcomes.items()}
        best = []
        for splits in self._candidates:
            picks = [self._best_gamma(candidates, by_key) for candidates in splits]
            best.append(picks * self._study.repeats if len(picks) == 1 else picks)
        return best

    def scored_trials(self, outcomes: Mapping[Trial, Outcome]) -> list[Trial]:
        """Return the trials that the study reports, each with its best γ."""
        best = self.best_gammas(outcomes)
        trials = []
        for repeat in range(self._study.repeats):
            for setting, gammas in zip(self._settings, best, strict=True):
                gamma = gammas[repeat] or setting.gamma
                experiment = replace(setting, gamma=gamma, seed=setting.seed + repeat)
                data = self._plan(setting).scored_data
                trials.append(self._planner.trial(experiment, data, self._progress))
        return distinct(trials)

    def _candidates_of(self, setting: Experiment) -> list[dict[float, list[Trial]]]:
        own = self._planner.trial(setting, progress=self._progress).kernel_gamma
        splits = self._plan(setting).splits
        if own is None or not splits:
            return [{}]
        # The nearest to the setting's own is first, and wins a tie.
        gammas = sorted(self._study.gammas_to_try(own), key=lambda each: abs(math.log(each / own)))
        return [
            {gamma: distinct(self._trials(setting, gamma, split)) for gamma in gammas}
            for split in splits
        ]

    def _trials(self, setting: Experiment, gamma: float, split: _TuningSplit) -> Iterator[Trial]:
        holdout = 0.0
        if self._study.score == HOLDOUT_ERROR:
            holdout = setting.holdout or _VALIDATION_SHARE
        order = setting.order
        if order == "file" and not (setting.is_generated or self._plan(setting).is_on_start):
            order = "shuffle"  # The file's own order is the one that is scored.
        for seed in split.seeds:
            experiment = replace(
                setting, gamma=gamma, order=order, seed=seed, holdout=holdout, test=None
            )
            yield self._planner.trial(experiment, split.data, self._progress)

    def _plan(self, setting: Experiment) -> _TuningPlan:
        key = setting.stream_key(), setting.stream_events
        if key not in self._plans:
            self._plans[key] = self._new_plan(setting)
        return self._plans[key]

    def _new_plan(self, setting: Experiment) -> _TuningPlan:
        scored = self._planner.data(setting, self._progress)
        training = self._planner.data(replace(setting, test=None))
        dataset = training.dataset
        if dataset and dataset.sorted_by == "time" and setting.order == "file":
            rows, _ = split_rows(setting, dataset)
            start = int(_START_SHARE * len(rows[: setting.limit]))
            if start < _SHORTEST_START:
                return _TuningPlan([], scored)
            parts = [only_rows(training, rows[:start])]
            scored = with_unscored_start(scored, _with_inserted(start, setting))
        else:
            parts = self._learned_rows(setting, training)

        # The seeds come just before the scored ones, and no two splits share one.
        count = math.ceil(TUNING_SHUFFLES / len(parts))
        splits = []
        for index, part in enumerate(parts):
            steps_back = range(index * count + 1, (index + 1) * count + 1)
            seeds = [(setting.seed - back) % (LARGEST_SEED + 1) for back in steps_back]
            splits.append(_TuningSplit(part, seeds))
        return _TuningPlan(splits, scored)

    def _learned_rows(self, setting: Experiment, data: TrialData) -> list[TrialData]:
        """Return the data less the held-out rows of each repeat, or once if all repeats agree."""
        if data.dataset is None or setting.test or not setting.holdout:
            return [data]
        parts = []
        for seed in range(setting.seed, setting.seed + self._study.repeats):
            rows, _ = split_rows(replace(setting, seed=seed), data.dataset)
            parts.append(only_rows(data, rows))
        return parts if len({part.digest for part in parts}) > 1 else parts[:1]

    def _best_gamma(
        self, candidates: Mapping[float, Sequence[Trial]], outcomes: Mapping[str, Outcome]
    ) -> float | None:
        """Return the γ with the best mean score. One that keeps within the memory comes first."""
        score = self._study.score
        ranking = {}
        for gamma, trials in candidates.items():
            ended = [outcomes.get(trial.key) for trial in trials]
            runs = [run for run in ended if isinstance(run, RunMetrics)]
            values = [run.value(score, trials[0].classes) for run in runs]
            losses = [score.as_loss(value) for value in values if value is not None]
            if losses and len(runs) == len(trials):
                ranking[gamma] = any(run.over_memory_at is not None for run in runs), fmean(losses)
        return min(ranking, key=ranking.__getitem__, default=None)


def _with_inserted(examples: int, experiment: Experiment) -> int:
    """Return the steps that the first examples take, with those that events insert among them."""
    steps = examples
    for event in experiment.stream_events:
        if event.step < steps:
            steps += event.rules.inserts(event.amount)
    return steps
