"""The keys of the dict in which a model gets an example: the features' numbers, or their names.

A model gets numbers, unless a part of River's in it picks features by name, as `Discard("leak")`
does. River passes over a name that it never meets, so such a model is tried on one example first.
"""

import functools
import sys
import textwrap
from collections.abc import Callable, Hashable, Sequence
from typing import Any, NamedTuple

from bmpa.learners.user.run_state import RunState
from bmpa.learners.user.seeding import parts_of
from bmpa.learners.user.user_code import UserCode

_TRIAL_VALUE = 0.5
_LONGEST_LIST = 200  # characters


class _Flaws(NamedTuple):
    """What went wrong when a model was tried on one example. The fewest sort first."""

    unmet: list[str]  # the features that a part picks, and was not given
    has_failed: bool


def names_to_give(state: RunState, code: UserCode, names: Sequence[str]) -> Sequence[str] | None:
    """Return the features' names if the model needs them, or None if it takes their numbers.

    Raise a BmpaError if it picks a feature that it would meet in neither way.
    """
    with state.reading() as model:
        parts = list(parts_of(model))
    if not names or not any(_picked_by(part) or _is_pipeline_step(part) for part in parts):
        return None
    choices: list[Sequence[str] | None] = [None]
    if len(set(names)) == len(names):
        is_named = any(_mentions(part, names) for part in parts)
        choices.insert(0 if is_named else 1, names)
    tried = [(_try(state, code, choice or range(len(names))), choice) for choice in choices]
    flaws, choice = min(tried, key=lambda each: (len(each[0].unmet), each[0].has_failed))
    if flaws.unmet:
        known = textwrap.shorten(", ".join(map(repr, names)), _LONGEST_LIST, placeholder=" …")
        raise code.error(
            f"it picks the feature {flaws.unmet[0]}, which it would never be given; "
            f"the data has {known}"
        )
    return choice


def _try(state: RunState, code: UserCode, keys: Sequence[Hashable]) -> _Flaws:
    """Give a copy of the model one example, and see what reaches each part that picks features."""
    unmet: set[str] = set()

    def watch(part: object, method: str) -> None:
        call: Callable[..., object] = getattr(part, method)

        @functools.wraps(call)
        def watched(x: dict[Hashable, float], *arguments: object, **keywords: object) -> object:
            unmet.update(repr(key) for key in _picked_by(part) if key not in x)
            return call(x, *arguments, **keywords)

        setattr(part, method, watched)

    has_failed = False
    with state.copy().reading() as model, code.running():
        for part in filter(_picked_by, list(parts_of(model))):
            watch(part, "transform_one" if hasattr(part, "transform_one") else "learn_one")
        try:
            model.predict_one(dict.fromkeys(keys, _TRIAL_VALUE))
            model.learn_one(dict.fromkeys(keys, _TRIAL_VALUE), 0)
        except Exception:  # If it fails in either way, the run will say why.
            has_failed = True
    return _Flaws(sorted(unmet), has_failed)


def _picked_by(part: Any) -> list[Hashable]:
    """Return the features that a part of River's picks, and would not miss if they were absent."""
    compose = sys.modules.get("river.compose")
    if compose and isinstance(part, compose.Discard | compose.Select):
        return list(part.keys)
    if compose and isinstance(part, compose.Renamer):
        return list(part.mapping)
    if type(part).__module__.startswith("river.") and hasattr(part, "learn_one"):
        return list(vars(part).get("nominal_attributes") or ())
    return []


def _is_pipeline_step(part: object) -> bool:
    return type(part).__module__.startswith("river.compose.")


def _mentions(part: object, names: Sequence[str]) -> bool:
    """Return whether a part is a pipeline's function whose text has the name of a feature."""
    function = vars(part).get("func") if _is_pipeline_step(part) else None
    waiting = [getattr(function, "__code__", None)]
    while waiting:
        constant = waiting.pop()
        if isinstance(constant, str) and constant in names:
            return True
        if isinstance(constant, tuple | frozenset):
            waiting += constant
        waiting += getattr(constant, "co_consts", ())
    return False
