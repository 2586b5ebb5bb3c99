"""Numbers with their units, as people read and write them."""

import math
from collections.abc import Sequence


def number_from(text: str) -> float:
    """Return the number written as 0.25, 1/4 or 2^-2, or NaN for any other text."""
    text = text.replace("−", "-")
    try:
        if "^" in text:
            base, power = text.split("^")
            return math.pow(float(base), float(power))
        above, slash, below = text.partition("/")
        return float(above) / float(below) if slash else float(text)
    except (ValueError, ArithmeticError):
        return math.nan


def share_from(text: str) -> float:
    """Return the share written as 20% or as a number, or NaN for any other text."""
    number, sign, rest = text.strip().partition("%")
    if not sign or rest:
        return number_from(text)
    return round(number_from(number) / 100, 15)  # so that 0.7% is exactly 0.007


def percent(fraction: float) -> str:
    """Return a fraction as a percentage, such as "12.5 %"."""
    return f"{100 * fraction:.1f} %"


def byte_size(count: float) -> str:
    """Return a number of bytes in a fitting unit, such as "3.2 MB"."""
    if count < 10:  # There are no tenths of a byte.
        return f"{count:.0f} bytes"
    return _scaled(count, ("bytes", "kB", "MB", "GB"))


def duration(seconds: float) -> str:
    """Return a time in a fitting unit, such as "40 µs"."""
    if 0 < seconds < 0.95e-6:  # not in ns, so that neighbouring lanes compare at a glance
        return f"{seconds * 1e6:.2f} µs"
    return _scaled(seconds * 1e6, ("µs", "ms", "s"))


def since(step: int) -> str:
    """Return "from step 120", or for step 0 "from the start"."""
    return f"from step {step:,}" if step else "from the start"


def _scaled(value: float, units: Sequence[str]) -> str:
    """Return the value in the first unit that keeps it below 1,000. Units are 1,000 times apart."""
    for unit in units:
        if value < 999.5 or unit == units[-1]:
            break
        value /= 1000
    return f"{value:.1f} {unit}" if 0 < value < 9.95 else f"{value:,.0f} {unit}"
