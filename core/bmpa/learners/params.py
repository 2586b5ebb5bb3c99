"""Parameters as data, from which controls, help and validation are made."""

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Literal

from bmpa.errors import BmpaError
from bmpa.learners.operations.kernels import KERNEL_NAMES
from bmpa.types import Value
from bmpa.units import number_from, share_from

_SWITCH_WORDS = {"on": True, "true": True, "yes": True, "1": True}
_SWITCH_WORDS |= {"off": False, "false": False, "no": False, "0": False}
_OTHER_SPELLINGS = {"rbf": "gaussian", "poly": "polynomial", "uniform": "random"}
_OTHER_SPELLINGS |= {"1/sqrt(t)": "sqrt", "1/√t": "sqrt"}
_LARGEST_PLAIN_EXPONENT = 14  # powers of two beyond it are shown as 2^n
_SIZE = re.compile(r"(\d+\.?\d*|\.\d+)\s*(?:([kmg]i?)b?|b|bytes?)?", re.IGNORECASE)
_BYTES_IN = {"": 1, "k": 10**3, "m": 10**6, "g": 10**9, "ki": 2**10, "mi": 2**20, "gi": 2**30}


@dataclass(frozen=True)
class Param:
    """One parameter of a learner or an experiment: its name, its meaning and its range."""

    name: str
    title: str
    help: str
    kind: Literal["int", "float", "switch", "choice", "text"]
    default: Value | None  # None: as `unset` says
    low: float = 0.0
    high: float = math.inf
    log: bool = False
    slider: tuple[float, float] | None = None  # the useful part of the range, if not all of it
    choices: tuple[str, ...] = ()
    unset: str = ""  # what having no value means, such as "off" or "1/R²"
    when: tuple[str, tuple[Value, ...]] | None = None  # matters only if that one is among these
    opposite: str = ""  # a name for a switch that is off, if it has one

    @property
    def has_slider(self) -> bool:
        """Whether it is a number whose range is known."""
        return self.kind in ("int", "float")

    def applies(self, params: Mapping[str, Value]) -> bool:
        """Return whether this parameter has any effect, given the values of the others."""
        if self.when is None or self.when[0] not in params:
            return True
        return params[self.when[0]] in self.when[1]

    def allowed(self) -> str:
        """Return the allowed values in words, such as "on or off"."""
        if self.kind == "switch":
            return "on or off"
        if self.kind == "choice":
            *others, last = self.choices
            return f"{', '.join(others)} or {last}" if others else last
        number = "a whole number" if self.kind == "int" else "a number"
        return f"{number} from {self.text(self.low)} to {self.text(self.high)}"

    def text(self, value: Value | None) -> str:
        """Return `value` as people read it."""
        if value is None:
            return self.unset
        if isinstance(value, str):  # a choice, or what a plugin's lane holds before it is checked
            return value
        if self.kind == "switch":
            return "on" if value else "off"
        if self.kind == "int":
            return str(int(value))
        mantissa, exponent = math.frexp(float(value))
        is_power_of_two = mantissa == 0.5
        if is_power_of_two and abs(exponent) > _LARGEST_PLAIN_EXPONENT:
            return f"2^{exponent - 1}"
        return f"{value:.4g}"

    def parse(self, given: object) -> Value:
        """Return `given`, a value or its text, as a valid value, or raise a BmpaError."""
        text = str(given).strip().lower()
        if self.kind == "switch":
            if text in _SWITCH_WORDS:
                return _SWITCH_WORDS[text]
        elif self.kind == "choice":
            choice = _OTHER_SPELLINGS.get(text, text)
            if choice in self.choices:
                return choice
        else:
            number = self._number_from(text)
            in_range = self.low <= number <= self.high
            if in_range and self.kind == "float":
                return number
            if in_range and number.is_integer():
                return int(number)
        raise BmpaError(f"{self.name} must be {self.allowed()}, not {str(given)[:40]!r}")

    def _number_from(self, text: str) -> float:
        return number_from(text)


@dataclass(frozen=True)
class SizeParam(Param):
    """A number of bytes, which may be written with a unit, as in 8kB."""

    def allowed(self) -> str:
        """Return the allowed values in words."""
        return f"a size from {self.text(self.low)} to {self.text(self.high)}, such as 8kB"

    def text(self, value: Value | None) -> str:
        """Return the size in a fitting unit, with all the digits that `parse` needs."""
        if value is None:
            return self.unset
        count = int(value)
        for unit, size in (("GB", 10**9), ("MB", 10**6), ("kB", 10**3)):
            if count >= size:
                return f"{count / size:.12g} {unit}"
        return "1 byte" if count == 1 else f"{count} bytes"

    def parse(self, given: object) -> int:
        """Return the whole bytes in a number, or in text such as "8kB" (8,000) or "8KiB"."""
        text = str(given).strip()
        size = _SIZE.fullmatch(text) if len(text) < 40 else None
        if size:
            count = int(Fraction(size[1]) * _BYTES_IN[(size[2] or "").lower()])
            if self.low <= count <= self.high:
                return count
        raise BmpaError(f"{self.name} must be {self.allowed()}, not {str(given)[:40]!r}")


@dataclass(frozen=True)
class ShareParam(Param):
    """A part of a whole, which may be written as 20%. False stands for none."""

    def allowed(self) -> str:
        """Return the allowed values in words."""
        return f"a fraction from 0 to {'below ' if self.high < 1 else ''}1, such as 0.2 or 20%"

    def parse(self, given: object) -> Value:
        """Return `given`, a value or its text, as a valid value, or raise a BmpaError."""
        return super().parse(0 if given is False else given)

    def _number_from(self, text: str) -> float:
        return share_from(text)


BUDGET = Param(
    "budget", "Budget B", "How many examples a learner may keep.",
    "int", 100, 1, 1_000_000, log=True, slider=(1, 1000),
)  # fmt: skip
MEMORY = SizeParam(
    "memory", "Memory", "How many bytes a learner may take. Each gets the largest B that fits.",
    "int", None, 1, 10**9, log=True, slider=(100, 1_000_000), unset="off",
)  # fmt: skip
GAMMA = Param(
    "gamma", "Kernel γ", "The larger γ, the shorter an example's reach.",
    "float", 1.0, 2.0**-40, 2.0**40, log=True, slider=(2.0**-10, 2.0**10),
    when=("kernel", KERNEL_NAMES[:3]),
)  # fmt: skip
KERNEL = Param(
    "kernel", "Kernel", "How likeness of two examples is measured.",
    "choice", "gaussian", choices=KERNEL_NAMES,
)  # fmt: skip
DEGREE = Param(
    "degree", "Degree", "The power in the polynomial kernel (1 + γ x·z)^degree.",
    "int", 2, 1, 10, when=("kernel", ("polynomial",)),
)  # fmt: skip
KERNEL_PARAMS = (GAMMA, KERNEL, DEGREE)
CAP = Param(
    "cap", "Cap C", "The largest weight τ that one example can get; it tames label noise.",
    "float", None, 1e-12, 1e12, log=True, slider=(0.01, 10.0), unset="off",
)  # fmt: skip
PROJECT = Param(
    "project", "Project", "Hand a removed example's weight to the others, instead of dropping it.",
    "switch", True, opposite="Drop",
)  # fmt: skip
LOSS = Param(
    "loss", "Loss", "The hinge learns only inside the margin; the logistic loss always does.",
    "choice", "hinge", choices=("hinge", "logistic"),
)  # fmt: skip
SCHEDULE = Param(
    "schedule", "Schedule", "Whether the step stays constant, or shrinks as 1/√t (sqrt).",
    "choice", "constant", choices=("constant", "sqrt"),
)  # fmt: skip
STEP = Param(
    "step", "Step η", "How far one example moves the model. R² is the mean of k(x, x).",
    "float", None, 1e-30, 1e12, log=True, slider=(1e-4, 1e4), unset="1/R²",
)  # fmt: skip
HALF_STEP = replace(STEP, unset="0.5/R²")


def share_of(budget: int, ratio: float) -> int:
    """Return ratio · budget, rounded half up and to at least 1."""
    return max(1, math.floor(round(ratio * budget, 9) + 0.5))
