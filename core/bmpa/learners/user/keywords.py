"""The keywords of a model's class, as the parameters of a lane."""

import ast
import inspect
import math
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass
from numbers import Integral, Real

from bmpa.errors import BmpaError
from bmpa.learners.params import Param
from bmpa.types import Value
from bmpa.units import number_from

_REQUIRED = "required"
_LONGEST_TEXT = 1000
_WORDS = {"true": True, "on": True, "false": False, "off": False}


@dataclass(frozen=True)
class Keyword(Param):
    """A parameter of a model's class, of which only the default is known.

    While it is unset, the class uses that default. The class also checks the value's range.
    """

    @property
    def has_slider(self) -> bool:
        return False

    @property
    def is_required(self) -> bool:
        return self.unset == _REQUIRED

    def allowed(self) -> str:
        """Return the allowed values in words."""
        return "a number, a word or a list" if self.kind == "text" else "a number"

    def text(self, value: Value | None) -> str:
        """Return `value` as people read it."""
        if value is None:
            return self.unset
        return f"{value:.12g}" if isinstance(value, float) else str(value)

    def parse(self, given: object) -> Value:
        """Return a number or a truth value as such, and anything else as its text."""
        if not isinstance(given, str | Real | list | tuple | dict):
            kind = type(given).__name__
            raise BmpaError(
                f"{self.name} cannot be a {kind}; give the Lane the whole model instead"
            )
        text = str(given).strip()
        number = number_from(text)
        if math.isfinite(number):
            is_whole = number.is_integer() and (self.kind == "int" or text.lstrip("+-").isdigit())
            return int(number) if is_whole and self.kind != "float" else number
        if text == "None" or (self.kind == "text" and 0 < len(text) <= _LONGEST_TEXT):
            return _WORDS.get(text.lower(), text)
        raise BmpaError(f"{self.name} must be {self.allowed()}, not {text[:40]!r}")


def params_of(factory: Callable[..., object], shared: Iterable[Param] = ()) -> tuple[Param, ...]:
    """Return a parameter for each keyword of a class. One that is named in `shared` is that one."""
    known = {param.name: param for param in shared}
    params = []
    for keyword in inspect.signature(factory).parameters.values():
        if keyword.kind in (keyword.POSITIONAL_OR_KEYWORD, keyword.KEYWORD_ONLY):
            params.append(known.get(keyword.name) or _param_for(keyword.name, keyword.default))
    return tuple(params)


def python_value(value: Value) -> object:
    """Return what a parameter's value stands for: text such as "None" or "[1, 2]" is read."""
    if isinstance(value, str):
        with suppress(ValueError, SyntaxError, TypeError, MemoryError, RecursionError):
            return ast.literal_eval(value)
    return value


def _param_for(name: str, default: object) -> Param:
    if name == "seed":
        return Keyword(name, name, "", "int", None, unset="the lane's")
    if default is inspect.Parameter.empty:
        return Keyword(name, name, "", "text", None, unset=_REQUIRED)
    if isinstance(default, bool):
        return Param(name, name, "", "switch", default)
    if isinstance(default, Integral):
        return Keyword(name, name, "", "int", None, unset=str(default))
    if isinstance(default, Real):
        return Keyword(name, name, "", "float", None, unset=f"{float(default):.12g}")
    is_plain = default is None or isinstance(default, str | tuple | list)
    return Keyword(name, name, "", "text", None, unset=str(default) if is_plain else "its own")
