"""Pieces of messages about a file, which stay on one short line whatever the file holds."""

from collections.abc import Sequence


def quoted(text: str) -> str:
    return repr(text if len(text) <= 40 else text[:39] + "…")


def listed(texts: Sequence[str], most: int = 5) -> str:
    shown = ", ".join(map(quoted, texts[:most]))
    return shown if len(texts) <= most else f"{shown} and {len(texts) - most:,} more"


def counted(count: int, noun: str, plural: str = "") -> str:
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def number_name(value: float) -> str:
    """The one spelling of a number, so that 1, +1 and 1.0 are the same class."""
    return str(int(value)) if value.is_integer() and abs(value) < 1e16 else repr(value)
