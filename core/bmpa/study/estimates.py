"""Means over shuffles, with their confidence intervals."""

import functools
import math
from collections.abc import Iterable, Mapping
from statistics import fmean
from typing import NamedTuple, TypeVar

Key = TypeVar("Key")


class Estimate(NamedTuple):
    """The mean of a sample, with its spread. What needs more values is NaN."""

    mean: float
    deviation: float  # the standard deviation of one value
    margin: float  # half the mean's 95 % confidence interval (Student's t)
    size: int

    @property
    def low(self) -> float:
        return self.mean - self.margin

    @property
    def high(self) -> float:
        return self.mean + self.margin


def estimate(numbers: Iterable[float]) -> Estimate:
    """Return the mean of the numbers, with its spread."""
    values = list(numbers)
    n = len(values)
    mean = math.fsum(values) / n if n else math.nan
    if n < 2:
        return Estimate(mean, math.nan, math.nan, n)
    deviation = math.sqrt(math.fsum((value - mean) ** 2 for value in values) / (n - 1))
    return Estimate(mean, deviation, t_quantile(n - 1) * deviation / math.sqrt(n), n)


def paired_difference(first: Mapping[int, float], second: Mapping[int, float]) -> Estimate:
    """Return the mean of first minus second, over the seeds that both have a value for."""
    return estimate(value - second[seed] for seed, value in first.items() if seed in second)


def find_lead(losses: Mapping[Key, Mapping[int, float]]) -> tuple[Key, Key, Estimate]:
    """Return who has the lowest mean, whom it is least surely ahead of, and the gap between them.

    `losses` has two or more samples, each by seed. The leader is ahead of all the others by more
    than luck if the low end of this gap is above 0.
    """
    leader = min(losses, key=lambda key: fmean(losses[key].values()))
    gaps = {key: paired_difference(losses[key], losses[leader]) for key in losses if key != leader}
    rival = min(gaps, key=lambda key: gaps[key].low)
    return leader, rival, gaps[rival]


@functools.cache
def t_quantile(degrees_of_freedom: int, outside: float = 0.05) -> float:
    """Return the value of Student's t beyond which, on both sides together, this share lies."""
    from scipy.special import stdtrit

    return float(stdtrit(degrees_of_freedom, 1 - outside / 2))
