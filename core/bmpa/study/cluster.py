"""This module runs trials on a Dask cluster, whose workers need none of the user's files."""

import queue
import time
import warnings
from collections.abc import Callable, Generator, Sequence
from typing import Any

from bmpa.errors import BmpaError
from bmpa.run.experiment import Experiment
from bmpa.study.executors import POLL_SECONDS, FinishedTrial
from bmpa.study.keys import code_digest
from bmpa.study.trials import Outcome, Trial, TrialData, failure_reason
from bmpa.study.worker_process import run_trial_with_plugin

_SECONDS_BETWEEN_WORKER_COUNTS = 1.0


class DaskExecutor:
    """A DaskExecutor sends trials to the Dask scheduler at `address`.

    If that has no workers, it calls `warn` with a sentence that says so, and waits. A cluster may
    start its workers only once there is work.
    """

    def __init__(
        self, address: str, timeout: float = 10.0, warn: Callable[[str], object] = warnings.warn
    ) -> None:
        self.address = address
        self.timeout = timeout
        self._warn = warn
        self._had_workers = True
        self._next_count_time = 0.0

    def map(self, trials: Sequence[Trial]) -> Generator[FinishedTrial | None, None, None]:
        """Yield each trial as it ends, as TrialExecutor describes."""
        finished: queue.SimpleQueue[Any] = queue.SimpleQueue()
        with self._connect() as client, warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Sending large graph")
            self._had_workers = True
            pending = _submit_all(client, trials)
            for future in pending:
                future.add_done_callback(finished.put)
            while pending:
                try:
                    future = finished.get(timeout=POLL_SECONDS)
                except queue.Empty:
                    future = None
                if client.status != "running":
                    raise BmpaError(f"the scheduler at {self.address} is gone; run again to resume")
                if future is None:
                    self._warn_if_no_workers(client)
                    yield None
                else:
                    yield pending.pop(future), _outcome_of(future)

    def _warn_if_no_workers(self, client: Any) -> None:
        if time.monotonic() < self._next_count_time:
            return
        self._next_count_time = time.monotonic() + _SECONDS_BETWEEN_WORKER_COUNTS
        try:
            has_workers = bool(client.nthreads(callback_timeout=self.timeout))
        except Exception:
            return  # the scheduler is gone, which the client's status will soon say
        if self._had_workers and not has_workers:
            self._warn(
                f"the scheduler at {self.address} has no workers, so the study waits; "
                f"start one with: dask worker {self.address}"
            )
        self._had_workers = has_workers

    def _connect(self) -> Any:
        try:
            import distributed
        except ImportError:
            raise BmpaError("a scheduler needs Dask: pip install 'bmpa-studio[dask]'") from None
        try:
            connect: Any = distributed.Client
            client = connect(self.address, timeout=self.timeout, set_as_default=False)
        except (OSError, ValueError, RuntimeError, TypeError) as error:
            raise BmpaError(f"no Dask scheduler answers at {self.address}: {error}") from None
        return client


def _submit_all(client: Any, trials: Sequence[Trial]) -> dict[Any, Trial]:
    """Submit the trials, to be run in order, and return them by their futures."""
    remote_datasets = {}
    futures = {}
    for position, trial in enumerate(trials):
        dataset_id = id(trial.dataset)
        if dataset_id not in remote_datasets:
            # Dask can compute a task's result again if its worker dies, but not scattered data.
            remote_datasets[dataset_id] = client.submit(_identity, trial.dataset, pure=False)
        arguments = (trial.experiment, remote_datasets[dataset_id], trial.plugin, code_digest())
        future = client.submit(_run_on_worker, *arguments, pure=False, priority=-position)
        futures[future] = trial
    return futures


def _outcome_of(future: Any) -> Outcome:
    try:
        outcome: Outcome = future.result()
    except Exception as error:
        return failure_reason(error)
    return outcome


def _identity(dataset: TrialData) -> TrialData:
    return dataset


def _run_on_worker(
    experiment: Experiment, dataset: TrialData, plugin: bytes | None, client_code: str
) -> Outcome:
    from threadpoolctl import threadpool_limits

    if client_code != code_digest():
        return "the worker has another version of BMPA Studio"
    threadpool_limits(1)
    return run_trial_with_plugin(experiment, dataset, plugin)
