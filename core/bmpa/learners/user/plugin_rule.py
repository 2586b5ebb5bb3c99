"""This module calls the `cost` function of a user's file, and checks what it returns."""

import inspect
import math
from collections.abc import Callable
from pathlib import Path

import numpy as np

from bmpa.errors import BmpaError
from bmpa.learners.user.user_code import PluginFile
from bmpa.types import Floats, Ints

SIGNATURE = "cost(examples, weights, ages, gram)"


class Rule(PluginFile):
    """A Rule is a user's file that defines `cost`."""

    noun = "rule"

    def __init__(self, file: Path, source: bytes) -> None:
        super().__init__(file, source)
        self._cost: Callable[..., object] | None = None
        self._first_line = 1  # of the function, for errors that have no line of their own

    def load(self) -> Callable[..., object]:
        """Run the file and check its `cost` function, unless that is done. Return the function."""
        if self._cost is not None:
            return self._cost
        cost: Callable[..., object] = self.module().cost
        if code := getattr(inspect.unwrap(cost), "__code__", None):
            self._first_line = code.co_firstlineno
        try:
            inspect.signature(cost).bind("examples", "weights", "ages", "gram")
        except (TypeError, ValueError):
            raise self.error(f"the function must be {SIGNATURE}") from None
        self._cost = cost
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
