"""Verdicts, and the parts of a report that carry them."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from enum import StrEnum

from bmpa.study.estimates import Estimate

CLOSE = 0.01  # two mistake rates are close if they are within one percentage point


class Verdict(StrEnum):
    HOLDS = "holds"
    TOO_CLOSE = "too close to call"
    FAILS = "does not hold"
    NOT_RUN = "not run"


@dataclass(frozen=True)
class Finding:
    case: str  # a data set, with a setting if need be
    ours: str
    verdict: Verdict
    published: str = ""


@dataclass(frozen=True)
class Claim:
    text: str
    test: str  # how the verdict is computed
    findings: list[Finding]

    @property
    def verdict(self) -> Verdict:
        return all_of(finding.verdict for finding in self.findings)

    @property
    def tally(self) -> str:
        counts = Counter(finding.verdict for finding in self.findings)
        words = "hold", "too close", "do not", "not run"
        pairs = zip(Verdict, words, strict=True)
        text = ", ".join(f"{counts[verdict]} {word}" for verdict, word in pairs if counts[verdict])
        return text.replace("hold", "holds") if counts[Verdict.HOLDS] == 1 else text


@dataclass(frozen=True)
class Section:
    name: str  # of its files
    title: str
    method: str
    claims: list[Claim]
    files: dict[str, bytes] = field(default_factory=dict)  # by suffix


def below(gap: Estimate, limit: float = 0.0) -> Verdict:
    """Whether the whole 95 % interval is below the limit, or above it."""
    if not gap.size:
        return Verdict.NOT_RUN
    if gap.high < limit:
        return Verdict.HOLDS
    return Verdict.FAILS if gap.low > limit else Verdict.TOO_CLOSE


def close(gap: Estimate) -> Verdict:
    return all_of([below(gap, CLOSE), below(gap._replace(mean=-gap.mean), CLOSE)])


def is_true(condition: bool) -> Verdict:
    return Verdict.HOLDS if condition else Verdict.FAILS


def all_of(verdicts: Iterable[Verdict]) -> Verdict:
    """One failure refutes a claim. What was not run is left aside."""
    given = set(verdicts)
    worst_first: Sequence[Verdict] = Verdict.FAILS, Verdict.TOO_CLOSE, Verdict.HOLDS
    return next((verdict for verdict in worst_first if verdict in given), Verdict.NOT_RUN)


def spread_of_one_run(ours: Estimate, examples: int) -> float:
    """How far one more run would stray from our mean. A few shuffles can agree by luck, so the
    deviation is taken to be at least that of a binomial count."""
    binomial = math.sqrt(max(ours.mean * (1 - ours.mean), 1 / examples) / examples)
    deviation = max(binomial, ours.deviation) if ours.size > 1 else binomial
    return deviation * math.sqrt(1 + 1 / ours.size)


def matches(published: float, ours: Estimate, examples: int) -> Verdict:
    if not ours.size:
        return Verdict.NOT_RUN
    distance = abs(published - ours.mean) / spread_of_one_run(ours, examples)
    return Verdict.HOLDS if distance <= 2 else Verdict.TOO_CLOSE if distance <= 3 else Verdict.FAILS
