"""The verdicts on published claims, and the parts of the report."""

import math
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from enum import StrEnum

from bmpa.study.estimates import Estimate

ONE_POINT = 0.01  # two mistake rates count as close within one percentage point
# A published rate holds within the first number of standard deviations, and fails beyond the other.
_HOLDS_WITHIN = 2
_FAILS_BEYOND = 3


class ClaimVerdict(StrEnum):
    """Whether our results support a claim."""

    HOLDS = "holds"
    TOO_CLOSE = "too close to call"
    FAILS = "does not hold"
    NOT_RUN = "not run"


@dataclass(frozen=True)
class ClaimCase:
    """The test of a claim on one data set."""

    name: str  # the data set, with a learner or its parameters if need be
    ours: str  # what we measured
    verdict: ClaimVerdict
    published: str = ""


@dataclass(frozen=True)
class PublishedClaim:
    """A statement of the paper or the thesis, with our tests of it."""

    text: str
    test: str  # says how the verdict is computed
    cases: list[ClaimCase]

    @property
    def verdict(self) -> ClaimVerdict:
        return worst_of(case.verdict for case in self.cases)

    @property
    def tally(self) -> str:
        """Return how many cases have each verdict, such as "5 hold, 2 too close"."""
        counts = Counter(case.verdict for case in self.cases)
        words = {
            ClaimVerdict.HOLDS: "holds" if counts[ClaimVerdict.HOLDS] == 1 else "hold",
            ClaimVerdict.TOO_CLOSE: "too close",
            ClaimVerdict.FAILS: "do not",
            ClaimVerdict.NOT_RUN: "not run",
        }
        return ", ".join(f"{counts[each]} {words[each]}" for each in ClaimVerdict if counts[each])


@dataclass(frozen=True)
class ReportSection:
    """The part of the report on one published figure or table."""

    name: str  # the stem of its files' names
    title: str
    method: str
    claims: list[PublishedClaim]
    files: dict[str, bytes] = field(default_factory=dict)  # the content, by suffix


def judge_below(difference: Estimate, limit: float = 0.0) -> ClaimVerdict:
    """Judge the claim that a difference is below the limit, by its whole 95 % interval."""
    if not difference.size:
        return ClaimVerdict.NOT_RUN
    if difference.high < limit:
        return ClaimVerdict.HOLDS
    if difference.low > limit:
        return ClaimVerdict.FAILS
    return ClaimVerdict.TOO_CLOSE


def judge_close(difference: Estimate) -> ClaimVerdict:
    """Judge the claim that a difference is within one percentage point of zero."""
    opposite = difference._replace(mean=-difference.mean)
    return worst_of([judge_below(difference, ONE_POINT), judge_below(opposite, ONE_POINT)])


def judge_true(condition: bool) -> ClaimVerdict:
    """Judge a claim that needs no statistics."""
    return ClaimVerdict.HOLDS if condition else ClaimVerdict.FAILS


def judge_published_rate(published: float, ours: Estimate, examples: int) -> ClaimVerdict:
    """Judge the claim that a published rate could be one more of our runs."""
    if not ours.size:
        return ClaimVerdict.NOT_RUN
    deviations = abs(published - ours.mean) / spread_of_one_run(ours, examples)
    if deviations <= _HOLDS_WITHIN:
        return ClaimVerdict.HOLDS
    if deviations <= _FAILS_BEYOND:
        return ClaimVerdict.TOO_CLOSE
    return ClaimVerdict.FAILS


def worst_of(verdicts: Iterable[ClaimVerdict]) -> ClaimVerdict:
    """Return the worst verdict, since one failure refutes a claim. Cases not run do not count."""
    given = set(verdicts)
    for verdict in (ClaimVerdict.FAILS, ClaimVerdict.TOO_CLOSE, ClaimVerdict.HOLDS):
        if verdict in given:
            return verdict
    return ClaimVerdict.NOT_RUN


def spread_of_one_run(ours: Estimate, examples: int) -> float:
    """Return the standard deviation of one more run's distance from our mean.

    A few shuffles can agree by luck, so a run is taken to vary at least as a binomial count does.
    """
    binomial = math.sqrt(max(ours.mean * (1 - ours.mean), 1 / examples) / examples)
    deviation = max(binomial, ours.deviation) if ours.size > 1 else binomial
    return deviation * math.sqrt(1 + 1 / ours.size)
