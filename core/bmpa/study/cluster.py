"""The executor for a Dask cluster. Its workers need this package, but not the user's files."""

import queue
import warnings
from collections.abc import Generator, Sequence
from typing import Any

from bmpa.data.dataset import Dataset
from bmpa.errors import BmpaError
from bmpa.run.experiment import Experiment
from bmpa.study.child import perform_elsewhere
from bmpa.study.executors import HEARTBEAT, Finished
from bmpa.study.trials import Outcome, Trial, code_digest, explain


class DaskExecutor:
    def __init__(self, address: str, timeout: float = 10.0) -> None:
        self.address, self.timeout = address, timeout

    def map(self, trials: Sequence[Trial]) -> Generator[Finished | None, None, None]:
        finished: queue.SimpleQueue[Any] = queue.SimpleQueue()
        with self._connect() as client, warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Sending large graph")
            # As tasks and not scattered, so that a data set outlives the worker that held it.
            datasets = {id(trial.dataset): trial.dataset for trial in trials}
            remote = {k: client.submit(_same, v, pure=False) for k, v in datasets.items()}
            pending = {}
            for rank, trial in enumerate(trials):
                work = trial.experiment, remote[id(trial.dataset)], trial.plugin, code_digest()
                future = client.submit(_perform, *work, pure=False, priority=-rank)
                pending[future] = trial
                future.add_done_callback(finished.put)
            while pending:
                try:
                    future = finished.get(timeout=HEARTBEAT)
                except queue.Empty:
                    future = None
                if client.status != "running":
                    raise BmpaError(f"the scheduler at {self.address} is gone; run again to resume")
                yield future and (pending.pop(future), _outcome(future))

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


def _outcome(future: Any) -> Outcome:
    try:
        outcome: Outcome = future.result()
    except Exception as error:
        return explain(error)
    return outcome


def _same(dataset: Dataset | None) -> Dataset | None:
    return dataset


def _perform(
    experiment: Experiment, dataset: Dataset | None, plugin: bytes | None, digest: str
) -> Outcome:
    from threadpoolctl import threadpool_limits

    if digest != code_digest():
        return "the worker has another version of BMPA Studio"
    threadpool_limits(1)
    return perform_elsewhere(experiment, dataset, plugin)
