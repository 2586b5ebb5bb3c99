"""One learner on one stream, which can be taken to any step."""

import bisect
import sys
import time

import numpy as np

from bmpa.learners.base import BudgetCut, Learner
from bmpa.learners.by_hand import HandPlayedBmpa
from bmpa.learners.registry import spec_of
from bmpa.run.checkpoints import Checkpoints
from bmpa.run.experiment import LanePlan
from bmpa.run.memory import fitted_to_memory, memory_check_steps
from bmpa.run.stream import Stream
from bmpa.run.trace import Trace
from bmpa.types import Ints, Progress

# The thread's own time leaves out waiting for the GIL, but on Windows it ticks only every 16 ms.
_clock = time.perf_counter if sys.platform == "win32" else time.thread_time
# A black box may wait, or work on other threads, which the thread's own time would miss.
_black_box_clock = time.perf_counter

_FIRST_CHUNK = 16  # steps, while nothing is known of their cost
_CHUNK_GROWTH = 4  # a chunk is at most this many times the steps that have been timed
_FINISH_CHUNK_SECONDS = 0.1  # between two reports of progress
_MOST_QUICK_NUMBERS = 200
_EVEN_HOLDOUT_STEPS = 50
_EARLY_HOLDOUT_STEPS = 24
_warmed_up: set[tuple[object, ...]] = set()  # Warming up again would slow each move of a slider.


def steps_in(seconds: float, timed_steps: int, timed_seconds: float) -> int:
    """Return about how many steps fit in `seconds`, given the time that earlier ones took."""
    estimate = int(seconds * timed_steps / max(timed_seconds, 1e-9))
    return max(1, min(estimate, _CHUNK_GROWTH * timed_steps + _FIRST_CHUNK))


class Run:
    """A learner on a stream, with the trace of what it did and checkpoints to go back to.

    `learner` is the state after `step` examples. `trace` may know of later steps too.
    With `watch_holdout`, the trace also gets the held-out error at intervals.
    """

    def __init__(
        self, stream: Stream, plan: LanePlan, checkpoint_bytes: int = 0, watch_holdout: bool = False
    ) -> None:
        plan = fitted_to_memory(plan, stream)
        self.stream, self.plan = stream, plan
        self.spec = spec_of(plan.learner)
        names = stream.dataset.feature_names
        self.learner = self.spec.create(
            plan.params, stream.x_without_events, len(stream.classes), plan.seed, names
        )
        self._warm_up()
        if isinstance(self.learner, HandPlayedBmpa):
            self.learner.choices = dict(plan.choices)
        if plan.budgets:  # A learner that will refuse one of them does so now, and not in mid-run.
            self.learner.copy().set_budget(max(plan.budgets.values()))
        self.trace = Trace(stream.y)
        self.seconds = 0.0  # of learning alone, each step of the trace counted once
        self._holdout_steps = _holdout_steps(stream) if watch_holdout else set()
        self._memory_checks = memory_check_steps(len(stream)) if plan.memory else []
        self._over_memory_at: int | None = None
        # Learning pauses at these steps, as something else happens there.
        self._stops = sorted(
            {*plan.budgets, *self._holdout_steps, *self._memory_checks, len(stream)}
        )
        self._ahead: Learner | None = None  # a second learner, at the end of the trace
        self._after_step(self.learner, first_time=True)
        self.checkpoints = Checkpoints(self.learner, len(stream), checkpoint_bytes, self._is_quick)

    @property
    def step(self) -> int:
        return self.learner.steps

    @property
    def _is_quick(self) -> bool:
        """Whether the learner is built in, and keeps so few numbers that a step costs little."""
        if self.spec.is_external or "budget" not in self.plan.params:
            return False
        numbers_per_example = self.learner.features + self.learner.classes
        return int(self.plan.params["budget"]) * numbers_per_example <= _MOST_QUICK_NUMBERS

    def _warm_up(self) -> None:
        """Compile the learner, unless a run that differs only in budget or γ has done that."""
        if self.spec.is_external:
            self.learner.warm_up()
            return
        others = {k: v for k, v in self.plan.params.items() if k not in ("budget", "gamma")}
        kind = (self.spec.name, self.learner.features, *others.items())
        if kind not in _warmed_up:
            self.learner.warm_up()
            _warmed_up.add(kind)

    def steps_in(self, seconds: float) -> int:
        """Return about how many steps fit in this time: few, until their cost is known.

        It is at least one of the learner's blocks, since a part of one costs nearly as much.
        """
        return max(self.learner.block_size, steps_in(seconds, self.trace.length, self.seconds))

    def advance(self, steps: int) -> None:
        """Learn the next `steps` examples, or as many as are left."""
        self.walk(self.learner, self.step + steps)

    def approach(self, step: int) -> None:
        """Jump to the nearest saved state from which `step` can be reached by advancing."""
        saved = self.checkpoints.before(step)
        if self._ahead and max(saved.steps, self.step) < self._ahead.steps <= step:
            # A large learner has few checkpoints, or none, and would learn all this again.
            self.learner = self._ahead
            self._ahead = None
        elif not saved.steps <= self.step <= step:
            self.learner = saved.copy()

    def seek(self, step: int) -> None:
        """Go to a step, forwards or backwards."""
        self.approach(step)
        self.walk(self.learner, step)

    def learner_at(self, step: int) -> Learner:
        """Return a copy of the learner after `step` examples. The run stays where it is."""
        saved = self.checkpoints.before(step)
        nearest = self.learner if saved.steps <= self.step <= step else saved
        learner = nearest.copy()
        self.walk(learner, step)
        return learner

    def look_ahead(self, steps: int) -> None:
        """Lengthen the trace, and leave the run where it is."""
        ahead = self._ahead
        if ahead is None or ahead.steps != self.trace.length:
            ahead = self.learner_at(self.trace.length)
        self._ahead = None  # A step that fails may leave it half changed.
        self.walk(ahead, self.trace.length + steps)
        self._ahead = ahead

    def finish(self, progress: Progress | None = None) -> None:
        """Learn the rest of the stream."""
        while self.step < len(self.stream):
            self.advance(self.steps_in(_FINISH_CHUNK_SECONDS))
            if progress:
                progress(self.step / len(self.stream))

    def inherit(self, other: "Run", step: int) -> None:
        """Take over the work of a run that differs from this new one only from `step` on."""
        if stop := self.checkpoints.adopt(other.checkpoints, step - 1):
            self.trace.append(other.trace.section(0, stop))
            self.seconds = other.seconds * stop / other.trace.length
            self._over_memory_at = other.over_memory_at(stop)

    def over_memory_at(self, step: int) -> int | None:
        """Return the step at which the learner outgrew its memory, if it has by `step`."""
        found = self._over_memory_at
        return found if found is not None and found <= step else None

    def held_out_predictions(self, learner: Learner) -> tuple[Ints, Ints] | None:
        """Return the held-out examples' true classes, and the ones that `learner` predicts."""
        held_out = self.stream.held_out(learner.steps)
        if held_out is None:
            return None
        x, y = held_out
        return y, learner.scores(x).argmax(axis=1)

    def holdout_error(self, learner: Learner) -> float | None:
        """Return the share of held-out examples that `learner` gets wrong, if there are any."""
        held_out = self.held_out_predictions(learner)
        if held_out is None:
            return None
        labels, predictions = held_out
        return float(np.mean(labels != predictions))

    def walk(self, learner: Learner, target: int) -> None:
        """Take `learner`, which is this run's own or a copy of it, forward to a step."""
        x = self.stream.x
        y = self.stream.y
        trace = self.trace
        clock = _black_box_clock if self.spec.is_black_box else _clock
        target = min(target, len(y))
        while learner.steps < target:
            start = learner.steps
            next_stop = self._stops[bisect.bisect_right(self._stops, start)]
            stop = min(target, next_stop, self.checkpoints.next_after(start))
            first_time = start == trace.length
            if first_time:
                began = clock()
                learner.learn(x[start:stop], y[start:stop], trace.record.part(start, stop))
                self.seconds += clock() - began
                trace.budget_cuts.update(learner.unrecorded_removals())
                trace.extend(stop)
            else:
                stop = min(stop, trace.length)
                learner.learn(x[start:stop], y[start:stop])
            self._after_step(learner, first_time)
            self.checkpoints.offer(learner)

    def _after_step(self, learner: Learner, first_time: bool) -> None:
        """Change the budget and measure the learner, if this is a step for that."""
        step = learner.steps
        if step in self.plan.budgets:
            evictions = learner.set_budget(self.plan.budgets[step])
            if first_time and evictions and (support := learner.support()):
                self.trace.add_budget_cut(BudgetCut(evictions, support.ids))
        if first_time and step in self._holdout_steps:
            error = self.holdout_error(learner)
            if error is not None:
                self.trace.holdout_errors[step] = error
        is_watched = self._over_memory_at is None and step in self._memory_checks
        if first_time and is_watched and self._is_over_memory(learner):
            self._over_memory_at = self._first_step_over_memory(step)

    def _is_over_memory(self, learner: Learner) -> bool:
        return self.plan.memory is not None and learner.memory_bytes() > self.plan.memory

    def _first_step_over_memory(self, over: int) -> int:
        """Return where the learner went over, by bisection between this check and the last."""
        if over == 0:
            return 0
        fitting = self.learner_at(self._memory_checks[self._memory_checks.index(over) - 1])
        while over - fitting.steps > 1:
            middle = fitting.copy()
            self.walk(middle, (fitting.steps + over) // 2)
            if self._is_over_memory(middle):
                over = middle.steps
            else:
                fitting = middle
        return over


def _holdout_steps(stream: Stream) -> set[int]:
    """Return the steps at which to measure: evenly spaced, and closer together early on."""
    if stream.fixed_held_out is None or not len(stream):
        return set()
    length = max(1, len(stream.y_without_events))
    spacing = max(1, length // _EVEN_HOLDOUT_STEPS)
    early = np.geomspace(1, 4 * spacing, _EARLY_HOLDOUT_STEPS).astype(int).tolist()
    return {*early, *range(spacing, len(stream), spacing), length, len(stream)}
