"""The exceptions and the warning that all packages share, and their wording for the user."""

import logging
import os
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from types import FrameType
from typing import Any


class BmpaError(ValueError):
    """Bad input, a wrong type included. The message is one line that names the cause.

    Examples
    --------
    >>> from bmpa import BmpaError, Experiment
    >>> try:
    ...     Experiment("moons", passes=0)
    ... except BmpaError as error:
    ...     print(error)
    passes must be a whole number from 1 to 1000, not '0'
    """


class BmpaWarning(UserWarning):
    """A note on the data or the set-up, which the command line would print after "note:".

    Examples
    --------
    To silence the notes:

    >>> import warnings
    >>> from bmpa import BmpaWarning
    >>> with warnings.catch_warnings():
    ...     warnings.simplefilter("ignore", BmpaWarning)
    """


class Cancelled(Exception):
    """The exception with which a progress callback stops the work that called it."""


def warn(note: str) -> None:
    """Issue a BmpaWarning, and attribute it to the nearest caller outside this package."""
    frame: FrameType | None = sys._getframe()
    level = 1
    while frame and frame.f_globals.get("__name__", "").startswith("bmpa."):
        frame = frame.f_back
        level += 1
    warnings.warn(note, BmpaWarning, stacklevel=level)


@contextmanager
def within(place: str) -> Iterator[None]:
    """Put `place`, such as "page 2", before the message of any BmpaError raised inside."""
    try:
        yield
    except BmpaError as error:
        error.args = (f"{place}: {error}",)
        raise


def type_name(value: object) -> str:
    """Return what a message calls the type of a value, such as "an int"."""
    if value is None:
        return "None"
    name = type(value).__name__
    return f"an {name}" if name.lower().startswith(("a", "e", "i", "o", "nd")) else f"a {name}"


def check_type(value: object, allowed: Any, name: str, wanted: str) -> None:
    """Raise BmpaError unless `value` is of an allowed type. `wanted` names those in words."""
    if not isinstance(value, allowed):
        raise BmpaError(f"{name} must be {wanted}, not {type_name(value)}")


def check_path(path: object) -> None:
    """Raise BmpaError unless `path` can name a file."""
    check_type(path, str | os.PathLike, "the path", "text or a Path")


def error_message(error: Exception) -> str:
    """Return the sentence that tells the user about an exception."""
    if isinstance(error, BmpaError):
        text = str(error)
        first_word = text.partition(" ")[0]
        if first_word.isalpha() and first_word.isascii():  # a file's name, or γ, keeps its case
            return text[0].upper() + text[1:]
        return text
    if isinstance(error, MemoryError):
        return "There is not enough memory for this. Try a smaller budget or less data."
    logging.getLogger(__name__).debug("unexpected error in a worker", exc_info=error)
    return f"Something went wrong: {type(error).__name__}: {error}"
