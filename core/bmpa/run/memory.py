"""A budget in bytes: the largest B that fits, and the steps at which a learner is measured."""

import functools
import math
from collections.abc import Callable, Mapping

from bmpa.errors import BmpaError
from bmpa.learners.params import MEMORY
from bmpa.learners.registry import spec_of
from bmpa.run.experiment import LanePlan
from bmpa.run.stream import Stream
from bmpa.types import Value

_BLACK_BOX_BUDGET = 1000  # the most that one gets, unless the stream is longer
_MOST_GROWTH = 4  # of the budget, from one guess to the next
_MOST_GUESSES_BY_LINE = 16  # after which the search bisects
_CHECK_GROWTH = 1.05  # each check of a learner's size is this many times as far as the last


class DoesNotFitError(BmpaError):
    """The error for a learner that is over the memory even at its smallest budget."""


def fitted_to_memory(plan: LanePlan, stream: Stream, at_most: int | None = None) -> LanePlan:
    """Return the plan with the largest budget B that fits its memory, if it leaves B open.

    An event may then lower the budget, but cannot raise it beyond that B. No B above `at_most`
    is tried. The learner may also change other parameters, to make room for more examples.
    """
    spec = spec_of(plan.learner)
    memory = plan.memory
    if memory is None or not spec.shares("budget") or "budget" in plan.params:
        return plan

    classes = len(stream.classes)
    least_budget = spec.least_budget(classes)
    highest = at_most or int(spec.param("budget").high)
    if spec.is_black_box:  # It is filled to be measured, and may never be full.
        highest = min(highest, max(len(stream), _BLACK_BOX_BUDGET))

    @functools.cache
    def bytes_with(budget: int, **changes: Value) -> int:
        params = {**plan.params, **changes, "budget": budget}
        # The size does not depend on the data's values, so one row will do.
        row = stream.x_without_events[:1]
        learner = spec.create(params, row, classes, plan.seed, stream.dataset.feature_names)
        return learner.memory_bytes_when_full()

    def largest_budget(changes: Mapping[str, Value]) -> int:
        if bytes_with(least_budget, **changes) > memory:
            return 0
        return _largest_budget(functools.partial(bytes_with, **changes), memory, highest)

    changes = spec.fitted(largest_budget)
    budget = int(changes.pop("budget"))
    if budget == 0:
        smallest = "even at B = 1"
        if least_budget > 1:
            smallest = f"for B = {least_budget}, the fewest points for {classes} classes"
        raise DoesNotFitError(
            f"{spec.name} does not fit in {MEMORY.text(memory)}: "
            f"on this data it needs {bytes_with(least_budget, **changes):,} bytes {smallest}"
        )
    budgets = {step: min(amount, budget) for step, amount in plan.budgets.items()}
    return plan._replace(params={"budget": budget, **plan.params, **changes}, budgets=budgets)


def memory_check_steps(length: int) -> list[int]:
    """Return the steps after which a learner is measured, in rising order from 0 to `length`.

    Measuring a user's learner can cost far more than a step, so the checks thin out.
    """
    steps = [0]
    while steps[-1] < length:
        steps.append(min(length, max(steps[-1] + 1, math.floor(steps[-1] * _CHECK_GROWTH))))
    return steps


def _largest_budget(bytes_with: Callable[[int], int], memory: int, highest: int) -> int:
    """Return the largest budget up to `highest` that fits, given that a budget of 1 does.

    A black box is slow to measure, and the more so the larger it is. So the search comes from
    below, and each guess extends the line through the last two sizes.
    """
    fitting = 1
    too_large = highest + 1
    tried = [(0, 0.0), (1, float(bytes_with(1)))]
    while too_large - fitting > 1:
        (budget_before, size_before), (last_budget, last_size) = tried[-2:]
        slope = (last_size - size_before) / (last_budget - budget_before)
        if 0 < slope < math.inf and len(tried) < _MOST_GUESSES_BY_LINE:
            guess = last_budget + math.floor((memory - last_size) / slope)
        else:
            guess = (fitting + too_large) // 2
        guess = max(fitting + 1, min(guess, too_large - 1, _MOST_GROWTH * fitting))
        try:
            size = float(bytes_with(guess))
        except BmpaError:  # the learner has a limit of its own
            size = math.inf
        tried.append((guess, size))
        if size <= memory:
            fitting = guess
        else:
            too_large = guess
    return fitting
