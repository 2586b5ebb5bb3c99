"""A study as the work of a Task, with snapshots of it for the page.

It uses no Qt, because all of it runs on the Task's thread.
"""

import os
import threading
import time
from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial

from bmpa.data.loading import current_fingerprint
from bmpa.errors import BmpaError, Cancelled
from bmpa.study.executors import LocalExecutor
from bmpa.study.grid import Study
from bmpa.study.run_store import RunStore
from bmpa.study.runner import StudyRunner
from bmpa.study.study_stages import StudyPlanner, StudyStage, failures_text, too_large_text
from bmpa.types import Progress
from bmpa_gui.study.snapshot import ResultsChoice, StudySnapshot, snapshot_of

_LEAST_SECONDS_BETWEEN_SNAPSHOTS = 0.25
# Taking a snapshot holds the GIL, which the window needs too. It gets at most this share of time.
_SNAPSHOT_SHARE = 0.05


@dataclass(frozen=True)
class StudyProgress:
    """How far the present stage of a study has come."""

    stage: StudyStage
    ended: int
    planned: int
    seconds_left: float | None


class StudyRun:
    """One study at work. Meanwhile the page reads its `progress` and `snapshot`.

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

        def on_progress(stage: StudyStage, runner: StudyRunner) -> None:
            if time.monotonic() >= self._next_snapshot_time:
                self._take_snapshot(planner, stage, runner)
            raise_if_stopped()

        last_stage = None
        try:
            planner = StudyPlanner(self._study, self._store, raise_if_stopped)
            self._refuse_changed_files()
            for last_stage in planner.stages(raise_if_stopped):
                stage, runner = last_stage
                if not self._stored_only:
                    self._take_snapshot(planner, stage, runner)
                    runner.run(LocalExecutor(), partial(on_progress, stage))
                elif runner.missing:
                    break
        except Cancelled:
            progress(0.0)  # a cancelled Task needs no last snapshot, and this raises again
        results = planner.results() if last_stage else None
        if last_stage and results and (results.finished or not self._stored_only):
            self._take_snapshot(planner, *last_stage)

    @property
    def warnings(self) -> list[str]:
        """What has gone wrong without ending the study."""
        warnings = [self._store.warning] if self._store.warning else []
        results = self.snapshot.results if self.snapshot else None
        if results and results.failures:
            warnings.append(failures_text(results.failures, results.planned))
        if results and results.too_large:
            warnings.append(too_large_text(results))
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

    def _take_snapshot(self, planner: StudyPlanner, stage: StudyStage, runner: StudyRunner) -> None:
        """Note the progress of a stage, and the study's results if it has any yet."""
        started = time.thread_time()
        if results := planner.results():
            self.snapshot = snapshot_of(results, self.choice)
        ended, planned = len(runner.outcomes), len(runner.trials)
        self.progress = StudyProgress(stage, ended, planned, runner.seconds_left())
        pause = (time.thread_time() - started) / _SNAPSHOT_SHARE
        self._next_snapshot_time = time.monotonic() + max(pause, _LEAST_SECONDS_BETWEEN_SNAPSHOTS)


def _real_path(name: str) -> str:
    return os.path.realpath(os.path.expanduser(name))
