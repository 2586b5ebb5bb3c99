"""Carrying out trials: what the store has is recalled, and the rest goes to an executor."""

import time
from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
from contextlib import closing

from bmpa.study.executors import Executor, LocalExecutor
from bmpa.study.grid import Study
from bmpa.study.results import Results
from bmpa.study.store import Store
from bmpa.study.trials import Measures, Outcome, Planner, Trial

_OVERHEAD = 0.002  # seconds that a run takes beside its learning


class Runner:
    """`known` has outcomes by key that need not be looked up or run."""

    def __init__(
        self, trials: Sequence[Trial], store: Store, known: Mapping[str, Outcome] | None = None
    ) -> None:
        self.trials, self.store = trials, store
        self.outcomes: dict[Trial, Outcome] = {}
        self._waiting = Counter(trial.setting for trial in trials)
        self._costs: defaultdict[object, list[float]] = defaultdict(list)
        self._began: float | None = None
        self._work = 0.0  # the cost of the runs that ended since then
        for trial in trials:
            if outcome := (known or {}).get(trial.key) or store.recall(trial.key):
                self._note(trial, outcome)
        self.recalled = len(self.outcomes)

    def run(self, executor: Executor, watch: Callable[["Runner"], None] | None = None) -> Results:
        """`watch` is called after each run and several times a second, and may raise Cancelled."""
        from threadpoolctl import threadpool_limits

        if missing := [trial for trial in self.trials if trial not in self.outcomes]:
            with threadpool_limits(1), closing(executor.map(missing)) as endings:
                for ending in endings:
                    if ending:
                        self._take(*ending)
                    if watch:
                        watch(self)
        return self.results()

    def results(self) -> Results:
        return Results(self.trials, self.outcomes)

    def seconds_left(self) -> float | None:
        """A run is expected to cost what its setting's other shuffles did. None: too early."""
        if self._began is None or not self._work:
            return None
        means = {setting: sum(costs) / len(costs) for setting, costs in self._costs.items()}
        typical = sum(means.values()) / len(means)
        work = sum(count * means.get(setting, typical) for setting, count in self._waiting.items())
        return work * (time.monotonic() - self._began) / self._work

    def _take(self, trial: Trial, outcome: Outcome) -> None:
        if isinstance(outcome, Measures):
            self.store.keep(trial.key, outcome)
        cost = self._note(trial, outcome)
        if self._began is None:  # the first run also waited for the compiler
            self._began = time.monotonic()
        else:
            self._work += cost

    def _note(self, trial: Trial, outcome: Outcome) -> float:
        cost = _OVERHEAD + (outcome.seconds if isinstance(outcome, Measures) else 0.0)
        self.outcomes[trial] = outcome
        self._waiting[trial.setting] -= 1
        self._costs[trial.setting].append(cost)
        return cost


def run_study(
    study: Study, executor: Executor | None = None, store: Store | None = None
) -> Results:
    runner = Runner(Planner().trials(study.experiments()), store or Store())
    return runner.run(executor or LocalExecutor())


def time_left(seconds: float | None) -> str:
    if seconds is None:
        return ""
    if seconds < 90:
        return f"about {max(1, round(seconds))} s left"
    if seconds < 5400:
        return f"about {round(seconds / 60)} min left"
    return f"about {seconds / 3600:.1f} h left"
