"""Run trials on a Dask cluster, whose workers need none of the user's files."""

import queue
import threading
import time
import uuid
import warnings
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Any

from bmpa.errors import BmpaError
from bmpa.run.experiment import Experiment
from bmpa.study.executors import POLL_SECONDS, FinishedTrial
from bmpa.study.keys import code_digest
from bmpa.study.trials import Outcome, Trial, TrialData, failure_reason, run_trial
from bmpa.study.worker_process import WorkerProcess

_SECONDS_BETWEEN_WORKER_COUNTS = 1.0

# On a worker: each thread's child process for users' code, and the study that it serves.
_processes: dict[int, tuple[str, WorkerProcess]] = {}


class DaskExecutor:
    """An executor that sends trials to the Dask scheduler at `address`.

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
        with self._connect() as client, self._study_on(client) as study, warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Sending large graph")
            self._had_workers = True
            pending = _submit_all(client, trials, study)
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

    @contextmanager
    def _study_on(self, client: Any) -> Iterator[str]:
        """Yield a new id for a study, and afterwards end its child processes on the workers."""
        study = uuid.uuid4().hex
        try:
            yield study
        finally:
            if client.status == "running":
                with suppress(Exception):  # They also end with their worker, or its next study.
                    client.run(_end_processes, study, callback_timeout=self.timeout)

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


def _submit_all(client: Any, trials: Sequence[Trial], study: str) -> dict[Any, Trial]:
    """Submit the trials, to be run in order, and return them by their futures."""
    remote_datasets = {}
    futures = {}
    for position, trial in enumerate(trials):
        dataset_id = id(trial.dataset)
        if dataset_id not in remote_datasets:
            # Dask can compute a task's result again if its worker dies, but not scattered data.
            remote_datasets[dataset_id] = client.submit(_identity, trial.dataset, pure=False)
        data = remote_datasets[dataset_id]
        arguments = (trial.experiment, data, trial.plugin, study, code_digest())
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
    experiment: Experiment, dataset: TrialData, plugin: bytes | None, study: str, client_code: str
) -> Outcome:
    from threadpoolctl import threadpool_limits

    if client_code != code_digest():
        return "the worker has another version of BMPA Studio"
    if plugin:  # On the worker's threads it would share their random state, and could not be ended.
        return _process_for(study).run(experiment, dataset, plugin)
    threadpool_limits(1)
    return run_trial(experiment, dataset)


def _process_for(study: str) -> WorkerProcess:
    """Return this thread's child process. No two studies share one, nor what it has imported."""
    thread = threading.get_ident()
    if thread in _processes and _processes[thread][0] != study:
        _processes.pop(thread)[1].close()
    return _processes.setdefault(thread, (study, WorkerProcess()))[1]


def _end_processes(study: str) -> None:
    for served, process in list(_processes.values()):
        if served == study:
            process.close()
