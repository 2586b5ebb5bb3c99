"""The test of whether a file's own order gives other results than its shuffles do.

If the rows are in random order, their own order is just one more shuffle. So its mistake rate
should lie within the shuffles' prediction interval.
"""

import math
from collections.abc import Sequence
from statistics import fmean

from bmpa.study.estimates import estimate, t_quantile

LEAST_SHUFFLES = 10  # fewer say too little of their spread
_FALSE_ALARMS = 0.002  # the chance that is allowed for all the settings of a study together
_LEAST_DEVIATIONS = 4.0


def may_be_outside(rate: float, shuffled_rates: Sequence[float], examples: int) -> bool:
    """Return whether a rate is further from the shuffles than independent mistakes could take it.

    This needs only one shuffle. It also keeps shuffles that happen to agree from raising an alarm.
    """
    if not shuffled_rates:
        return False
    mean = fmean(shuffled_rates)
    share = (mean * examples + 1) / (examples + 2)  # never quite 0 or 1, which have no spread
    return abs(rate - mean) > _LEAST_DEVIATIONS * math.sqrt(share * (1 - share) / examples)


def is_outside(rate: float, shuffled_rates: Sequence[float], examples: int, tests: int) -> bool:
    """Return whether a mistake rate on so many examples is beyond what the shuffles give.

    The interval is widened for the number of settings that are tested (Bonferroni).
    """
    shuffled = estimate(shuffled_rates)
    if shuffled.size < 2 or not may_be_outside(rate, shuffled_rates, examples):
        return False
    t = t_quantile(shuffled.size - 1, _FALSE_ALARMS / tests)
    return abs(rate - shuffled.mean) > t * shuffled.deviation * math.sqrt(1 + 1 / shuffled.size)
