"""How one stored example's weight moved, worked out a little at a time."""

import math
import time
from collections import deque
from typing import NamedTuple

import numpy as np

from bmpa.learners.base import Learner
from bmpa.run.run import Run
from bmpa.types import Floats, Ints

MOST_SAMPLES = 256
_REPLAY_SECONDS = 0.2  # steps that took longer to learn are sampled at checkpoints instead
_LONGEST_CHUNK_SECONDS = 1.0


class WeightSeries(NamedTuple):
    """An example's weight while it was stored. Steps count from 1."""

    joined: int | None  # None if the trace does not show it being stored
    left: int | None  # as far as the trace knows, which may be beyond the run's step
    steps: Ints  # up to the run's step
    weights: Floats  # the norm of its weight row after each
    exact: bool  # whether it has every step, and not a sample of them
    complete: bool  # if not, the time ran out: ask again
    step: int  # where the run was


class WeightHistory:
    """An example's weights, found by replaying the run from its checkpoints.

    It remembers what it has found, so that keeping up with a moving run is cheap.
    """

    def __init__(self, run: Run, example: int) -> None:
        self.run = run
        self.example = example
        self._weights: dict[int, float] = {}
        self._replaying: Learner | None = None

    def history(self, seconds: float = math.inf) -> WeightSeries:
        """Return the weights up to the run's step, as far as they can be found in this time."""
        run = self.run
        deadline = time.monotonic() + seconds
        if self.example >= run.trace.length or run.trace.record.slot[self.example] < 0:
            return WeightSeries(
                None, None, np.zeros(0, np.int64), np.zeros(0), True, True, run.step
            )
        joined = self.example + 1
        left = run.trace.removal_step(self.example)
        last = run.step if left is None else min(run.step, left - 1)
        wanted = self._steps_to_sample(joined, last)
        self._weights = {step: self._weights[step] for step in wanted if step in self._weights}
        if last == run.step and wanted:
            self._note_weight(run.learner)
        missing = deque(step for step in wanted if step not in self._weights)
        while missing:
            if self._work_towards(missing[0], min(seconds, _LONGEST_CHUNK_SECONDS)):
                missing.popleft()
            if time.monotonic() > deadline:
                break
        steps = sorted(self._weights)
        return WeightSeries(
            joined,
            left,
            steps=np.array(steps, np.int64),
            weights=np.array([self._weights[step] for step in steps]),
            exact=len(wanted) > last - joined,
            complete=not missing,
            step=run.step,
        )

    def _steps_to_sample(self, first: int, last: int) -> list[int]:
        """Return `first`, `last` and the multiples of a stride between them.

        The stride only ever doubles, so most of the earlier samples stay of use.
        """
        if last < first:
            return []
        run = self.run
        length = last - first + 1
        slow_to_replay = length * run.seconds / run.trace.length > _REPLAY_SECONDS
        stride = run.checkpoints.interval if slow_to_replay and length > MOST_SAMPLES else 1
        while length > stride * MOST_SAMPLES:
            stride *= 2
        first_multiple = math.ceil(first / stride) * stride
        return sorted({first, *range(first_multiple, last, stride), last})

    def _work_towards(self, step: int, seconds: float) -> bool:
        """Replay for about `seconds`, and return whether the weight after `step` is now known."""
        learner = self.run.checkpoints.before(step)
        if learner.steps < step:
            if self._replaying is None or not learner.steps <= self._replaying.steps <= step:
                self._replaying = learner.copy()
            learner = self._replaying
            self.run.walk(learner, min(step, learner.steps + self.run.steps_in(seconds)))
        if learner.steps == step:
            self._note_weight(learner)
        return learner.steps == step

    def _note_weight(self, learner: Learner) -> None:
        support = learner.support()
        assert support is not None
        row = support.weights[support.ids == self.example]
        self._weights[learner.steps] = float(np.linalg.norm(row))
