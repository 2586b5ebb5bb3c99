"""A process that performs trials for its parent, and ends with it."""

import os
import pickle
import queue
import subprocess
import sys
import threading
from contextlib import suppress
from typing import Any

from bmpa.data.dataset import Dataset
from bmpa.learners.registry import LEARNERS
from bmpa.run.experiment import Experiment
from bmpa.study.trials import Outcome, Trial, explain, perform

_installed: dict[str, bytes] = {}


def perform_elsewhere(
    experiment: Experiment, dataset: Dataset | None, plugin: bytes | None
) -> Outcome:
    """Perform a trial in a process that may not have met its learner yet."""
    name = experiment.lanes[0].learner
    if plugin and (_installed.get(name) != plugin or name not in LEARNERS):
        try:
            LEARNERS[name] = pickle.loads(plugin)
        except Exception as error:
            return explain(error)
        _installed[name] = plugin
    return perform(experiment, dataset)


class Child:
    """Starts when it is first needed, and again after a crash.

    multiprocessing would run the user's main script a second time, and leave orphans after a kill.
    """

    def __init__(self) -> None:
        self._process: subprocess.Popen[bytes] | None = None
        self._sent: set[int] = set()  # the data sets that it has, by id
        self._lock = threading.Lock()
        self._closed = False

    def perform(self, trial: Trial) -> Outcome:
        with self._lock:
            if self._closed:
                return "cancelled"
            if self._process is None:
                self._process, self._sent = _start(), set()
            process = self._process
        assert process.stdin and process.stdout
        handle = id(trial.dataset)
        news = {} if handle in self._sent else {handle: trial.dataset}
        self._sent.add(handle)
        try:
            pickle.dump((trial.experiment, news, handle, trial.plugin), process.stdin)
            process.stdin.flush()
            outcome: Outcome = pickle.load(process.stdout)
        except (OSError, EOFError, ValueError, pickle.UnpicklingError):
            self._process = None
            return f"{trial.learner} crashed its process (exit code {_end(process, 1.0)})"
        return outcome

    def close(self) -> None:
        with self._lock:
            self._closed = True
            if process := self._process:
                _end(process, 0.0)


def _start() -> "subprocess.Popen[bytes]":
    return subprocess.Popen(
        [sys.executable, "-P", "-c", f"from {__name__} import serve; serve()"],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        env={**os.environ, "PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path))},
        start_new_session=True,  # Ctrl+C is the parent's to handle
        creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
    )


def _end(process: "subprocess.Popen[bytes]", patience: float) -> int:
    with suppress(subprocess.TimeoutExpired):
        process.wait(patience)
    process.kill()
    for pipe in filter(None, (process.stdin, process.stdout)):
        with suppress(OSError):
            pipe.close()
    return process.wait()


def serve() -> None:
    from threadpoolctl import threadpool_limits

    # The pipes move aside, so that a rule that prints or reads cannot disturb them.
    requests, answers = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    nowhere = os.open(os.devnull, os.O_RDWR)
    os.dup2(nowhere, 0)
    os.dup2(2 if sys.stderr else nowhere, 1)
    inbox: queue.SimpleQueue[Any] = queue.SimpleQueue()

    def listen() -> None:
        try:
            while True:
                inbox.put(pickle.load(requests))
        finally:  # the parent is gone
            os._exit(0)

    threading.Thread(target=listen, daemon=True).start()
    threadpool_limits(1)
    datasets: dict[int, Dataset | None] = {}
    while True:
        experiment, news, handle, plugin = inbox.get()
        datasets |= news
        outcome = perform_elsewhere(experiment, datasets[handle], plugin)
        if sys.stdout:
            sys.stdout.flush()
        pickle.dump(outcome, answers)
        answers.flush()
