"""A model frozen as bytes, from which copies are made and its size is read."""

import io
import pickle
import random
import sys
from types import FunctionType, ModuleType
from typing import Any, Self

import numpy as np

from bmpa.learners.user.user_modules import is_users_module, module_of

_CODE = (type, FunctionType, ModuleType)
_GENERATORS = (random.Random, np.random.RandomState, np.random.Generator)
_KEPT_APART = (*_CODE, *_GENERATORS)
# A pickle takes 2 bytes for a whole number below 2^8, 3 below 2^16, and 5 below 2^31.
_BYTE_LIMIT = 2**8
_SHORT_LIMIT = 2**16
_LONG_LIMIT = 2**31


class FrozenModel:
    """A model's state as a pickle, which never changes.

    Classes, functions and random generators are kept beside `data` and not in it, since a built-in
    learner's memory does not count them either. So the code may be a lambda, or a notebook's.

    `size` is the length of `data` as if all counters were still small. Otherwise a full learner
    that notes when its examples arrived would grow with the stream, and go over its memory.
    """

    def __init__(
        self, data: bytes, size: int, generators: list[bytes], code: list[object] | bytes
    ) -> None:
        self.data = data
        self.size = size
        self.generators = generators
        self._code = code  # it comes from another process as bytes, which are read when needed

    @classmethod
    def of(cls, model: object) -> Self:
        """Return the present state of a model."""
        file = io.BytesIO()
        pickler = _StatePickler(file)
        pickler.dump(model)
        data = file.getvalue()
        return cls(
            data, len(data) - pickler.bytes_for_large_counts, pickler.generators, pickler.code
        )

    def thaw(self) -> Any:
        """Return a new copy of the model."""
        kept_apart = {"code": self.code(), "random": list(map(pickle.loads, self.generators))}
        return _StateUnpickler(io.BytesIO(self.data), kept_apart).load()

    def is_same_as(self, other: "FrozenModel") -> bool:
        """Return whether both are the same state of the same classes."""
        is_same_state = self.data == other.data and self.generators == other.generators
        return is_same_state and self.code() == other.code()

    def code(self) -> list[object]:
        """Return the classes, functions and modules to which the model refers."""
        if isinstance(self._code, bytes):
            code: list[object] = pickle.loads(self._code)
            self._code = code
        return self._code

    def __deepcopy__(self, memo: object) -> Self:
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        code = self._code if isinstance(self._code, bytes) else _pickled_code(self._code)
        return FrozenModel, (self.data, self.size, self.generators, code)


class _StatePickler(pickle.Pickler):
    """A pickler that lists the code and the generators, and writes only their places."""

    def __init__(self, file: io.BytesIO) -> None:
        super().__init__(file, pickle.HIGHEST_PROTOCOL)
        self.code: list[object] = []
        self.generators: list[bytes] = []
        self.bytes_for_large_counts = 0  # beyond what small whole numbers would have taken
        self._places: dict[int, tuple[str, int]] = {}

    def persistent_id(self, value: object) -> tuple[str, int] | None:
        if type(value) is int and _BYTE_LIMIT <= value < _LONG_LIMIT:
            self.bytes_for_large_counts += 1 if value < _SHORT_LIMIT else 3
        if not isinstance(value, _KEPT_APART):
            return None
        if id(value) not in self._places:
            if isinstance(value, _CODE):
                self._places[id(value)] = ("code", len(self.code))
                self.code.append(value)
            else:
                self._places[id(value)] = ("random", len(self.generators))
                self.generators.append(pickle.dumps(value))
        return self._places[id(value)]


class _StateUnpickler(pickle.Unpickler):
    """The reader of what a _StatePickler wrote."""

    def __init__(self, file: io.BytesIO, kept_apart: dict[str, list[object]]) -> None:
        super().__init__(file)
        self._kept_apart = kept_apart

    def persistent_load(self, place: tuple[str, int]) -> object:
        kind, index = place
        return self._kept_apart[kind][index]


def _pickled_code(code: list[object]) -> bytes:
    """Return the code for another process, which may be unable to import the user's own part."""
    import cloudpickle

    modules = {module for module in map(module_of, code) if module and is_users_module(module)}
    registered = cloudpickle.list_registry_pickle_by_value()
    added = [m for m in modules if m.__name__ in sys.modules and m.__name__ not in registered]
    for module in added:
        cloudpickle.register_pickle_by_value(module)
    try:
        return bytes(cloudpickle.dumps(code))
    finally:
        for module in added:
            cloudpickle.unregister_pickle_by_value(module)
