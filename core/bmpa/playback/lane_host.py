"""The place where a lane runs: a thread, or for a user's rule a child process."""

import queue
import threading
from abc import ABC, abstractmethod
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple, TypeVar

from bmpa.errors import Cancelled
from bmpa.learners.base import LearnerSpec
from bmpa.learners.user.plugin import start_process
from bmpa.learners.user.plugin_child import ChildState
from bmpa.learners.user.plugin_process import RuleProcess
from bmpa.pictures.data_map import DataMap
from bmpa.pictures.frames import LaneFrame, RenderOptions
from bmpa.playback.compile_order import CompileOrder
from bmpa.playback.lane_runner import LaneRunner, LaneSetup, RunnerStatus
from bmpa.playback.precompiling import wait_for_opening_learners
from bmpa.run.trace import Trace, TraceSection

T = TypeVar("T")
_COMPILE_ORDER = CompileOrder()


class SharedPast(NamedTuple):
    """An earlier run that differs from a new one only from `step` on."""

    host: "LaneHost"
    run_id: int
    step: int


class LaneHost(ABC):
    """A LaneRunner, with a thread that does the jobs submitted to it.

    `submit` and `close` may be called from any thread. The rest is for use within a job.
    """

    status: RunnerStatus  # after the latest `build` or `call`
    trace: Trace

    def __init__(self) -> None:
        self._jobs: queue.SimpleQueue[Callable[[], None] | None] = queue.SimpleQueue()
        self._closed = False
        # A daemon, since exit cannot wait for a learner to finish compiling.
        self.thread = threading.Thread(target=self._do_jobs, name="bmpa-lane", daemon=True)
        self.thread.start()

    def submit(self, job: Callable[[], None]) -> None:
        """Queue a job, which must not raise."""
        self._jobs.put(job)

    def close(self) -> None:
        """Drop the waiting jobs and end the thread, without waiting for it."""
        self._closed = True
        self._jobs.put(None)

    @abstractmethod
    def build(self, setup: LaneSetup, data_map: DataMap, past: SharedPast | None) -> None:
        """Make a new LaneRunner, which takes over the shared past if it can be had."""

    @abstractmethod
    def call(self, function: Callable[[LaneRunner], T]) -> T:
        """Return `function(runner)`. The function and its result must pickle."""

    def draw(self, options: RenderOptions) -> LaneFrame:
        """Return the frame of the runner's present step."""
        return self.call(partial(LaneRunner.draw, options=options))

    def _do_jobs(self) -> None:
        while True:
            job = self._jobs.get()
            if job is None or self._closed:
                return
            job()


class ThreadHost(LaneHost):
    """The host of a built-in learner, which runs on the host's own thread."""

    runner: LaneRunner

    def build(self, setup: LaneSetup, data_map: DataMap, past: SharedPast | None) -> None:
        """Make the runner. This compiles the learner, if it is the first of its kind."""
        wait_for_opening_learners()
        runner = _COMPILE_ORDER.build(partial(LaneRunner, setup, data_map))
        if past and isinstance(past.host, ThreadHost):
            runner.run.inherit(past.host.runner.run, past.step)
        self.runner = runner
        self.status = runner.status()
        self.trace = runner.run.trace

    def call(self, function: Callable[[LaneRunner], T]) -> T:
        """Return `function(runner)`."""
        try:
            return function(self.runner)
        finally:
            self.status = self.runner.status()


class ProcessHost(LaneHost):
    """The host of a user's code, which runs in a child process while the host's thread waits.

    `trace` is a copy of the child's: each reply brings the steps that were added since the
    last. One child can serve several runs in turn, which saves starting a process whenever a
    slider moves.
    """

    def __init__(self, spec: LearnerSpec) -> None:
        self._spec = spec
        self._process: RuleProcess | None = None
        self._data_map_in_child: DataMap | None = None
        super().__init__()

    def build(self, setup: LaneSetup, data_map: DataMap, past: SharedPast | None) -> None:
        """Make the runner in the child, which is started first if none is running."""
        if self._process is None or not self._process.is_running:
            self._end_process()
            self._process = start_process([self._spec], self._raise_if_closed)
        unsent = None if data_map is self._data_map_in_child else data_map
        self._data_map_in_child = None  # the child may not get as far as keeping it
        shared = (past.run_id, past.step) if past else None
        self._process.call(partial(_build_in_child, setup, unsent, shared), self._raise_if_closed)
        self._data_map_in_child = data_map
        self.trace = Trace(data_map.stream.y)
        self.call(LaneRunner.status)  # fetches the status, and the shared past's trace

    def call(self, function: Callable[[LaneRunner], T]) -> T:
        """Return `function(runner)`, from the child. Raise RuleProcessEnded if the child dies."""
        assert self._process
        in_child = partial(_call_in_child, function, self.trace.length)
        result, status, new_steps = self._process.call(in_child, self._raise_if_closed)
        self.trace.append(new_steps)
        self.status = status
        return result

    def draw(self, options: RenderOptions) -> LaneFrame:
        """Return the frame of the runner's present step, with this side's copy of the trace."""
        fields = self.call(partial(_draw_without_trace, options))
        return LaneFrame(**fields, trace=self.trace.view())

    def _do_jobs(self) -> None:
        try:
            super()._do_jobs()
        finally:
            self._end_process()

    def _raise_if_closed(self, fraction: float) -> None:
        if self._closed:
            raise Cancelled

    def _end_process(self) -> None:
        if self._process:
            self._process.close()
        self._process = None
        self._data_map_in_child = None


def _build_in_child(
    setup: LaneSetup, data_map: DataMap | None, shared: tuple[int, int] | None, state: ChildState
) -> None:
    """Replace the child's runner. Without a `data_map`, the previous runner's is used."""
    previous: LaneRunner | None = state.kept
    runner = LaneRunner(setup, data_map or state.kept.data_map)
    if shared and previous:
        run_id, step = shared
        if previous.run_id == run_id:
            runner.run.inherit(previous.run, step)
    state.kept = runner


def _call_in_child(
    function: Callable[[LaneRunner], T], known_to_parent: int, state: ChildState
) -> tuple[T, RunnerStatus, TraceSection]:
    runner: LaneRunner = state.kept
    result = function(runner)
    trace = runner.run.trace
    return result, runner.status(), trace.section(known_to_parent, trace.length)


def _draw_without_trace(options: RenderOptions, runner: LaneRunner) -> dict[str, Any]:
    return {name: value for name, value in vars(runner.draw(options)).items() if name != "trace"}
