"""Parts of messages about a file, worded to stay on one short line."""

from collections.abc import Sequence

MOST_NAMES = 30  # in a list that is meant to be complete


def quoted(text: str) -> str:
    """Return text in quotes, with control characters escaped and a long text cut short."""
    return repr(text if len(text) <= 40 else text[:39] + "…")


def listed(texts: Sequence[str], most: int = 5) -> str:
    """Return the first few texts in quotes, and how many more there are."""
    shown = ", ".join(map(quoted, texts[:most]))
    return shown if len(texts) <= most else f"{shown} and {len(texts) - most:,} more"


def counted(count: int, noun: str, plural: str = "") -> str:
    """Return a count with its noun, such as "1 row" or "2,000 rows"."""
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def number_name(value: float) -> str:
    """Return one fixed spelling of a number, so that 1, +1 and 1.0 are the same class."""
    return str(int(value)) if value.is_integer() and abs(value) < 1e16 else repr(value)
