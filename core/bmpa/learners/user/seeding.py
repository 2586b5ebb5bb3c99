"""Make a model's random draws follow from the experiment's seed."""

import random
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from types import FunctionType, ModuleType
from typing import Any, NamedTuple

import numpy as np

_SEEDS = 2**32


class RandomStates(NamedTuple):
    """The states of the global generators, which `random` and `np.random` draw from."""

    python: Any
    numpy: Any

    @staticmethod
    def from_seed(seed: int) -> "RandomStates":
        """Return the states that seeding both generators would give."""
        return RandomStates(random.Random(seed).getstate(), np.random.RandomState(seed).get_state())

    @staticmethod
    def now() -> "RandomStates":
        """Return the present states."""
        return RandomStates(random.getstate(), np.random.get_state())

    @contextmanager
    def in_use(self) -> Iterator[None]:
        """Let the global generators go on from these states, and put their own back afterwards."""
        before = RandomStates.now()
        self._restore()
        try:
            yield
        finally:
            before._restore()

    def _restore(self) -> None:
        random.setstate(self.python)
        np.random.set_state(self.numpy)


def seed_unseeded_parts(model: object, seed: int) -> None:
    """Seed each part of a model whose `seed` is None, as River marks those that were given none.

    The model itself gets `seed`, and its parts the numbers after it. A part may be out of reach of
    any keyword, as the search graph of River's kNN is.
    """
    for part in parts_of(model):
        attributes = vars(part)
        if "seed" in attributes and attributes["seed"] is None:
            attributes["seed"] = seed
            for value in attributes.values():
                if isinstance(value, random.Random | np.random.RandomState):
                    value.seed(seed)
                elif isinstance(value, np.random.Generator):
                    value.bit_generator.state = type(value.bit_generator)(seed).state
            seed = (seed + 1) % _SEEDS


def parts_of(model: object) -> Iterator[object]:
    """Yield the model, and each object with attributes that it holds, however deep."""
    seen = set()
    waiting = deque([model])
    while waiting:
        value = waiting.popleft()
        if id(value) in seen or isinstance(value, type | FunctionType | ModuleType):
            continue
        seen.add(id(value))
        if isinstance(value, dict):
            waiting += value.values()
        elif isinstance(value, list | tuple | deque):
            waiting += value
        if hasattr(value, "__dict__"):
            yield value
            waiting += vars(value).values()
