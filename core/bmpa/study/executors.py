"""Where trials run. The built-in learners release the GIL, so threads fill every core."""

import os
import queue
import threading
from collections import deque
from collections.abc import Generator, Sequence
from contextlib import suppress
from typing import Protocol

from bmpa.errors import BmpaError, Cancelled
from bmpa.study.child import Child
from bmpa.study.trials import Outcome, Trial, explain, perform

HEARTBEAT = 0.1  # seconds
Finished = tuple[Trial, Outcome]


class Executor(Protocol):
    def map(self, trials: Sequence[Trial]) -> Generator[Finished | None, None, None]:
        """Each trial as it ends, and None every HEARTBEAT until then. Closing it stops the work."""


def core_count() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


class LocalExecutor:
    """A user's rule holds the GIL and may hang or crash, so it runs in a child process."""

    def __init__(self, jobs: int | None = None) -> None:
        if jobs is not None and jobs < 1:
            raise BmpaError(f"jobs must be at least 1, not {jobs}")
        self.jobs = min(jobs or core_count(), 4 * core_count())

    def map(self, trials: Sequence[Trial]) -> Generator[Finished | None, None, None]:
        waiting, stop = deque(trials), threading.Event()
        finished: queue.SimpleQueue[Finished] = queue.SimpleQueue()
        children = [Child() for _ in range(min(self.jobs, len(trials)))]
        try:
            for child in children:
                # Daemons, because a compiled call cannot be interrupted and must not delay exit.
                work = waiting, finished, child, stop
                threading.Thread(target=_work, args=work, name="study", daemon=True).start()
            left = len(trials)
            while left:
                try:
                    item = finished.get(timeout=HEARTBEAT)
                    left -= 1
                except queue.Empty:
                    item = None
                yield item
        finally:
            stop.set()
            for child in children:
                child.close()


def _work(
    waiting: deque[Trial],
    finished: queue.SimpleQueue[Finished],
    child: Child,
    stop: threading.Event,
) -> None:
    def check(_: float) -> None:
        if stop.is_set():
            raise Cancelled

    with suppress(IndexError):
        while not stop.is_set():
            trial = waiting.popleft()
            try:
                if trial.plugin:
                    outcome = child.perform(trial)
                else:
                    outcome = perform(trial.experiment, trial.dataset, check)
            except BaseException as error:  # or the study would wait for this trial for ever
                outcome = explain(error)
            finished.put((trial, outcome))
