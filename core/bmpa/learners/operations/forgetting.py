"""A rate of forgetting that sets itself.

A learner that averages its weights has two models. While the stream stays the same, the average
predicts better. When it changes, the weights that learn do. So the rate grows while they give the
true label the higher probability, and shrinks while the average does.
"""

import math
from typing import NamedTuple

import numpy as np

from bmpa.learners.compiler.jit import compiled, inlined
from bmpa.learners.operations.log import Model, time
from bmpa.types import Floats, Value

HIGHEST_RATE = 0.2
SMALL_RATE = 0.0003  # Above it the rate changes by factors, and below it by equal amounts.
STEP = 0.1  # of the rate's logarithm, for a gain of the usual size
PROBABILITY_OFFSET = 0.05  # bounds what one wrong label can say
MEAN_SQUARE_PACE = 0.01
LEAST_MEAN_SQUARE = 1e-4
WAITING_ROWS = 30  # These only measure the usual size of a gain.
# Early in any stream the weights that learn are ahead, just because they have seen more. So at
# first a gain counts this much less, and a loss this much more. By EARLY_ROWS that has halved.
EARLY_DISCOUNT = 0.7
EARLY_ROWS = 1200.0
AVERAGE_PACE_PER_RATE = 4.0  # The average's pace is at least this many times the rate.


class Forgetting(NamedTuple):
    """The rate in force, and what steers it. A model has it as `forgetting`."""

    sets_itself: bool
    rate: Floats  # one number
    mean_square: Floats  # one number: the running mean of the squared gain


def new_forgetting(rate: Value | None) -> Forgetting:
    """Return a fixed rate, or for None one that starts at 0 and sets itself."""
    return Forgetting(rate is None, np.full(1, float(rate or 0.0)), np.zeros(1))


@inlined
def forgetting_rate(model: Model) -> float:
    """Return the share of its certainty that the learner gives up at an update."""
    rate: float = model.forgetting.rate[0]
    return rate


@inlined
def least_average_pace(model: Model) -> float:
    """Return the least share of the way that the average must move towards the weights."""
    return min(AVERAGE_PACE_PER_RATE * forgetting_rate(model), 1.0)


@inlined
def steer_forgetting(model: Model, p_live: float, p_average: float) -> None:
    """Move the rate, given the label's probability under the weights that learn and the average."""
    if model.forgetting.sets_itself:
        _steer(model.forgetting, p_live, p_average, time(model))


@compiled
def _steer(forgetting: Forgetting, p_live: float, p_average: float, t: int) -> None:
    gain = math.log((p_live + PROBABILITY_OFFSET) / (p_average + PROBABILITY_OFFSET))
    forgetting.mean_square[0] += MEAN_SQUARE_PACE * (gain * gain - forgetting.mean_square[0])
    if t <= WAITING_ROWS:
        return
    gain -= abs(gain) * EARLY_DISCOUNT / (1.0 + (t / EARLY_ROWS) ** 2)
    usual = math.sqrt(forgetting.mean_square[0] + LEAST_MEAN_SQUARE)
    rate = (forgetting.rate[0] + SMALL_RATE) * math.exp(STEP * gain / usual) - SMALL_RATE
    forgetting.rate[0] = min(max(rate, 0.0), HIGHEST_RATE)
