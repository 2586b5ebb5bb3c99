"""The comparisons that back a claim, such as `rate(1) > 2 * rate(3)`. Parsed, never executed."""

import re
from typing import NamedTuple

from bmpa.errors import BmpaError
from bmpa.lessons.measures import MEASURES

_NUMBER = r"[0-9]{1,12}(?:\.[0-9]{1,12})?"
_MEASURED = re.compile(
    rf"(?:({_NUMBER})\*)?(other\.)?([a-z_]+)\(([0-9]{{1,2}}(?:,[0-9]{{1,10}}){{0,2}})\)"
)


class Term(NamedTuple):
    """A factor times a measure of a lane, or without a measure the factor alone."""

    factor: float
    measure: str = ""
    lane: int = 0  # from 0
    after: int = 0
    until: int | None = None  # None is where the page ends
    of_other: bool = False


class Comparison(NamedTuple):
    text: str
    terms: tuple[Term, ...]
    signs: tuple[str, ...]  # between the terms: <, > or =


def parse_comparison(text: str) -> Comparison:
    parts = re.split("([<>=])", "".join(text.split()))
    if len(parts) < 3:
        raise BmpaError(f"{text[:60]!r} compares nothing: write, say, rate(1) < 0.1")
    return Comparison(text, tuple(map(_term, parts[::2])), tuple(parts[1::2]))


def _term(text: str) -> Term:
    if re.fullmatch(_NUMBER, text):
        return Term(float(text))
    if not (match := _MEASURED.fullmatch(text)):
        raise BmpaError(f"{text[:60]!r} is neither a number nor a measure such as 2 * rate(1)")
    factor, other, measure, numbers = match.groups()
    if measure not in MEASURES:
        raise BmpaError(f"there is no measure {measure[:40]!r} (there are: {', '.join(MEASURES)})")
    lane, *steps = map(int, numbers.split(","))
    after, until = steps[0] if len(steps) == 2 else 0, steps[-1] if steps else None
    if lane < 1 or (until is not None and until <= after):
        raise BmpaError(f"in {text!r}, lanes and steps must count from 1, and the steps must rise")
    return Term(float(factor or 1), measure, lane - 1, after, until, bool(other))
