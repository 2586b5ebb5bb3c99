"""This module asks whether the result of a race is luck, by repeating it with other seeds.

The test is that of a study's answer. The lane with the lowest mean is ahead if, against every other
lane, the 95 % interval (Student's t) of their difference, paired by seed, leaves out zero.
"""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial

from bmpa.data.dataset import Dataset
from bmpa.errors import BmpaError
from bmpa.learners.registry import spec_of
from bmpa.learners.user.plugin import call_isolated
from bmpa.run.experiment import LARGEST_SEED, Experiment
from bmpa.run.run import Run
from bmpa.run.stream import Stream, open_stream
from bmpa.study.background_runs import PREFIXES, advance_to, plan_key
from bmpa.study.estimates import Estimate, find_lead, without_too_large
from bmpa.study.grid import Study
from bmpa.types import Progress

REPEATS = 20
CHECK_SECONDS = 30.0  # of learning, for all repeats together
_LEAST_PREFIX = 200  # with a black box that is slower still, a verdict would say nothing
_REPEATS_TO_SEE_CHANCE = 3  # if so many give the same counts, the seed is taken not to matter

RatesBySeed = dict[int, float]


@dataclass(frozen=True)
class LuckVerdict:
    """A LuckVerdict says how the lanes of a race compare over other seeds."""

    study: Study  # makes the same runs
    leader: int  # the lane with the lowest mean mistake rate
    rival: int  # the lane that it is least surely ahead of
    wins: int  # the repeats in which the leader makes fewer mistakes than every other lane
    gap: Estimate  # the rival's mistake rate minus the leader's
    prefix: int | None  # the examples in each repeat, if they are fewer than in the race
    leaves_some_out: bool  # because they went over the memory

    @property
    def is_clear(self) -> bool:
        """Whether the leader is ahead by more than luck."""
        return self.gap.low > 0


@dataclass
class _LaneRepeats:
    """_LaneRepeats say how one lane has done in the repeats so far."""

    rates: RatesBySeed
    went_over: bool = False  # a budget in bytes, in any of them


def distinct_lanes(experiment: Experiment, lanes: Sequence[int]) -> list[int]:
    """Return the lanes without those that are a copy of an earlier one."""
    first_with_plan: dict[object, int] = {}
    for lane in lanes:
        first_with_plan.setdefault(plan_key(experiment.plan(experiment.lanes[lane])), lane)
    return list(first_with_plan.values())


def has_random_stream(experiment: Experiment) -> bool:
    """Return whether another seed gives other examples, or gives them in another order."""
    return experiment.is_generated or experiment.order != "file"


def check_luck(
    stream: Stream,
    experiment: Experiment,
    seconds_per_example: Mapping[int, float],
    progress: Progress,
) -> LuckVerdict | None:
    """Repeat the race of an experiment on `stream` with the next seeds, and compare its lanes.

    `seconds_per_example` has the lanes to compare, with what a step cost each in the race. Return
    None if fewer than two of them differ, or if nothing is random. A user's rule runs in a child
    process.
    """
    lanes = distinct_lanes(experiment, list(seconds_per_example))
    if len(lanes) < 2 or not len(stream):
        return None
    seconds_per_step = REPEATS * sum(seconds_per_example[lane] for lane in lanes)
    prefix = _affordable_prefix(len(stream.y_without_events), seconds_per_step)
    slowest = spec_of(experiment.lanes[max(lanes, key=seconds_per_example.__getitem__)].learner)
    if slowest.is_black_box and prefix and prefix < _LEAST_PREFIX:
        raise BmpaError(f"the lane {slowest.title} is too slow; a study has no time limit")
    base = replace(
        experiment,
        lanes=tuple(experiment.lanes[lane] for lane in lanes),
        seed=experiment.seed + 1 if experiment.seed + REPEATS <= LARGEST_SEED else 0,
        limit=prefix or experiment.limit,
    )
    dataset = None if experiment.is_generated else stream.dataset
    learners = [lane.learner for lane in base.lanes]
    repeats = call_isolated(learners, partial(_repeat, base, dataset), progress)
    if repeats is None:
        return None
    rates = {lane: each.rates for lane, each in zip(lanes, repeats, strict=True)}
    too_large = [lane for lane, each in zip(lanes, repeats, strict=True) if each.went_over]
    return judge(rates, Study([base], repeats=REPEATS), prefix, too_large)


def judge(
    all_rates: Mapping[int, RatesBySeed],
    study: Study,
    prefix: int | None,
    too_large: Collection[int] = (),
) -> LuckVerdict:
    """Return the verdict on two or more lanes, given the mistake rates of each."""
    rates = without_too_large(all_rates, too_large)
    leader, rival, gap = find_lead(rates)
    others = [lane for lane in rates if lane != leader]
    wins = sum(
        rate < min(rates[lane][seed] for lane in others) for seed, rate in rates[leader].items()
    )
    return LuckVerdict(study, leader, rival, wins, gap, prefix, len(rates) < len(all_rates))


def _affordable_prefix(examples: int, seconds_per_step: float) -> int | None:
    """Return how many examples there is time for, or None if there is time for all."""
    if examples <= PREFIXES[-1] and examples * seconds_per_step <= CHECK_SECONDS:
        return None
    affordable = [prefix for prefix in PREFIXES if prefix * seconds_per_step <= CHECK_SECONDS]
    prefix = max(affordable, default=PREFIXES[0])
    return prefix if prefix < examples else None


def _repeat(
    base: Experiment, dataset: Dataset | None, progress: Progress
) -> list[_LaneRepeats] | None:
    """Return how each lane did, or None if the seed turns out not to matter."""
    repeats = [_LaneRepeats({}) for _ in base.lanes]
    for repeat in range(REPEATS):
        seed = base.seed + repeat
        report = partial(_report_repeat, progress, repeat)
        stream = open_stream(replace(base, seed=seed), dataset)
        for lane, so_far in zip(base.lanes, repeats, strict=True):
            run = Run(stream, stream.experiment.plan(lane))
            so_far.rates[seed] = advance_to(run, len(stream), report) / len(stream)
            so_far.went_over |= run.over_memory_at(len(stream)) is not None
        # In a fixed order, a learner, an event or the held-out share may still draw at random.
        is_time_to_tell = repeat + 1 == _REPEATS_TO_SEE_CHANCE and not has_random_stream(base)
        if is_time_to_tell and all(len(set(each.rates.values())) == 1 for each in repeats):
            return None
    return repeats


def _report_repeat(progress: Progress, repeat: int, _fraction_of_run: float) -> None:
    progress(repeat / REPEATS)
