"""What a study asks for: data sets × learners × ranges of parameters × shuffles."""

import itertools
import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from numbers import Integral
from typing import Any

import numpy as np

from bmpa.errors import BmpaError
from bmpa.learners.params import Param
from bmpa.learners.registry import spec_of
from bmpa.run.experiment import LARGEST_SEED, SHARED_PARAMS, Experiment, Lane
from bmpa.types import Value

MOST_RUNS = 200_000
SHARED = tuple(param.name for param in SHARED_PARAMS)
_DEFAULT_COUNT, _MOST_VALUES = 5, 1000


@dataclass(frozen=True)
class Study:
    """Each lane of each base, at every combination of the ranges, on `repeats` seeds in a row.

    A range is a list, or text such as "25,50,100" or "2^-4..2^4:5". It applies to the learners
    that have its parameter. A base without an order is shuffled, unless it is generated.
    """

    bases: Sequence[Experiment]
    ranges: Mapping[str, str | Sequence[Value | None]] = field(default_factory=dict)
    repeats: int = 10

    def __post_init__(self) -> None:
        bases = (self.bases,) if isinstance(self.bases, Experiment) else tuple(self.bases)
        bases = tuple(base if isinstance(base, Experiment) else Experiment(base) for base in bases)
        object.__setattr__(self, "bases", bases)
        if not self.bases:
            raise BmpaError("a study needs at least one data set")
        if not isinstance(self.repeats, Integral) or self.repeats < 1:
            raise BmpaError(f"repeats must be a whole number from 1, not {self.repeats!r}")
        if max(base.seed for base in self.bases) + self.repeats - 1 > LARGEST_SEED:
            raise BmpaError(f"the last seed would be above {LARGEST_SEED:,}")
        specs = [spec_of(lane.learner) for base in self.bases for lane in base.lanes]
        for name in self.ranges:
            if name not in SHARED and not any(spec.has(name) for spec in specs):
                specs[0].param(name)  # raises, and names the ones it has
        if (size := self.size()) > MOST_RUNS:
            raise BmpaError(f"a study is limited to {MOST_RUNS:,} runs, and this has {size:,}")

    def size(self) -> int:
        """The number of runs, counting even those that turn out to be the same."""
        lanes = (lane for base in self.bases for lane in base.lanes)
        return self.repeats * sum(math.prod(map(len, self._axes(e).values())) for e in lanes)

    def experiments(self) -> Iterator[Experiment]:
        """One for each run, a whole shuffle at a time, so that the picture forms early."""
        settings = [
            setting
            for base in self.bases
            for lane in base.lanes
            for setting in self._settings(base, lane)
        ]
        return (replace(e, seed=e.seed + n) for n in range(self.repeats) for e in settings)

    def _axes(self, lane: Lane) -> dict[str, list[Value | None]]:
        spec = spec_of(lane.learner)
        names = filter(spec.has, self.ranges)
        return {name: parse_range(spec.param(name), self.ranges[name]) for name in names}

    def _settings(self, base: Experiment, lane: Lane) -> Iterator[Experiment]:
        order = base.order or (None if base.is_generated else "shuffle")
        axes = self._axes(lane)
        for values in itertools.product(*axes.values()):
            varied = lane
            for name, value in zip(axes, values, strict=True):
                varied = varied.with_param(name, value)
            # What the lanes can share goes to the experiment, where the window's sliders find it.
            shared: dict[str, Any] = {k: v for k, v in varied.params.items() if k in SHARED}
            own = {k: v for k, v in varied.params.items() if k not in SHARED}
            yield replace(base, lanes=(Lane(lane.learner, own),), order=order, **shared)


def parse_range(param: Param, given: str | Iterable[Value | None]) -> list[Value | None]:
    """Values apart by commas. LOW..HIGH:COUNT stands for several, spaced as the slider is."""
    values: list[Value | None] = []
    items = [given] if isinstance(given, str) or not isinstance(given, Iterable) else given
    text = ",".join("default" if item is None else str(item) for item in items)
    for item in filter(None, map(str.strip, text.split(","))):
        if param.default is None and item.lower() in (param.unset.lower(), "default"):
            values.append(None)
        elif ".." in item and param.kind in ("int", "float"):
            values += _spread(param, item)
        else:
            values.append(param.parse(item))
    if not values:
        raise BmpaError(f"{param.name} needs at least one value")
    return list(dict.fromkeys(values))


def range_text(values: Iterable[Value]) -> str:
    """The inverse of parse_range."""
    return ", ".join(f"{v:.12g}" if isinstance(v, float) else str(v) for v in values)


def _spread(param: Param, item: str) -> Sequence[Value]:
    ends, _, count = (part.strip() for part in item.partition(":"))
    low, high = (float(param.parse(end)) for end in ends.split("..", 1))
    if count and not (count.isdecimal() and len(count) < 9 and 2 <= int(count) <= _MOST_VALUES):
        raise BmpaError(f"{param.name}: the count in {item!r} must be from 2 to {_MOST_VALUES}")
    spaced = np.geomspace if param.log and min(low, high) > 0 else np.linspace
    numbers = spaced(low, high, int(count or _DEFAULT_COUNT)).tolist()
    return [round(n) if param.kind == "int" else float(f"{n:.12g}") for n in numbers]
