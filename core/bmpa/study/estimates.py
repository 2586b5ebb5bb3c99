"""Means over shuffles, and how far they can be trusted."""

import functools
import math
from collections.abc import Iterable, Mapping
from typing import NamedTuple


class Estimate(NamedTuple):
    """What too few values cannot tell is NaN."""

    mean: float
    deviation: float  # of one shuffle
    margin: float  # half the mean's 95 % confidence interval (Student's t)
    size: int

    @property
    def low(self) -> float:
        return self.mean - self.margin

    @property
    def high(self) -> float:
        return self.mean + self.margin


def estimate(numbers: Iterable[float]) -> Estimate:
    values = list(numbers)
    n = len(values)
    mean = math.fsum(values) / n if n else math.nan
    if n < 2:
        return Estimate(mean, math.nan, math.nan, n)
    deviation = math.sqrt(math.fsum((value - mean) ** 2 for value in values) / (n - 1))
    return Estimate(mean, deviation, _student(n - 1) * deviation / math.sqrt(n), n)


def paired(first: Mapping[int, float], second: Mapping[int, float]) -> Estimate:
    """First minus second, over the seeds that both have."""
    return estimate(value - second[seed] for seed, value in first.items() if seed in second)


@functools.cache
def _student(freedom: int) -> float:
    from scipy.special import stdtrit

    return float(stdtrit(freedom, 0.975))
