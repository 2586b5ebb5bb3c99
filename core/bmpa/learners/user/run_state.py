"""All that a user's code keeps during one run, which no other run sees."""

import copy
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, Self

from bmpa.errors import BmpaError
from bmpa.learners.user.frozen import FrozenModel
from bmpa.learners.user.seeding import RandomStates
from bmpa.learners.user.shared_variables import SharedVariables, Values
from bmpa.learners.user.user_code import UserCode

_RANDOM_STATES_BYTES = 25_000


class RunState:
    """A run's model, its values of the code's shared variables, and its global generators.

    A rule has no model. A copy holds all this frozen until it changes, which keeps checkpoints
    small.
    """

    def __init__(
        self, code: UserCode, seed: int, make_model: Callable[[], object] | None = None
    ) -> None:
        self._code = code
        self._random_states = RandomStates.from_seed(seed)
        self._variables: SharedVariables | None = SharedVariables()  # None after unpickling
        self._first_values: dict[tuple[str, str], bytes] = {}
        self._live: tuple[Any, Values] | None = None, {}  # None in a copy that has not changed
        self._frozen: FrozenModel | None = None  # None if it has changed since
        self._size: int | None = None
        self._take_variables_of(code.entry_points())
        if make_model:
            with self.changing():
                assert self._live
                self._live = make_model(), self._live[1]
            self._take_variables_of(self._freeze().code())  # such as a class within a function

    def copy(self) -> Self:
        """Return an independent copy."""
        clone = copy.copy(self)  # which takes its attributes from `__getstate__`
        clone._variables = self._variables
        return clone

    def __deepcopy__(self, memo: object) -> Self:
        return self.copy()

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "_frozen": self._freeze(), "_live": None, "_variables": None}

    @contextmanager
    def changing(self) -> Iterator[Any]:
        """Yield the model, for a block of calls into the user's code whose effects are kept."""
        self._live = self._live or self._thaw()
        with self.reading() as model:
            self._frozen = self._size = None
            yield model
            self._random_states = RandomStates.now()

    @contextmanager
    def reading(self) -> Iterator[Any]:
        """Yield the model, for calls that change nothing. Make any others on a copy."""
        model, values = self._live or self._thaw()
        with self._code.in_use(), self._found().set_to(values), self._random_states.in_use():
            yield model

    def size(self) -> int:
        """Return the bytes of the model, with those of each variable that the run has changed."""
        if self._size is None:
            model, values = self._live or self._thaw()
            kept = [] if model is None else [model]
            for key, value in values.items():
                if freeze(value, self._code).data != self._first_values.get(key):
                    kept.append(value)
            self._size = freeze(kept[0] if len(kept) == 1 else kept, self._code).size if kept else 0
        return self._size

    def copy_bytes(self) -> int:
        """Return about how much memory a copy takes."""
        frozen = self._freeze()
        return len(frozen.data) + sum(map(len, frozen.generators)) + _RANDOM_STATES_BYTES

    def _take_variables_of(self, code: list[object]) -> None:
        """Give this run copies of the shared variables that the code leads to."""
        with self._code.in_use(), self._code.running():
            found = self._found().find(code)
            for key, value in found.items():
                # A copy's pickle may differ from the original's, and only copies are compared.
                self._first_values[key] = FrozenModel.of(FrozenModel.of(value).thaw()).data
        if found:
            model, values = self._live or self._thaw()
            self._frozen = freeze((model, values | found), self._code)
            self._live = None

    def _found(self) -> SharedVariables:
        if self._variables is None:
            self._variables = SharedVariables()
            with self._code.running():
                self._variables.find([*self._freeze().code(), *self._code.entry_points()])
        return self._variables

    def _freeze(self) -> FrozenModel:
        if self._frozen is None:
            self._frozen = freeze(self._live, self._code)
        return self._frozen

    def _thaw(self) -> tuple[Any, Values]:
        frozen = self._freeze()
        self._code.load()  # which refuses in a process that must not run the user's file
        with self._code.in_use(), self._code.running():
            live: tuple[Any, Values] = frozen.thaw()
        return live


def freeze(model: object, code: UserCode) -> FrozenModel:
    """Return the model's present state, or raise a BmpaError if it cannot be copied."""
    try:
        with code.running():
            return FrozenModel.of(model)
    except BmpaError as error:
        raise BmpaError(f"{error} (a {code.noun} must pickle, so that it can be copied)") from None
