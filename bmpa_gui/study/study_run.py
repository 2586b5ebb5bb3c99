"""This module runs a study as the work of a Task, and takes snapshots of it for the page.

It uses no Qt, because all of it runs on the Task's thread.
"""

import os
import threading
import time
from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial

from bmpa.data.loading import current_fingerprint
from bmpa.data.wording import counted
from bmpa.errors import BmpaError, Cancelled
from bmpa.study.executors import LocalExecutor
from bmpa.study.grid import Study
from bmpa.study.run_store import RunStore
from bmpa.study.runner import StudyPlanner, StudyRunner
from bmpa.types import Progress
from bmpa_gui.study.snapshot import ResultsChoice, StudySnapshot, snapshot_of

_LEAST_SECONDS_BETWEEN_SNAPSHOTS = 0.25
# Taking a snapshot holds the GIL, which the window needs too. It gets at most this share of time.
_SNAPSHOT_SHARE = 0.05


@dataclass(frozen=True)
class StudyProgress:
    """A StudyProgress says how far the tuning has come, or after it the scored runs."""

    is_tuning: bool
    ended: int
    planned: int
    seconds_left: float | None


class StudyRun:
    """A StudyRun runs one study. While it does, the page reads its `progress` and `snapshot`.

    With `stored_only` it collects the runs that the store has, and starts no others. `lane_files`
    has the fingerprint of each file that the lanes have loaded, by the file's name.
    """

    def __init__(
        self, study: Study, store: RunStore, stored_only: bool, lane_files: Mapping[str, str]
    ) -> None:
        self.snapshot: StudySnapshot | None = None
        self.progress: StudyProgress | None = None
        self.choice = ResultsChoice(study.score)  # for the next snapshot; the page may replace it
        self._study = study
        self._store = store
        self._stored_only = stored_only
        self._lane_files = lane_files
        self._stop_requested = threading.Event()
        self._next_snapshot_time = 0.0

    def stop(self) -> None:
        """Make run() end early, with a last snapshot. Any thread may call this."""
        self._stop_requested.set()

    def run(self, progress: Progress) -> None:
        """Run the study to its end, or until it is stopped or its Task is cancelled."""

        def raise_if_stopped(_fraction: float = 0.0) -> None:
            progress(0.0)  # wakes the page, or raises Cancelled if the Task was cancelled
            if self._stop_requested.is_set():
                raise Cancelled

        def on_progress(runner: StudyRunner, is_tuning: bool = False) -> None:
            if time.monotonic() >= self._next_snapshot_time:
                self._take_snapshot(runner, is_tuning)
            raise_if_stopped()

        runner = None
        try:
            # The user may look at any measure, so runs that lack some are made again.
            planner = StudyPlanner(
                self._study, self._store, raise_if_stopped, needs_every_measure=True
            )
            self._refuse_changed_files()
            if tuning := planner.tuning:
                if self._stored_only and tuning.reused < len(tuning.trials):
                    return
                tuning.run(LocalExecutor(), partial(on_progress, is_tuning=True))
            runner = planner.scored_runner(raise_if_stopped)
            if not self._stored_only:
                self._take_snapshot(runner, is_tuning=False)
                runner.run(LocalExecutor(), on_progress)
        except Cancelled:
            progress(0.0)  # a cancelled Task needs no last snapshot, and this raises again
        if runner and (runner.outcomes or not self._stored_only):
            self._take_snapshot(runner, is_tuning=False)

    @property
    def warnings(self) -> list[str]:
        """What has gone wrong without ending the study."""
        warnings = [self._store.warning] if self._store.warning else []
        if failures := self.snapshot.results.failures if self.snapshot else []:
            warnings.append(f"{counted(len(failures), 'run')} failed: {failures[0]}")
        return warnings

    def _refuse_changed_files(self) -> None:
        """Raise BmpaError if the study has read other contents of a file than the lanes did."""
        sources = [source for base in self._study.bases for source in (base.data, base.test)]
        in_study = {_real_path(source.name) for source in sources if source}
        for name, fingerprint in self._lane_files.items():
            if _real_path(name) in in_study and current_fingerprint(name) != fingerprint:
                raise BmpaError(
                    f"{os.path.basename(name)} has changed since the lanes read it. "
                    "Reload it, and then run the study again."
                )

    def _take_snapshot(self, runner: StudyRunner, is_tuning: bool) -> None:
        """Note the progress and, unless the runs are only there to pick γ, the results."""
        started = time.thread_time()
        ended, planned = len(runner.outcomes), len(runner.trials)
        if not is_tuning:
            self.snapshot = snapshot_of(runner.results(), self.choice)
        self.progress = StudyProgress(is_tuning, ended, planned, runner.seconds_left())
        pause = (time.thread_time() - started) / _SNAPSHOT_SHARE
        self._next_snapshot_time = time.monotonic() + max(pause, _LEAST_SECONDS_BETWEEN_SNAPSHOTS)


def _real_path(name: str) -> str:
    return os.path.realpath(os.path.expanduser(name))
