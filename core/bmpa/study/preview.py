"""The preview of a shared setting: each lane's final mistake rate at each of its values.

A preview is refined in rounds, from a few values to all of them. All its rates are measured on
the same examples, which are the whole stream or as long a prefix as its costliest run can afford.
"""

import math
import time
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

from bmpa.errors import BmpaError
from bmpa.learners.registry import spec_of
from bmpa.learners.user.plugin import call_isolated
from bmpa.run.experiment import Experiment, LanePlan
from bmpa.run.memory import fitted_to_memory
from bmpa.run.run import Run
from bmpa.run.stream import Stream
from bmpa.study.background_runs import PREFIXES, advance_to, plan_key
from bmpa.types import Progress

MOST_EXAMPLES = 20_000
RUN_SECONDS = 1.0  # of learning, for one lane at one value
PREVIEW_SECONDS = 12.0  # of learning; no round is begun that would take a preview far beyond it
# A black box is left out if it is too slow for so many examples, or if a memory gives it such a B.
_LEAST_EXAMPLES = 2_000
_SECONDS_FOR_LEAST_EXAMPLES = 4.0
_TOO_LARGE_TO_FIT = 500
_STRIDES = (16, 8, 4, 2, 1)  # a round tries one value in so many
_LEAST_ROUNDS = 2  # these are made whatever they cost


@dataclass(frozen=True)
class PreviewRequest:
    """The question of what some lanes would give at each value of a shared setting.

    That is "budget", "memory" or "gamma".
    """

    experiment: Experiment  # with its defaults filled in
    name: str
    values: tuple[float, ...]  # in rising order
    lanes: tuple[int, ...]  # their places in the experiment

    def affects(self, lane: int) -> bool:
        """Return whether the setting changes a lane, which may have its own value or none."""
        chosen = self.experiment.lanes[lane]
        spec = spec_of(chosen.learner)
        name = "budget" if self.name == "memory" else self.name
        if not spec.shares(name) or name in chosen.params:
            return False
        return spec.param(name).applies(self.experiment.plan(chosen).params)

    def memory_at(self, value: float) -> float:
        """Return the bytes that a lane may take at this value of the setting."""
        return value if self.name == "memory" else self.experiment.memory or math.inf

    def plans(self, lane: int, values: Sequence[float]) -> list[LanePlan]:
        """Return the plan that a lane would have at each of these values."""
        plan = self.experiment.plan(self.experiment.lanes[lane])
        if "budget" in plan.params or not spec_of(plan.learner).shares("budget"):
            plan = plan._replace(memory=None)  # It changes nothing, so its runs can be reused.
        if not self.affects(lane):
            return [plan] * len(values)
        if self.name == "memory":
            return [plan._replace(memory=int(value)) for value in values]
        return [plan._replace(params={**plan.params, self.name: value}) for value in values]


class LanePreview(NamedTuple):
    """One lane's mistake rate at each value of a SettingPreview."""

    lane: int
    rates: tuple[float, ...]  # NaN where the lane fails, or is left out
    affected: bool  # if not, all its rates are the same
    too_slow_at: tuple[float, ...] = ()  # the values at which it has no rate for that reason
    too_large_at: tuple[float, ...] = ()  # and those at which it is over the memory


@dataclass(frozen=True)
class SettingPreview:
    """The answer to a request, as far as it has been refined."""

    values: tuple[float, ...]  # those tried so far, in rising order
    lanes: tuple[LanePreview, ...]
    examples: int  # on which the rates were measured
    is_prefix: bool  # whether the stream has more examples than that
    rounds: int
    complete: bool


class _RunCounts(NamedTuple):
    """The mistakes of one run after each prefix that it got through."""

    mistakes: Mapping[int, int]  # by step
    seconds: float
    ran_out_of_time: bool = False
    failed: bool = False
    is_left_out: bool = False  # so that its slowness does not cut the other lanes' runs short
    memory_bytes: int = 0  # at its end, if no budget was fitted to a memory

    @property
    def examples(self) -> int:
        return max(self.mistakes, default=0)

    def answers(self, examples: int) -> bool:
        """Return whether running it again, for so many examples, would tell nothing new."""
        return self.failed or self.is_left_out or self.ran_out_of_time or self.examples >= examples


class Previewer:
    """The maker of one stream's previews, which keeps every run that it has finished."""

    def __init__(self, stream: Stream) -> None:
        self.stream = stream
        self._runs: dict[Hashable, _RunCounts] = {}

    def refine(self, request: PreviewRequest, progress: Progress) -> SettingPreview:
        """Do the first round that needs new runs, and return the finest preview that is known.

        If `progress` raises, the runs that have finished are kept for the next call.
        A user's rule runs in a child process.
        """
        has_made_runs = False
        for rounds, stride in enumerate(_STRIDES, 1):
            values = _values_to_try(request, stride)
            plans = [plan for lane in request.lanes for plan in request.plans(lane, values)]
            if missing := self._missing(plans):
                if has_made_runs:
                    break
                self._run(missing, self._examples_for(plans), progress)
                has_made_runs = True
            preview = self._preview(request, values, plans, rounds)
            if preview.complete:
                break
        return preview

    def _known(self, plans: Sequence[LanePlan]) -> list[_RunCounts]:
        return [self._runs[key] for key in set(map(plan_key, plans)) if key in self._runs]

    def _examples_for(self, plans: Sequence[LanePlan]) -> int:
        """Return the number of examples on which these plans are compared."""
        return _affordable(self._known(plans), min(len(self.stream), MOST_EXAMPLES))

    def _missing(self, plans: Sequence[LanePlan]) -> list[LanePlan]:
        """Return, once each, the plans that have not been run, or not far enough."""
        examples = self._examples_for(plans)
        missing = {}
        for plan in plans:
            key = plan_key(plan)
            if key not in self._runs or not self._runs[key].answers(examples):
                missing[key] = plan
        return list(missing.values())

    def _preview(
        self,
        request: PreviewRequest,
        values: tuple[float, ...],
        plans: Sequence[LanePlan],
        rounds: int,
    ) -> SettingPreview:
        examples = self._examples_for(plans)
        lanes = []
        for lane in request.lanes:
            runs = [self._runs[plan_key(plan)] for plan in request.plans(lane, values)]
            run_at = dict(zip(values, runs, strict=True))
            too_slow = tuple(value for value in values if run_at[value].is_left_out)
            too_large = tuple(v for v in values if run_at[v].memory_bytes > request.memory_at(v))
            rates = tuple(
                math.nan if value in too_large else run.mistakes.get(examples, math.nan) / examples
                for value, run in run_at.items()
            )
            lanes.append(LanePreview(lane, rates, request.affects(lane), too_slow, too_large))
        # The next round has as many runs as all the rounds so far.
        seconds_with_next = 2 * sum(run.seconds for run in self._known(plans))
        is_too_costly = rounds >= _LEAST_ROUNDS and seconds_with_next > PREVIEW_SECONDS
        return SettingPreview(
            values=values,
            lanes=tuple(lanes),
            examples=examples,
            is_prefix=examples < len(self.stream),
            rounds=rounds,
            complete=rounds == len(_STRIDES) or is_too_costly,
        )

    def _run(self, missing: Sequence[LanePlan], examples: int, progress: Progress) -> None:
        # Starting a child process takes seconds, so the runs of a user's rule share one.
        batches = [[plan] for plan in missing if not spec_of(plan.learner).is_external]
        for rule in {plan.learner for plan in missing if spec_of(plan.learner).is_external}:
            batches.append([plan for plan in missing if plan.learner == rule])
        while batches:
            batch = batches.pop(0)
            work = partial(_count_each, self.stream, batch, examples)
            try:
                runs = call_isolated([batch[0].learner], work, progress)
            except BmpaError:  # The rule has crashed its process, or got stuck.
                if len(batch) > 1:  # Find out at which values.
                    batches += [[plan] for plan in batch]
                    continue
                # That is slow, so it counts as costly enough to keep the preview coarse.
                runs = [_RunCounts({}, PREVIEW_SECONDS, failed=True)]
            self._runs.update(zip(map(plan_key, batch), runs, strict=True))
            examples = _affordable(runs, examples)


def _values_to_try(request: PreviewRequest, stride: int) -> tuple[float, ...]:
    """Return a round's values, with both ends and the present value, in rising order."""
    values = {request.values[0], *request.values[::-stride]}
    present = getattr(request.experiment, request.name)
    if request.values[0] <= present <= request.values[-1]:
        values.add(present)
    return tuple(sorted(values))


def _affordable(runs: Sequence[_RunCounts], examples: int) -> int:
    """Return `examples`, or fewer if one of the runs ran out of time before that."""
    return min([examples, *(run.examples for run in runs if run.ran_out_of_time)])


def _count_each(
    stream: Stream, plans: Sequence[LanePlan], examples: int, progress: Progress
) -> list[_RunCounts]:
    runs = []
    for plan in plans:
        runs.append(_count(stream, plan, examples, progress))
        examples = _affordable(runs, examples)
    return runs


def _count(stream: Stream, plan: LanePlan, examples: int, progress: Progress) -> _RunCounts:
    """Run a plan on so many examples, or stop at the last prefix that it has time for."""
    mistakes: dict[int, int] = {}
    is_black_box = spec_of(plan.learner).is_black_box
    fitting_seconds = 0.0
    try:
        if is_black_box and "budget" not in plan.params:
            # Fitting it to a memory runs it, which for a large B takes longer than the stream does.
            began = time.monotonic()
            plan = fitted_to_memory(plan, stream, at_most=_TOO_LARGE_TO_FIT)
            fitting_seconds = time.monotonic() - began
            if plan.params.get("budget") == _TOO_LARGE_TO_FIT:
                return _RunCounts({}, fitting_seconds, is_left_out=True)
        run = Run(stream, plan)
        for step in (*(prefix for prefix in PREFIXES if prefix < examples), examples):
            seconds = fitting_seconds + run.seconds
            expected_seconds = run.seconds * step / max(run.step, 1)
            if is_black_box and step <= _LEAST_EXAMPLES:
                if expected_seconds > _SECONDS_FOR_LEAST_EXAMPLES:
                    return _RunCounts({}, seconds, is_left_out=True)
            elif run.step and expected_seconds > RUN_SECONDS:
                return _RunCounts(mistakes, seconds, ran_out_of_time=True, memory_bytes=_size(run))
            mistakes[step] = advance_to(run, step, progress)
    except (BmpaError, MemoryError):  # such as a kernel that overflows at this γ
        return _RunCounts(mistakes, 0.0, failed=True)
    return _RunCounts(mistakes, fitting_seconds + run.seconds, memory_bytes=_size(run))


def _size(run: Run) -> int:
    """Return the bytes of a run that was not fitted to a memory, and so may be over it."""
    return run.learner.memory_bytes() if run.plan.memory is None else 0
