"""The check of whether a race's result is luck, which repeats the race as a study.

The test is that of a study's answer. The lane with the lowest mean is ahead if, against every other
lane, the 95 % interval (Student's t) of their difference, paired by seed, leaves out zero.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial

from bmpa.data.dataset import Dataset
from bmpa.errors import BmpaError
from bmpa.learners.registry import spec_of
from bmpa.learners.user.plugin import call_isolated
from bmpa.run.experiment import Experiment
from bmpa.run.fields import LARGEST_SEED
from bmpa.run.stream import Stream
from bmpa.study.background_runs import PREFIXES, plan_key
from bmpa.study.estimates import Estimate, find_lead
from bmpa.study.grid import Study
from bmpa.study.measures import MISTAKE_RATE
from bmpa.study.study_results import StudyResults
from bmpa.study.study_stages import StudyPlanner
from bmpa.study.trial_planner import TrialPlanner
from bmpa.types import Progress

REPEATS = 20
CHECK_SECONDS = 30.0  # of learning, for all repeats together
_LEAST_PREFIX = 200  # with a black box that is slower still, a verdict would say nothing


@dataclass(frozen=True)
class LaneLead:
    """How far the lane with the lowest mean mistake rate is ahead of the others."""

    leader: int
    rival: int  # the lane that it is least surely ahead of
    wins: int  # the repeats in which the leader makes fewer mistakes than every other lane
    gap: Estimate  # the rival's mistake rate minus the leader's

    @property
    def is_clear(self) -> bool:
        """Whether the leader is ahead by more than luck."""
        return self.gap.low > 0


@dataclass(frozen=True)
class LuckVerdict:
    """How the lanes of a race compare over other seeds."""

    study: Study  # makes the same runs
    prefix: int | None  # the examples in each repeat, if they are fewer than in the race
    fitting: tuple[int, ...]  # the lanes that keep within the memory; only these are compared
    leaves_some_out: bool
    lead: LaneLead | None  # None if fewer than two lanes fit
    lead_in_order: LaneLead | None  # only if the file's own order matters


def distinct_lanes(experiment: Experiment, lanes: Sequence[int]) -> list[int]:
    """Return the lanes without those that are a copy of an earlier one."""
    first_with_plan: dict[object, int] = {}
    for lane in lanes:
        first_with_plan.setdefault(plan_key(experiment.plan(experiment.lanes[lane])), lane)
    return list(first_with_plan.values())


def has_random_repeats(stream: Stream) -> bool:
    """Return whether the repeats of a race have other examples, or have them in another order."""
    return stream.experiment.is_generated or _order_of_repeats(stream) != "file"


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
        order=_order_of_repeats(stream),
        seed=experiment.seed + 1 if experiment.seed + REPEATS <= LARGEST_SEED else 0,
        limit=prefix or experiment.limit,
    )
    study = Study([base], repeats=REPEATS, tune=False)
    repeat = partial(_repeat, study, stream.dataset, lanes, prefix)
    return call_isolated([lane.learner for lane in base.lanes], repeat, progress)


def find_lane_lead(rates: Mapping[int, Mapping[int, float]]) -> LaneLead | None:
    """Return who leads, given each lane's mistake rate in each repeat, or None without a rival."""
    if len(rates) < 2:
        return None
    leader, rival, gap = find_lead(rates)
    others = [lane for lane in rates if lane != leader]
    wins = sum(
        rate < min(rates[lane][seed] for lane in others) for seed, rate in rates[leader].items()
    )
    return LaneLead(leader, rival, wins, gap)


def _order_of_repeats(stream: Stream) -> str | None:
    """Return the race's order, or "shuffle" if a study will check that order by itself."""
    order = stream.experiment.order
    return "shuffle" if order == "file" and stream.dataset.sorted_by == "time" else order


def _affordable_prefix(examples: int, seconds_per_step: float) -> int | None:
    """Return how many examples there is time for, or None if there is time for all."""
    if examples <= PREFIXES[-1] and examples * seconds_per_step <= CHECK_SECONDS:
        return None
    affordable = [prefix for prefix in PREFIXES if prefix * seconds_per_step <= CHECK_SECONDS]
    prefix = max(affordable, default=PREFIXES[0])
    return prefix if prefix < examples else None


def _repeat(
    study: Study, dataset: Dataset, lanes: Sequence[int], prefix: int | None, progress: Progress
) -> LuckVerdict | None:
    """Run the study, whose lanes have these places in the race, and judge its results."""
    trial_planner = TrialPlanner()
    trial_planner.add(study.bases[0].data, dataset)
    trials = [trial_planner.trial(setting) for setting in study.settings()]
    lane_by_key: dict[object, int] = {}
    for trial, lane in zip(trials, lanes, strict=True):
        lane_by_key.setdefault(trial.setting_key(), lane)
    if len(lane_by_key) < 2 or not any(trial.is_random for trial in trials):
        return None

    planner = StudyPlanner(study, None, planner=trial_planner)
    for _, runner in planner.stages(progress):
        runner.run_in_background(progress)
        if failures := runner.results().failures:
            raise BmpaError(failures[0])
    results = planner.results()
    assert results is not None
    rates = _rates_of_fitting_lanes(results, lane_by_key)
    in_order = _rates_of_fitting_lanes(results.in_order, lane_by_key) if results.in_order else {}
    return LuckVerdict(
        study=study,
        prefix=prefix,
        fitting=tuple(rates),
        leaves_some_out=len(rates) < len(lane_by_key),
        lead=find_lane_lead(rates),
        lead_in_order=find_lane_lead(in_order),
    )


def _rates_of_fitting_lanes(
    results: StudyResults, lane_by_key: Mapping[object, int]
) -> dict[int, dict[int, float]]:
    return {
        lane_by_key[setting.key]: setting.values_by_shuffle(MISTAKE_RATE, range(REPEATS))
        for setting in results.settings
        if not setting.went_over
    }
