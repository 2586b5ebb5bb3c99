"""Mistake rates sampled along a time axis, at a cost that no stream's length raises."""

import numpy as np

from bmpa.learners.registry import MAJORITY, NO_CHANGE
from bmpa.pictures.frames import Curve, RenderOptions
from bmpa.run.experiment import Experiment
from bmpa.run.stream import Stream
from bmpa.types import Ints

ENDLESS = 2**40  # a length that no axis reaches
_SHORTEST_AXIS = 10
_NEAR_THE_END = 1.2  # an axis within this factor of the stream's length shows all of it
_SHORTEST_WINDOW = 20
_WINDOWS_PER_AXIS = 20
_RECENT_STEPS_PER_SLOT = 5  # enough for the oldest example to be replaced a few times over


def axis_end_for(step: int, length: int) -> int:
    """Return where a time axis ends: the first of 100, 200, 500, 1000, ... that reaches `step`.

    It grows in rare jumps, as each one redraws every axis.
    """
    for power in range(2, 11):
        for digit in (1, 2, 5):
            axis_end: int = digit * 10**power
            if axis_end >= step:
                fits = axis_end * _NEAR_THE_END < length
                return axis_end if fits else max(length, _SHORTEST_AXIS)
    return length


def window_for(axis_end: int, chosen: int | None = None) -> int:
    """Return how many examples a windowed rate is taken over, unless the user has `chosen`."""
    return chosen or max(_SHORTEST_WINDOW, axis_end // _WINDOWS_PER_AXIS)


def recent_steps_for(experiment: Experiment) -> int:
    """Return over how many of the latest steps single stays in the support sets can be seen."""
    budgets = [lane.params.get("budget", experiment.budget) for lane in experiment.lanes]
    largest = max((budget for budget in budgets if isinstance(budget, int)), default=1)
    return axis_end_for(_RECENT_STEPS_PER_SLOT * largest, ENDLESS)


def sampled_steps(step: int, axis_end: int, points: int = 250, axis_start: int = 0) -> Ints:
    """Return evenly spaced steps from `axis_start` on, which end with `step` and leave out 0.

    They are fixed on the axis, so that a growing curve does not shimmer.
    """
    if step <= axis_start:
        return np.zeros(0, np.int64)
    points = min(points, axis_end - axis_start)
    grid = axis_start + np.arange(points + 1) * (axis_end - axis_start) // points
    return np.append(grid[(grid > 0) & (grid < step)], step)


def rate_curves(mistakes: Ints, steps: Ints, window: int) -> dict[str, Curve]:
    """Return the cumulative and the windowed rate at some steps, from a count of mistakes."""
    starts = np.maximum(steps - window, 0)
    return {
        "cumulative": Curve(steps, mistakes[steps] / steps),
        "windowed": Curve(steps, (mistakes[steps] - mistakes[starts]) / (steps - starts)),
    }


def baseline_curves(
    stream: Stream, step: int, options: RenderOptions
) -> dict[str, dict[str, Curve]]:
    """Return the rates of the majority guess and of the no-change guess, by their names."""
    steps = sampled_steps(step, options.axis_end)
    window = window_for(options.axis_end, options.window)
    majority = rate_curves(stream.majority_mistakes, steps, window)
    if (errors := stream.majority_holdout_errors(steps)) is not None:
        majority["holdout"] = Curve(steps, errors)
    no_change = rate_curves(stream.no_change_mistakes, steps, window)
    return {MAJORITY: majority, NO_CHANGE: no_change}
