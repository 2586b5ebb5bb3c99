"""This module runs the trials of a user's rule in a child process, with loky.

Unlike multiprocessing, loky does not run the user's main script again in the child, and it can
kill a child that hangs.
"""

import multiprocessing
import os
import pickle
import re
import signal
import sys
import threading
import time
from collections.abc import Iterator
from concurrent.futures import BrokenExecutor, Future
from contextlib import contextmanager, suppress
from typing import Any

from bmpa.errors import Cancelled
from bmpa.learners.registry import LEARNERS
from bmpa.learners.user.plugin_process import LOAD_SECONDS
from bmpa.learners.user.user_code import UserCode
from bmpa.run.experiment import Experiment
from bmpa.study.trials import Outcome, Trial, TrialData, failure_reason, run_trial

TIME_LIMIT = LOAD_SECONDS  # for any one call into a user's code, be it the file or its function
_WATCH_INTERVAL = 0.1  # seconds
_CHILD_ENVIRONMENT = {
    # loky would restart a child that grows, and the child would forget its data sets.
    "LOKY_MAX_MEMORY_LEAK_SIZE": "1e18",
    # A crash is reported as a failed run, and not as a traceback.
    "PYTHONFAULTHANDLER": "",
}
_environment_lock = threading.Lock()


class WorkerProcess:
    """A WorkerProcess runs one trial at a time. It starts when needed, and again after a crash.

    Each is a loky pool of one process, because a crash fails all the work of its pool.
    """

    def __init__(self) -> None:
        self._pool: Any = None
        self._pipe: Any = None  # to _watch_rule_and_parent() in the child
        self._timed_out: set[bytes | None] = set()  # the plugins that took too long
        self._sent_datasets: set[int] = set()  # the id() of each data set that the child has
        self._closed = False
        self._lock = threading.Lock()  # close() is called from another thread than run()

    def run(self, trial: Trial) -> Outcome:
        """Run the trial in the child process, and wait for its outcome."""
        # A rule that loops would otherwise use up the time limit once for each of its runs.
        if trial.plugin not in self._timed_out:
            try:
                return self._submit(trial).result()
            except BrokenExecutor as error:
                with self._lock:
                    timed_out = self._child_reported_timeout()
                    self._kill()
                if not timed_out:
                    return f"{trial.learner} crashed its process{_exit_code_text(error)}"
                self._timed_out.add(trial.plugin)
        return f"{trial.learner} was stopped, as it did not answer within {TIME_LIMIT:g} seconds"

    def close(self) -> None:
        """Kill the child process, even if it is in the middle of a trial."""
        with self._lock:
            self._closed = True
            self._kill()

    def _submit(self, trial: Trial) -> Future[Outcome]:
        with self._lock:
            if self._closed:
                raise Cancelled
            if self._pool is None:
                self._start()
            dataset_id = id(trial.dataset)
            new_datasets = {} if dataset_id in self._sent_datasets else {dataset_id: trial.dataset}
            self._sent_datasets.add(dataset_id)
            future: Future[Outcome] = self._pool.submit(
                _run_in_child, trial.experiment, new_datasets, dataset_id, trial.plugin
            )
            return future

    def _start(self) -> None:
        from loky import ProcessPoolExecutor

        child_end, self._pipe = multiprocessing.Pipe()
        self._sent_datasets = set()
        with _working_folder_off_the_path():
            self._pool = ProcessPoolExecutor(
                max_workers=1,
                initializer=_prepare_child,
                initargs=(child_end, TIME_LIMIT),
                env=_CHILD_ENVIRONMENT,
            )
            self._pool.submit(os.getpid)  # loky starts the process with its first task

    def _child_reported_timeout(self) -> bool:
        try:
            return bool(self._pipe.poll() and self._pipe.recv())
        except (EOFError, OSError):
            return False

    def _kill(self) -> None:
        if self._pool is not None:
            self._pool.shutdown(kill_workers=True)
            self._pipe.close()
            self._pool = None


@contextmanager
def _working_folder_off_the_path() -> Iterator[None]:
    """Keep the processes that start meanwhile from importing a user's random.py or queue.py.

    loky's `env` is not enough, because it does not reach the helper processes that loky starts.
    """
    with _environment_lock:
        was_set = bool(os.environ.get("PYTHONSAFEPATH"))
        if not was_set:
            os.environ["PYTHONSAFEPATH"] = "1"
        try:
            yield
        finally:
            if not was_set:
                del os.environ["PYTHONSAFEPATH"]


def _exit_code_text(error: BrokenExecutor) -> str:
    """Return the exit code from loky's message, such as "{EXIT(7)}". On Windows it has none."""
    match = re.search(r"\{\w+\((-?\d+)\)\}", str(error))
    return f" (exit code {match[1]})" if match else ""


# The rest of this file runs in the child process, or in a worker of a cluster.

_datasets: dict[int, TrialData] = {}
_registered_plugins: dict[str, bytes] = {}


def run_trial_with_plugin(
    experiment: Experiment, dataset: TrialData, plugin: bytes | None
) -> Outcome:
    """Register the pickled learner, if there is one and it is new here, and run the trial."""
    name = experiment.lanes[0].learner
    if plugin and (_registered_plugins.get(name) != plugin or name not in LEARNERS):
        try:
            LEARNERS[name] = pickle.loads(plugin)
        except Exception as error:
            return failure_reason(error)
        _registered_plugins[name] = plugin
    return run_trial(experiment, dataset)


def _run_in_child(
    experiment: Experiment,
    new_datasets: dict[int, TrialData],
    dataset_id: int,
    plugin: bytes | None,
) -> Outcome:
    _datasets.update(new_datasets)
    outcome = run_trial_with_plugin(experiment, _datasets[dataset_id], plugin)
    if sys.stdout:
        sys.stdout.flush()  # the child is killed in the end, and would lose what a rule printed
    return outcome


def _prepare_child(pipe: Any, time_limit: float) -> None:
    from threadpoolctl import threadpool_limits

    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent handles Ctrl+C
    threading.Thread(target=_watch_rule_and_parent, args=(pipe, time_limit), daemon=True).start()
    threadpool_limits(1)
    # A rule must neither wait for the keyboard nor print among the study's results.
    stdin, stdout, stderr = range(3)
    null_device = os.open(os.devnull, os.O_RDWR)
    os.dup2(null_device, stdin)
    os.dup2(stderr if sys.stderr else null_device, stdout)


def _watch_rule_and_parent(pipe: Any, time_limit: float) -> None:
    """End this process when its parent has gone, or when a call of the rule takes too long.

    loky does neither: it has no time limit for a task, and its children outlive a killed parent.
    """
    call = None
    call_started = time.monotonic()
    with suppress(EOFError, OSError):
        # The parent sends nothing, so the pipe is readable only once the parent has gone.
        while not pipe.poll(_WATCH_INTERVAL):
            if UserCode.current_call is None or UserCode.current_call is not call:
                call = UserCode.current_call
                call_started = time.monotonic()
            elif time.monotonic() - call_started > time_limit:
                pipe.send("timeout")
                break
    os._exit(1)
