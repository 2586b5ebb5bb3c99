"""One lane as the dispatcher sees it: it takes jobs, and says how they went."""

import itertools
import threading
from collections.abc import Callable
from concurrent.futures import Future, InvalidStateError
from contextlib import nullcontext, suppress
from functools import partial
from typing import Any, TypeVar

from bmpa.errors import BmpaError, error_message
from bmpa.learners.registry import LEARNERS
from bmpa.learners.user.plugin_process import RuleProcessEnded
from bmpa.pictures.data_map import DataMap
from bmpa.pictures.frames import LaneFrame, LaneState, RenderOptions
from bmpa.playback.lane_host import LaneHost, SharedPast
from bmpa.playback.lane_runner import JOB_SECONDS, LaneRunner, LaneSetup, RunnerStatus
from bmpa.playback.questions import Question
from bmpa.run.experiment import LanePlan
from bmpa.run.trace import Trace

MOST_STORED = 20_000  # where a learner without a budget is stopped
LANE_GONE = "the lane has been replaced or closed"
_WAIT_SECONDS = 0.3  # a job that takes longer is compiling, and frames do not wait for it
_RULE_WAIT_SECONDS = 0.05  # the same for a user's rule, which may be stuck
_REST_AFTER_DRAWING = 4  # times as long as the drawing took, for a lane that is behind
_RUN_IDS = itertools.count(1)
# Drawing is many small NumPy calls. Two threads would spend their time handing the GIL over.
_DRAWING = threading.Lock()

T = TypeVar("T")
Clock = Callable[[], float]


class LaneWorker:
    """A lane's jobs, given to its host one at a time, and their latest outcome.

    The dispatcher's thread hands out the jobs. The host's thread updates `status`, `frame` and
    `failure`, then clears `busy` and calls `wake`. Any thread may `ask`.

    A lane whose parameters are invalid has the reason as its `plan`, and has failed at once.
    """

    def __init__(
        self, data_map: DataMap, plan: LanePlan | str, clock: Clock, wake: Callable[[], None]
    ) -> None:
        self.run_id = next(_RUN_IDS)
        self.data_map = data_map
        self.plan = plan
        self.spec = None if isinstance(plan, str) else LEARNERS[plan.learner]
        self.failure = plan if isinstance(plan, str) else ""
        self.unbounded = not isinstance(plan, str) and LEARNERS[plan.learner].grows(plan.params)
        self.is_external = bool(self.spec and self.spec.is_external)
        self.host: LaneHost | None = None
        self.trace: Trace | None = None  # None until the learner is built
        self.status = RunnerStatus(0, 0, len(data_map.stream), False, 0.0, 1, 1)
        self.frame: LaneFrame | None = None
        self.busy = False
        self.is_drawing = False
        self.job_began = 0.0
        self.keeps_up = False  # whether it reached its latest goal within one short job
        self._clock = clock
        self._wake = wake
        self._next_redraw = 0.0
        self._retired = False
        self._unanswered: set[Future[Any]] = set()
        self._lock = threading.Lock()  # for `_retired` and `_unanswered`

    @property
    def may_lag(self) -> bool:
        """Whether its steps can take any time, so that other lanes must not wait for it."""
        return self.unbounded or self.is_external

    @property
    def is_compiling(self) -> bool:
        """Whether its learner is still being built, which takes seconds the first time."""
        return self.trace is None and not self.failure

    @property
    def job_seconds(self) -> float:
        """How long the present job has taken so far, or 0 if there is none."""
        return self._clock() - self.job_began if self.busy else 0.0

    @property
    def worth_waiting_for(self) -> bool:
        """Whether it is busy with a job that should end soon."""
        limit = _RULE_WAIT_SECONDS if self.is_external else _WAIT_SECONDS
        return self.busy and self.job_seconds < limit

    @property
    def redraw_due(self) -> bool:
        """Whether to draw it again while it is behind. A huge model would do nothing else."""
        return self._clock() >= self._next_redraw

    @property
    def state(self) -> LaneState:
        """What the window is told about this lane."""
        frame = self.frame
        if frame and frame.step == self.status.last_step < len(self.data_map.stream):
            limit = f"Stopped at its limit of {MOST_STORED:,} stored examples"
            return LaneState(frame, f"{limit}: without a budget, each step costs more.")
        if self.failure:
            return LaneState(frame, self.failure, failed=True)
        return LaneState(frame, compiling=self.is_compiling)

    def is_at(self, step: int) -> bool:
        """Return whether it is idle at `step`, or as near to it as it will ever come."""
        if self.failure:
            return True
        return not self.busy and self.status.step == min(step, self.status.last_step)

    def has_frame(self, step: int, options: RenderOptions) -> bool:
        """Return whether its frame shows `step` with these options, as far as it ever will."""
        if self.failure:
            return True
        frame = self.frame
        goal = min(step, self.status.last_step)
        return frame is not None and frame.step == goal and frame.options == options

    def start(self, host: LaneHost, past: SharedPast | None) -> None:
        """Build the learner on a host. This is the first job."""
        assert not isinstance(self.plan, str)
        setup = LaneSetup(self.run_id, self.plan, MOST_STORED if self.unbounded else None)
        self.host = host
        self._submit(lambda host: host.build(setup, self.data_map, past))

    def go_towards(self, step: int) -> None:
        """Start a job that takes the run to `step`, or part of the way."""

        def work(host: LaneHost) -> None:
            host.call(partial(LaneRunner.go_towards, step=step))
            self.keeps_up = host.status.step == step and self.job_seconds < 2 * JOB_SECONDS

        self._submit(work)

    def look_ahead(self) -> None:
        """Start a job that lengthens the trace beyond the run's step."""
        self._submit(lambda host: host.call(LaneRunner.look_ahead))

    def draw(self, options: RenderOptions) -> None:
        """Start a job that makes a new `frame`."""

        def work(host: LaneHost) -> None:
            with nullcontext() if self.may_lag else _DRAWING:
                self.frame = host.draw(options)
            self._next_redraw = self._clock() + _REST_AFTER_DRAWING * self.job_seconds

        self._submit(work, is_drawing=True)

    def ask(self, question: Question[T]) -> Future[T]:
        """Queue a question behind the present job, and return its future answer."""
        answer: Future[T] = Future()
        with self._lock:
            if self._retired or self.host is None:
                answer.set_exception(BmpaError(LANE_GONE))
            else:
                self._unanswered.add(answer)
                self.host.submit(partial(self._answer, self.host, question, answer))
        return answer

    def retire(self) -> None:
        """Skip the jobs that have not begun, and fail the open questions. The host lives on."""
        with self._lock:
            self._retired = True
            unanswered = list(self._unanswered)
        for answer in unanswered:
            with suppress(InvalidStateError):  # it was answered or cancelled meanwhile
                answer.set_exception(BmpaError(LANE_GONE))

    def _submit(self, work: Callable[[LaneHost], None], is_drawing: bool = False) -> None:
        assert self.host
        self.job_began = self._clock()
        self.is_drawing = is_drawing
        self.busy = True
        self.host.submit(partial(self._do_job, self.host, work))

    def _do_job(self, host: LaneHost, work: Callable[[LaneHost], None]) -> None:
        if self._retired:
            return
        try:
            work(host)
            self.status = host.status
            self.trace = host.trace
        except Exception as error:
            self.failure = self.failure or error_message(error)
        self.busy = False
        self._wake()

    def _answer(self, host: LaneHost, question: Question[T], answer: Future[T]) -> None:
        with suppress(InvalidStateError):  # it was cancelled, or failed by `retire`
            try:
                if self._retired or self.failure:
                    raise BmpaError(self.failure or LANE_GONE)
                if not answer.cancelled():
                    answer.set_result(host.call(partial(LaneRunner.answer, question=question)))
            except RuleProcessEnded as error:
                self.failure = error_message(error)
                self._wake()
                answer.set_exception(error)
            except Exception as error:
                answer.set_exception(BmpaError(LANE_GONE) if self._retired else error)
        with self._lock:
            self._unanswered.discard(answer)
