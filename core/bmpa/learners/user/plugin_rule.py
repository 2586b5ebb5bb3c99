"""A user's removal rule: calling its `cost` function, and checking what that returns."""

import inspect
import math
from collections.abc import Callable, Mapping
from pathlib import Path
from types import ModuleType

import numpy as np

from bmpa.errors import BmpaError
from bmpa.learners.algorithms.user_rule import PluginLearner
from bmpa.learners.base import Eviction, Setup
from bmpa.learners.record import Record
from bmpa.learners.user.run_state import RunState
from bmpa.learners.user.user_code import PluginFile
from bmpa.types import Floats, Ints

SIGNATURE = "cost(examples, weights, ages, gram)"


class Rule(PluginFile):
    """A user's file that defines `cost`."""

    noun = "rule"
    defines = "cost"

    def __init__(self, file: Path, source: bytes, beside: Mapping[str, bytes]) -> None:
        super().__init__(file, source, beside)
        self._checked: ModuleType | None = None
        self._first_line = 1  # of the function, for errors that have no line of their own

    def load(self) -> Callable[..., object]:
        """Run the file and check its `cost` function, unless that is done. Return the function."""
        module = self._checked or self.module()
        cost: Callable[..., object] = module.cost  # If it is an object, each run has its own.
        if self._checked is None:
            if code := getattr(inspect.unwrap(cost), "__code__", None):
                self._first_line = code.co_firstlineno
            try:
                inspect.signature(cost).bind("examples", "weights", "ages", "gram")
            except (TypeError, ValueError):
                raise self.error(f"the function must be {SIGNATURE}") from None
            self._checked = module
        return cost

    def __call__(self, examples: Floats, weights: Floats, ages: Ints, gram: Floats) -> Floats:
        """Return the user's cost for each stored example."""
        cost = self.load()
        for array in (examples, weights, ages, gram):
            array.flags.writeable = False
        with self.running():
            returned = cost(examples, weights, ages, gram)
            costs = np.asarray(returned)
        wanted = f"cost must return {len(ages)} numbers, one for each example"
        if costs.ndim == 0:
            raise self.error(f"{wanted}, not a single {type(returned).__name__}")
        if costs.dtype.kind not in "biuf":
            raise self.error(f"{wanted}, not values of type {costs.dtype.name}")
        if costs.shape != ages.shape:
            raise self.error(f"{wanted}, not an array of shape {costs.shape}")
        return costs

    def cheapest(self, costs: Floats) -> int:
        """Return the row with the least cost. Of equal costs, that is the oldest example's."""
        row = int(costs.argmin())  # argmin returns a NaN's row, if there is one
        if math.isnan(costs[row]):
            raise self.error(f"cost returned NaN for the example in row {row}")
        return row

    def error(self, text: str, line: int | None = None) -> BmpaError:
        """Return an error that names the line, or else the first line of the function."""
        return super().error(text, line or self._first_line)


class RuleLearner(PluginLearner):
    """BMPA with a plugin's rule, and with whatever that rule keeps from one call to the next."""

    def __init__(self, rule: Rule, setup: Setup) -> None:
        super().__init__(rule, setup)
        rule.load()  # now, so that running the file is not timed as learning
        self._state = RunState(rule, setup.seed)

    def set_budget(self, budget: int) -> list[Eviction]:
        """Keep to `budget` from now on, and let the rule remove examples until they fit."""
        with self._state.changing():
            return super().set_budget(budget)

    def memory_bytes(self) -> int:
        """Return BMPA's memory, plus what the rule keeps. Its arguments are scratch space."""
        return super().memory_bytes() + self._state.size()

    def copy_bytes(self) -> int:
        """Return about how much memory a copy takes."""
        return super().copy_bytes() + self._state.copy_bytes()

    def _learn(self, x: Floats, y: Ints, record: Record) -> None:
        with self._state.changing():
            super()._learn(x, y, record)


def warm_up_rules(setup: Setup) -> None:
    """Compile the step that all users' rules share. That never asks the rule."""
    PluginLearner(Rule(Path(), b"", {}), setup).warm_up()
