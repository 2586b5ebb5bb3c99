"""The work of one lane, in jobs of a few milliseconds each."""

import time
from typing import NamedTuple, TypeVar

from bmpa.errors import BmpaError
from bmpa.pictures.data_map import DataMap
from bmpa.pictures.frame_builder import FrameBuilder
from bmpa.pictures.frames import LaneFrame, RenderOptions
from bmpa.playback.questions import LaneContext, Question
from bmpa.run.experiment import LanePlan
from bmpa.run.run import Run

JOB_SECONDS = 0.008
CHECKPOINT_BYTES = 48_000_000
_RULE_CHUNK = 32  # steps; a user's rule may turn slow at any time, as when the budget fills up
_TIMED_BLOCK = 1024  # steps that are learned at once, so that their time can be measured

T = TypeVar("T")


class LaneSetup(NamedTuple):
    """What a LaneRunner is made from, besides the data."""

    run_id: int
    plan: LanePlan
    most_stored: int | None  # where to stop a learner that has no budget


class RunnerStatus(NamedTuple):
    """Where a LaneRunner stood when its latest job ended."""

    step: int
    known: int  # the length of the trace
    last_step: int  # the end of the stream, or the step at which it stored `most_stored`
    can_look_ahead: bool
    seconds: float  # that it took to learn the known steps
    budget: int
    block_size: int  # the fewest steps that are worth a job
    waiting_step: int | None = None  # after which it needs the user to choose a removal


class LaneRunner:
    """The owner of a lane's Run. Only one thread, the lane's, may use it."""

    def __init__(self, setup: LaneSetup, data_map: DataMap) -> None:
        self.run_id = setup.run_id
        self.data_map = data_map
        self.run = Run(data_map.stream, setup.plan, CHECKPOINT_BYTES, watch_holdout=True)
        self._most_stored = setup.most_stored
        self._last_step = len(data_map.stream)
        self._can_look_ahead = True
        self._frames = FrameBuilder(setup.run_id, self.run, data_map)
        self._context = LaneContext(self.run, data_map)

    def status(self) -> RunnerStatus:
        """Return where the run stands."""
        run = self.run
        tracker = self._frames.round_tracker
        return RunnerStatus(
            step=run.step,
            known=run.trace.length,
            last_step=self._last_step,
            can_look_ahead=self._can_look_ahead and run.trace.length < self._last_step,
            seconds=run.seconds,
            budget=int(run.learner.params.get("budget", 1)),
            block_size=run.learner.block_size,
            waiting_step=tracker.waiting_step() if tracker else None,
        )

    def go_towards(self, step: int) -> None:
        """Go to `step`, or as near to it as one job's time allows."""
        run = self.run
        deadline = time.monotonic() + 1.5 * JOB_SECONDS
        block = min(self._chunk(), _TIMED_BLOCK)
        is_quick = block > run.learner.block_size
        if self._can_look_ahead and is_quick and 0 < step - run.trace.length < block / 8:
            # Timed a few steps at a time, a learner would seem far slower than it is.
            self._lengthen_trace(block)
        run.approach(min(step, self._last_step))
        while run.step < min(step, self._last_step):
            self._advance(min(step - run.step, self._chunk()))
            if time.monotonic() > deadline:
                break
        if run.spec.by_hand and run.step == run.trace.length:
            self._lengthen_trace(1)  # to know whether the next example needs a choice

    def look_ahead(self) -> None:
        """Lengthen the trace for one job's time, and leave the run where it is."""
        deadline = time.monotonic() + JOB_SECONDS / 2
        while self.status().can_look_ahead and time.monotonic() < deadline:
            self._lengthen_trace(self._chunk())

    def draw(self, options: RenderOptions) -> LaneFrame:
        """Return the frame of the run's present step."""
        return self._frames.build(options)

    def answer(self, question: Question[T]) -> T:
        """Return the answer to a question about the run."""
        return question(self._context)

    def _chunk(self) -> int:
        """Return how many steps to learn in one call, which cannot be interrupted."""
        steps = self.run.steps_in(JOB_SECONDS)
        return min(steps, _RULE_CHUNK) if self.run.spec.is_external else steps

    def _advance(self, steps: int) -> None:
        run = self.run
        if self._most_stored is None:
            run.advance(steps)
            return
        run.advance(min(steps, self._most_stored - run.learner.support_size))
        if run.learner.support_size >= self._most_stored:
            self._last_step = run.step

    def _lengthen_trace(self, steps: int) -> None:
        if self._most_stored is not None:
            # The run may jump to any step that is known, so none may lie beyond its limit.
            steps = min(steps, max(0, self._most_stored - self.run.trace.length))
        try:
            self.run.look_ahead(steps)
        except BmpaError:  # it is raised again, and reported, when the playhead gets there
            self._can_look_ahead = False
        if self._most_stored is not None and self.run.trace.length >= self._most_stored:
            self._can_look_ahead = False
        self._frames.downsample_ahead()
