"""Ranges of a parameter's values, such as "25,50,100" or "2^-4..2^4:5"."""

import itertools
from collections.abc import Iterable, Sequence

import numpy as np

from bmpa.errors import BmpaError
from bmpa.learners.params import Param
from bmpa.types import Value

_DEFAULT_COUNT = 5  # the number of values in LOW..HIGH
_LARGEST_COUNT = 1000
_MOST_VALUES = 10_000  # in one range
_MOST_COUNT_DIGITS = 8  # int() refuses very long text with an error of its own


def parse_range(param: Param, given: str | Iterable[Value | None]) -> list[Value | None]:
    """Return the values of a range, without repeats. None stands for the parameter left unset.

    In text, commas separate the values, and LOW..HIGH:COUNT stands for several of them.
    """
    items: Iterable[Value | None]
    items = [given] if isinstance(given, str) or not isinstance(given, Iterable) else given
    items = itertools.islice(items, _MOST_VALUES + 1)
    text = ",".join("default" if item is None else str(item) for item in items)
    values: list[Value | None] = []
    for part in _split_at_commas(text):
        part = part.strip()
        if not part:
            continue
        if param.default is None and part.lower() in (param.unset.lower(), "default"):
            values.append(None)
        elif ".." in part and param.kind in ("int", "float"):
            values += _evenly_spaced(param, part)
        else:
            values.append(param.parse(part))
        if len(values) > _MOST_VALUES:
            raise BmpaError(f"a range of {param.name} is limited to {_MOST_VALUES:,} values")
    if not values:
        raise BmpaError(f"{param.name} needs at least one value")
    return list(dict.fromkeys(values))


def range_text(values: Iterable[Value | None]) -> str:
    """Return the text that parse_range reads as these values."""
    values = ("default" if value is None else value for value in values)
    texts = (f"{value:.12g}" if isinstance(value, float) else str(value) for value in values)
    return ", ".join(texts)


def _split_at_commas(text: str) -> list[str]:
    """Split at the commas outside brackets, since one value of a keyword may be a list or dict."""
    parts = [""]
    depth = 0
    for character in text:
        if character in "([{":
            depth += 1
        elif character in ")]}":
            depth -= 1
        if character == "," and depth <= 0:
            parts.append("")
        else:
            parts[-1] += character
    return parts


def _evenly_spaced(param: Param, text: str) -> Sequence[Value]:
    """Return the values of LOW..HIGH:COUNT, on a logarithmic scale if the parameter has one."""
    ends, _, count_text = (part.strip() for part in text.partition(":"))
    low, high = (float(param.parse(end)) for end in ends.split("..", 1))
    count = _DEFAULT_COUNT
    if count_text:
        is_number = count_text.isdecimal() and len(count_text) <= _MOST_COUNT_DIGITS
        count = int(count_text) if is_number else 0
    if not 2 <= count <= _LARGEST_COUNT:
        raise BmpaError(f"{param.name}: the count in {text!r} must be from 2 to {_LARGEST_COUNT}")
    spaced = np.geomspace if param.log and min(low, high) > 0 else np.linspace
    numbers = spaced(low, high, count).tolist()
    if param.kind == "int":
        return [round(number) for number in numbers]
    return [float(f"{number:.12g}") for number in numbers]  # 0.25, and not 0.25000000000000006
