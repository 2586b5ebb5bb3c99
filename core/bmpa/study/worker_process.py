"""The child process in which a study runs the trials of a user's rule or learner."""

import pickle
import threading
from functools import partial

from bmpa.errors import BmpaError, Cancelled
from bmpa.learners.user.plugin import load_learners
from bmpa.learners.user.plugin_child import ChildState
from bmpa.learners.user.plugin_process import RuleProcess, RuleTimedOut
from bmpa.run.experiment import Experiment
from bmpa.study.trials import Outcome, TrialData, failure_reason, run_trial


class WorkerProcess:
    """A RuleProcess for one trial at a time, which starts when needed and again after a crash."""

    def __init__(self) -> None:
        self._process: RuleProcess | None = None
        self._plugin_in_child: bytes | None = None
        self._data_in_child: dict[int, TrialData] = {}  # by id(), which holding each keeps unique
        self._timeouts: dict[bytes, str] = {}  # the message of each plugin that took too long
        self._closed = False
        self._lock = threading.Lock()  # close() is called from another thread than run()

    def run(self, experiment: Experiment, data: TrialData, plugin: bytes) -> Outcome:
        """Run a trial of the pickled learner in the child process, and wait for its outcome."""
        # A rule that loops would otherwise use up the time limit once for each of its runs.
        if plugin in self._timeouts:
            return self._timeouts[plugin]
        process = self._running_process()
        try:
            if plugin != self._plugin_in_child:
                self._plugin_in_child = None  # It may not get as far as loading this one.
                load_learners(process, [pickle.loads(plugin)])
                self._plugin_in_child = plugin
            unsent = {} if id(data) in self._data_in_child else {id(data): data}
            outcome = process.call(partial(_run_in_child, experiment, unsent, id(data)))
        except BmpaError as error:
            if isinstance(error, RuleTimedOut):
                self._timeouts[plugin] = failure_reason(error)
            return failure_reason(error)
        self._data_in_child.update(unsent)
        return outcome

    def close(self) -> None:
        """End the child process, even if it is in the middle of a trial."""
        with self._lock:
            self._closed = True
            if self._process:
                self._process.close()
            self._data_in_child = {}

    def _running_process(self) -> RuleProcess:
        with self._lock:
            if self._closed:
                raise Cancelled
            if self._process is None or not self._process.is_running:
                if self._process:
                    self._process.close()
                self._process = RuleProcess()
                self._plugin_in_child = None
                self._data_in_child = {}
            return self._process


def _run_in_child(
    experiment: Experiment, unsent: dict[int, TrialData], data_id: int, state: ChildState
) -> Outcome:
    state.kept = (state.kept or {}) | unsent
    return run_trial(experiment, state.kept[data_id])
