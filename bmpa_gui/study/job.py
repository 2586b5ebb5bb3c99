"""Carrying out a study in the background, with a picture of it now and then."""

import threading
import time

from bmpa.errors import Cancelled
from bmpa.study.executors import LocalExecutor
from bmpa.study.grid import Study
from bmpa.study.runner import Runner
from bmpa.study.store import Store
from bmpa.study.trials import Planner
from bmpa.types import Progress
from bmpa_gui.study.picture import Picture, picture_of

_INTERVAL = 0.25  # seconds between pictures, at the least


class Job:
    """The work of a Task. When it is stopped it still hands over what has finished."""

    def __init__(self, study: Study, store: Store) -> None:
        self._study, self._store = study, store
        self.stop = threading.Event()
        self.picture: Picture | None = None
        self._due = 0.0

    def __call__(self, progress: Progress) -> Picture | None:
        def check(_: float = 0.0) -> None:
            progress(0.0)
            if self.stop.is_set():
                raise Cancelled

        def watch(runner: Runner) -> None:
            if time.monotonic() >= self._due:
                self._draw(runner)
            check()

        runner = None
        try:
            runner = Runner(Planner().trials(self._study.experiments(), check), self._store)
            watch(runner)
            runner.run(LocalExecutor(), watch)
        except Cancelled:
            progress(0.0)  # raises again if the window has lost interest
        if runner:
            self._draw(runner)
        return self.picture

    def _draw(self, runner: Runner) -> None:
        began, results = time.thread_time(), runner.results()
        remarks = [self._store.trouble] if self._store.trouble else []
        if results.failures:
            remarks.append(f"{len(results.failures):,} runs failed: {results.failures[0]}")
        self.picture = picture_of(results, runner.seconds_left(), remarks)
        # This holds the GIL, so a large study gets fewer pictures and the window keeps its pace.
        self._due = time.monotonic() + max(_INTERVAL, 20 * (time.thread_time() - began))
