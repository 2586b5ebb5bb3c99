"""Run trials on this machine, several at a time."""

import os
import queue
import threading
from collections import Counter, deque
from collections.abc import Generator, Sequence
from typing import Protocol

from bmpa.errors import BmpaError, Cancelled
from bmpa.study.trials import Outcome, Trial, failure_reason, run_trial
from bmpa.study.worker_process import WorkerProcess

POLL_SECONDS = 0.1
_MOST_JOBS_PER_CORE = 4
FinishedTrial = tuple[Trial, Outcome]


class TrialExecutor(Protocol):
    """Anything that can run trials: this machine, or a cluster."""

    def map(self, trials: Sequence[Trial]) -> Generator[FinishedTrial | None, None, None]:
        """Yield each trial as it ends, and None every POLL_SECONDS while none does.

        Closing the generator stops the work.
        """


def core_count() -> int:
    """Return the number of cores that this process may use."""
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


class LocalExecutor:
    """An executor with `jobs` threads, by default one for each core.

    The built-in learners release the GIL, so they run on the threads themselves. A user's rule
    holds the GIL and may hang or crash, so a thread passes it to a worker process of its own.
    """

    def __init__(self, jobs: int | None = None) -> None:
        if jobs is not None and jobs < 1:
            raise BmpaError(f"jobs must be at least 1, not {jobs}")
        self.jobs = min(jobs or core_count(), _MOST_JOBS_PER_CORE * core_count())

    def map(self, trials: Sequence[Trial]) -> Generator[FinishedTrial | None, None, None]:
        """Yield each trial as it ends, as TrialExecutor describes."""
        waiting = _TrialQueue(trials)
        finished: queue.SimpleQueue[FinishedTrial] = queue.SimpleQueue()
        stop = threading.Event()
        processes = [WorkerProcess() for _ in range(min(self.jobs, len(trials)))]
        try:
            for process in processes:
                # A daemon, because a compiled call cannot be interrupted and must not delay exit.
                arguments = (waiting, finished, process, stop)
                threading.Thread(target=_work, args=arguments, name="study", daemon=True).start()
            remaining = len(trials)
            while remaining:
                try:
                    result = finished.get(timeout=POLL_SECONDS)
                    remaining -= 1
                except queue.Empty:
                    result = None
                yield result
        finally:
            stop.set()
            for process in processes:
                process.close()


class _TrialQueue:
    """The trials that wait for a thread. They are taken in order, with one exception.

    A user's rule gets a second thread only when nothing else is waiting. Otherwise a rule that
    never returns would soon hold every thread, and the other learners would not finish.
    """

    def __init__(self, trials: Sequence[Trial]) -> None:
        # There is one queue for each user's rule, and one under None for the built-in learners.
        self._queues: dict[bytes | None, deque[tuple[int, Trial]]] = {}
        for position, trial in enumerate(trials):
            self._queues.setdefault(trial.plugin, deque()).append((position, trial))
        self._running: Counter[bytes | None] = Counter()
        self._lock = threading.Lock()

    def take(self) -> Trial | None:
        """Return the next trial to run, or None if there are no more."""
        with self._lock:
            plugins = [plugin for plugin, waiting in self._queues.items() if waiting]
            if not plugins:
                return None
            plugin = min(plugins, key=self._priority)
            self._running[plugin] += 1
            _, trial = self._queues[plugin].popleft()
            return trial

    def mark_done(self, trial: Trial) -> None:
        """Note that a trial from take() has ended."""
        with self._lock:
            self._running[trial.plugin] -= 1

    def _priority(self, plugin: bytes | None) -> tuple[int, int]:
        threads_held = self._running[plugin] if plugin else 0
        position, _ = self._queues[plugin][0]
        return threads_held, position


def _work(
    waiting: _TrialQueue,
    finished: queue.SimpleQueue[FinishedTrial],
    process: WorkerProcess,
    stop: threading.Event,
) -> None:
    """Run trials on this thread until none is waiting or `stop` is set."""

    def raise_if_stopped(_fraction: float) -> None:
        if stop.is_set():
            raise Cancelled

    while not stop.is_set():
        trial = waiting.take()
        if trial is None:
            return
        try:
            if trial.plugin:
                outcome = process.run(trial.experiment, trial.dataset, trial.plugin)
            else:
                outcome = run_trial(trial.experiment, trial.dataset, raise_if_stopped)
        except BaseException as error:  # without an outcome, the study would wait for ever
            outcome = failure_reason(error)
        waiting.mark_done(trial)
        finished.put((trial, outcome))
