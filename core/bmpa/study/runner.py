"""The carrying out of a list of trials, reusing those that the store already has."""

import time
from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
from contextlib import closing
from statistics import fmean

from bmpa.study.executors import TrialExecutor
from bmpa.study.run_store import RunStore
from bmpa.study.study_results import StudyResults
from bmpa.study.trials import Outcome, RunMetrics, Trial, run_trial
from bmpa.types import Progress

_OVERHEAD_SECONDS = 0.002  # what a run takes besides its learning
_MINUTE = 60
_HOUR = 3600


class StudyRunner:
    """A collector of an outcome for each trial, from the store or by running it.

    `known` has outcomes, by key, that need be neither looked up nor run.
    """

    def __init__(
        self,
        trials: Sequence[Trial],
        store: RunStore | None,
        known: Mapping[str, Outcome] | None = None,
    ) -> None:
        self.trials = trials
        self.store = store
        self.outcomes: dict[Trial, Outcome] = {}
        self.recalled = 0  # so many outcomes came from the store
        # These four serve to estimate the time left. The first two are keyed by setting.
        self._runs_left = Counter(trial.setting_key() for trial in trials)
        self._run_seconds: defaultdict[object, list[float]] = defaultdict(list)
        self._clock_started: float | None = None
        self._work_since_start = 0.0  # in seconds, summed over the workers
        for trial in trials:
            outcome = (known or {}).get(trial.key)
            if outcome is None and store:
                outcome = store.load(trial)
                self.recalled += outcome is not None
            if outcome:
                self._record(trial, outcome)

    @property
    def missing(self) -> list[Trial]:
        """The trials that have no outcome yet."""
        return [trial for trial in self.trials if trial not in self.outcomes]

    def run(
        self, executor: TrialExecutor, on_progress: Callable[["StudyRunner"], None] | None = None
    ) -> StudyResults:
        """Run the trials that have no outcome yet, and return all results.

        `on_progress` is called after each run and several times a second. It may raise Cancelled.
        """
        from threadpoolctl import threadpool_limits

        if missing := self.missing:
            with threadpool_limits(1), closing(executor.map(missing)) as finished_trials:
                for finished in finished_trials:
                    if finished:
                        self._on_finished(*finished)
                    if on_progress:
                        on_progress(self)
        return self.results()

    def run_in_background(self, progress: Progress) -> None:
        """Run the missing trials one by one on this thread, calling `progress` very often."""
        for trial in self.missing:
            outcome = run_trial(trial.experiment, trial.dataset, progress, in_background=True)
            self._on_finished(trial, outcome)

    def results(self) -> StudyResults:
        """Return the results so far."""
        return StudyResults(self.trials, self.outcomes)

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
        if self.store and isinstance(outcome, RunMetrics):
            self.store.save(trial, outcome)
        self._record(trial, outcome)
        if self._clock_started is None:
            # The first run also waited for the compiler, so the clock starts after it.
            self._clock_started = time.monotonic()
        else:
            self._work_since_start += _seconds_taken(outcome)

    def _record(self, trial: Trial, outcome: Outcome) -> None:
        self.outcomes[trial] = outcome
        self._runs_left[trial.setting_key()] -= 1
        self._run_seconds[trial.setting_key()].append(_seconds_taken(outcome))


def _seconds_taken(outcome: Outcome) -> float:
    learning = outcome.seconds if isinstance(outcome, RunMetrics) else 0.0
    return learning + _OVERHEAD_SECONDS


def time_left_text(seconds: float | None) -> str:
    """Return words such as "about 3 min left", or nothing if the time is not known."""
    if seconds is None:
        return ""
    if seconds < 1.5 * _MINUTE:
        return f"about {max(1, round(seconds))} s left"
    if seconds < 1.5 * _HOUR:
        return f"about {round(seconds / _MINUTE)} min left"
    return f"about {seconds / _HOUR:.1f} h left"
