"""The parser of a claim's comparisons, such as `rate(1) > 2 * rate(3)`.

They are never executed as code.
"""

import re
from typing import NamedTuple

from bmpa.errors import BmpaError
from bmpa.lessons.claim_measures import MEASURES
from bmpa.lessons.sandbox_pages import SANDBOX_MEASURES

_NUMBER = r"[0-9]{1,12}(?:\.[0-9]{1,12})?"
_MEASURED = re.compile(
    rf"(?:({_NUMBER})\*)?(other\.)?([a-z_]+)\(([0-9]{{1,2}}(?:,[0-9]{{1,10}}){{0,2}})\)"
)


class Term(NamedTuple):
    """A factor times a measure of a lane, or a factor alone."""

    factor: float
    measure: str = ""
    lane: int = 0  # from 0; for a measure of the sandbox, it is the example
    after: int = 0  # the measured steps start after this one
    until: int | None = None  # None is where the page ends
    of_other: bool = False  # it measures the claim's `other` experiment


class Comparison(NamedTuple):
    """A chain of terms with signs between them, such as `0.1 < rate(1) < 0.2`."""

    text: str
    terms: tuple[Term, ...]
    signs: tuple[str, ...]  # between the terms: <, > or =


def parse_comparison(text: str) -> Comparison:
    """Return the comparison that `text` spells, or raise a BmpaError that says what is wrong."""
    parts = re.split("([<>=])", "".join(text.split()))
    if len(parts) < 3:
        raise BmpaError(f"{text[:60]!r} compares nothing: write, say, rate(1) < 0.1")
    return Comparison(text, tuple(map(_term, parts[::2])), tuple(parts[1::2]))


def _term(text: str) -> Term:
    if re.fullmatch(_NUMBER, text):
        return Term(float(text))
    match = _MEASURED.fullmatch(text)
    if not match:
        raise BmpaError(f"{text[:60]!r} is neither a number nor a measure such as 2 * rate(1)")
    factor, other, measure, numbers = match.groups()
    known = [*MEASURES, *SANDBOX_MEASURES]
    if measure not in known:
        raise BmpaError(f"there is no measure {measure[:40]!r} (there are: {', '.join(known)})")
    lane, *steps = map(int, numbers.split(","))
    if measure in SANDBOX_MEASURES and (steps or other):
        raise BmpaError(f"{text!r} must name just an example of the sandbox, as in {measure}(1)")
    after = steps[0] if len(steps) == 2 else 0
    until = steps[-1] if steps else None
    if lane < 1 or (until is not None and until <= after):
        raise BmpaError(f"in {text!r}, lanes and steps must count from 1, and the steps must rise")
    return Term(float(factor or 1), measure, lane - 1, after, until, bool(other))
