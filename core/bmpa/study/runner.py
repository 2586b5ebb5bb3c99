"""This module carries out a study's trials, reusing those that the store already has."""

import time
from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
from contextlib import closing
from statistics import fmean

from bmpa.data.wording import MOST_NAMES, listed
from bmpa.errors import BmpaError, check_type
from bmpa.study.executors import LocalExecutor, TrialExecutor
from bmpa.study.grid import Study
from bmpa.study.measures import HOLDOUT_ERROR, MISTAKE_RATE
from bmpa.study.run_store import RunStore
from bmpa.study.study_results import StudyResults
from bmpa.study.trials import Outcome, RunMetrics, Trial, TrialPlanner
from bmpa.study.tuning import GammaSearch
from bmpa.types import Progress

_OVERHEAD_SECONDS = 0.002  # what a run takes besides its learning
_MINUTE = 60
_HOUR = 3600


class StudyRunner:
    """A StudyRunner collects an outcome for each trial, from the store or by running it.

    `known` has outcomes, by key, that need be neither looked up nor run. `study` and `tuning` are
    for the results. With `needs_every_measure`, a stored run that lacks some is run again.
    """

    def __init__(
        self,
        trials: Sequence[Trial],
        store: RunStore,
        known: Mapping[str, Outcome] | None = None,
        study: Study | None = None,
        tuning: StudyResults | None = None,
        needs_every_measure: bool = False,
    ) -> None:
        self._study = study
        self._tuning = tuning
        self.trials = trials
        self.store = store
        self.outcomes: dict[Trial, Outcome] = {}
        # These four serve to estimate the time left. The first two are keyed by setting.
        self._runs_left = Counter(trial.setting_key for trial in trials)
        self._run_seconds: defaultdict[object, list[float]] = defaultdict(list)
        self._clock_started: float | None = None
        self._work_since_start = 0.0  # in seconds, summed over the workers
        for trial in trials:
            outcome = (known or {}).get(trial.key) or store.load(trial)
            lacks_some = isinstance(outcome, RunMetrics) and not outcome.has_every_measure
            if outcome and not (lacks_some and needs_every_measure):
                self._record(trial, outcome)
        self.reused = len(self.outcomes)

    def run(
        self, executor: TrialExecutor, on_progress: Callable[["StudyRunner"], None] | None = None
    ) -> StudyResults:
        """Run the trials that have no outcome yet, and return all results.

        `on_progress` is called after each run and several times a second. It may raise Cancelled.
        """
        from threadpoolctl import threadpool_limits

        missing = [trial for trial in self.trials if trial not in self.outcomes]
        if missing:
            with threadpool_limits(1), closing(executor.map(missing)) as finished_trials:
                for finished in finished_trials:
                    if finished:
                        self._on_finished(*finished)
                    if on_progress:
                        on_progress(self)
        return self.results()

    def results(self) -> StudyResults:
        """Return the results so far."""
        return StudyResults(self.trials, self.outcomes, self._study, self._tuning)

    def seconds_left(self) -> float | None:
        """Return an estimate of the time left, or None if it is too early to tell.

        A run is expected to take as long as the other shuffles of its setting did.
        """
        if self._clock_started is None or not self._work_since_start:
            return None
        means = {setting: fmean(seconds) for setting, seconds in self._run_seconds.items()}
        overall_mean = fmean(means.values())
        work_left = sum(
            count * means.get(setting, overall_mean) for setting, count in self._runs_left.items()
        )
        elapsed = time.monotonic() - self._clock_started
        return work_left * elapsed / self._work_since_start

    def _on_finished(self, trial: Trial, outcome: Outcome) -> None:
        if isinstance(outcome, RunMetrics):
            self.store.save(trial, outcome)
        self._record(trial, outcome)
        if self._clock_started is None:
            # The first run also waited for the compiler, so the clock starts after it.
            self._clock_started = time.monotonic()
        else:
            self._work_since_start += _seconds_taken(outcome)

    def _record(self, trial: Trial, outcome: Outcome) -> None:
        self.outcomes[trial] = outcome
        self._runs_left[trial.setting_key] -= 1
        self._run_seconds[trial.setting_key].append(_seconds_taken(outcome))


def _seconds_taken(outcome: Outcome) -> float:
    learning = outcome.seconds if isinstance(outcome, RunMetrics) else 0.0
    return learning + _OVERHEAD_SECONDS


class StudyPlanner:
    """A StudyPlanner loads a study's data, and makes the runners of its two stages.

    Run `tuning`, if there is one, before asking for the runner of the scored runs.
    """

    def __init__(
        self,
        study: Study,
        store: RunStore,
        progress: Progress | None = None,
        needs_every_measure: bool = False,
    ) -> None:
        self._study = study
        self._store = store
        is_in_older_stores = study.score in (MISTAKE_RATE, HOLDOUT_ERROR)
        self._needs_every_measure = needs_every_measure or not is_in_older_stores
        self._planner = TrialPlanner()
        self.datasets = [self._planner.dataset(base.data, progress) for base in study.bases]
        self._check_class()
        self.search = GammaSearch(study, self._planner, progress) if study.tune else None
        self.tuning = None
        if self.search and self.search.trials:
            self.tuning = StudyRunner(
                self.search.trials, store, needs_every_measure=self._needs_every_measure
            )

    def scored_runner(self, progress: Progress | None = None) -> StudyRunner:
        """Return the runner of the runs that the study reports."""
        settings = None
        if self.search and self.tuning:
            settings = self.search.tuned_settings(self.tuning.outcomes)
        return StudyRunner(
            self._planner.trials(self._study.experiments(settings), progress),
            self._store,
            study=self._study,
            tuning=self.tuning.results() if self.tuning else None,
            needs_every_measure=self._needs_every_measure,
        )

    def _check_class(self) -> None:
        name = self._study.score.class_name
        for dataset in self.datasets:
            if name is not None and name not in dataset.classes:
                classes = listed(dataset.classes, MOST_NAMES)
                raise BmpaError(f"{dataset.name} has no class {name!r}; it has {classes}")


def run_study(
    study: Study, executor: TrialExecutor | None = None, store: RunStore | None = None
) -> StudyResults:
    """Run a study and return its results. By default it uses all cores and the user's cache."""
    check_type(study, Study, "the study", "a Study, such as Study([experiment])")
    executor = executor or LocalExecutor()
    planner = StudyPlanner(study, store or RunStore())
    if planner.tuning:
        planner.tuning.run(executor)
    return planner.scored_runner().run(executor)


def time_left_text(seconds: float | None) -> str:
    """Return words such as "about 3 min left", or nothing if the time is not known."""
    if seconds is None:
        return ""
    if seconds < 1.5 * _MINUTE:
        return f"about {max(1, round(seconds))} s left"
    if seconds < 1.5 * _HOUR:
        return f"about {round(seconds / _MINUTE)} min left"
    return f"about {seconds / _HOUR:.1f} h left"
