"""Numbers with their units, for people to read."""

from collections.abc import Sequence


def percent(fraction: float) -> str:
    """Return a fraction as a percentage, such as "12.5 %"."""
    return f"{100 * fraction:.1f} %"


def byte_size(count: float) -> str:
    """Return a number of bytes in a fitting unit, such as "3.2 MB"."""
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
