"""The variables that all runs of a user's code would share, unless each had values of its own.

They are its modules' globals, its classes' attributes, and its functions' attributes, defaults and
closures. A value that does not pickle, such as an open file, stays shared.
"""

import dis
import inspect
import random
import sys
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from enum import EnumMeta
from importlib import import_module, util
from types import BuiltinMethodType, CellType, CodeType, FunctionType, MethodType, ModuleType
from typing import Any, NamedTuple, cast

import numpy as np

from bmpa.learners.user.frozen import FrozenModel
from bmpa.learners.user.modules_beside import ReadSourceLoader
from bmpa.learners.user.user_modules import is_users_file, is_users_module

Values = dict[tuple[str, str], object]  # by the label of a variable's scope, and its name

_DEFAULTS = ("__defaults__", "__kwdefaults__")
_IMMUTABLE = (int, float, str, type(None))
# `random` and `np.random` draw from these, which each run seeds in place.
_GLOBAL_GENERATORS = [draw.__self__ for draw in cast(Any, (random.random, np.random.rand))]


class _Scope(NamedTuple):
    """The variables of one class, function or closure's cell, or of one dict of globals."""

    label: str  # the same in each process
    holder: Any
    names: frozenset[str] | None = None  # of the globals that are in use, or None for all

    def read(self) -> dict[str, object]:
        holder = self.holder
        if isinstance(holder, CellType):
            with suppress(ValueError):  # It is empty.
                return {"cell_contents": holder.cell_contents}
            return {}
        present = holder if isinstance(holder, dict) else vars(holder)
        if self.names is not None:
            return {name: present[name] for name in self.names if name in present}
        if isinstance(holder, FunctionType):
            return {**present, **{name: getattr(holder, name) for name in _DEFAULTS}}
        return dict(present)

    def write(self, name: str, value: object) -> None:
        if isinstance(self.holder, dict):
            self.holder[name] = value
        else:
            setattr(self.holder, name, value)

    def delete(self, name: str) -> None:
        if isinstance(self.holder, dict):
            del self.holder[name]
        else:
            delattr(self.holder, name)


class SharedVariables:
    """The scopes that a user's code can reach, into which a run puts its own values."""

    def __init__(self) -> None:
        self._scopes: dict[str, _Scope] = {}  # by label
        self._labels: dict[int, str] = {}  # by the id of the holder
        self._seen: set[tuple[str, str]] = set()

    def find(self, code: Iterable[object]) -> Values:
        """Add the scopes that this code leads to, and return the new variables' present values.

        Each item is a class, a function, a module, or a module with the name of one global.
        """
        found: Values = {}
        waiting = deque(code)
        visited = {}  # which keeps each item alive, and so its id its own
        while waiting:
            item = waiting.popleft()
            if id(item) in visited:
                continue
            visited[id(item)] = item
            waiting += _code_within(item)
            for scope in map(self._add, _scopes_of(item)):
                for name, value in sorted(scope.read().items()):
                    if (scope.label, name) in self._seen:
                        continue
                    self._seen.add((scope.label, name))
                    if not _is_variable(name, value):
                        waiting.append(value)
                        continue
                    with suppress(Exception):
                        frozen = FrozenModel.of(value)
                        frozen.thaw()
                        waiting += frozen.code()
                        found[scope.label, name] = value
        return found

    @contextmanager
    def set_to(self, values: Values) -> Iterator[None]:
        """Give the variables these values within the block, and note in `values` what it sets."""
        before = {label: scope.read() for label, scope in self._scopes.items()}
        for (label, name), value in values.items():
            if label in self._scopes:
                self._scopes[label].write(name, value)
        try:
            yield
        finally:
            for label, scope in self._scopes.items():
                old = before[label]
                for name, value in scope.read().items():
                    if (label, name) in values or (name not in old and _is_variable(name, value)):
                        values[label, name] = value
                        if name not in old:
                            scope.delete(name)
                        else:
                            scope.write(name, old[name])

    def _add(self, scope: _Scope) -> _Scope:
        """Note a scope under a label of its own, or join it with the one of the same holder."""
        label = self._labels.get(id(scope.holder))
        if label is None:
            label = scope.label
            while label in self._scopes:
                label += "'"
            self._labels[id(scope.holder)] = label
        elif scope.names is not None:
            known = self._scopes[label].names
            scope = scope._replace(names=None if known is None else known | scope.names)
        self._scopes[label] = scope._replace(label=label)
        return self._scopes[label]


def _scopes_of(item: object) -> list[_Scope]:
    """Return the scopes that a piece of the user's own code holds or uses."""
    match item:
        case (ModuleType() as module, str() as name) if type(item) is tuple:
            return [_Scope(module.__name__, vars(module), frozenset([name]))]
        case ModuleType() if _is_own_module(item):
            return [_Scope(item.__name__, vars(item))]
        case type() if _is_own(item.__module__) and not isinstance(item, EnumMeta):
            return [_Scope(f"{item.__module__}.{item.__qualname__}", item)]
        case FunctionType() if _is_own(item.__globals__.get("__name__")):
            module_name = str(item.__globals__.get("__name__"))
            label = f"{module_name}.{item.__qualname__}"
            names = _arguments(item.__code__, "LOAD_GLOBAL", "STORE_GLOBAL")
            cells = zip(item.__code__.co_freevars, item.__closure__ or (), strict=True)
            return [
                _Scope(module_name, item.__globals__, frozenset(names)),
                _Scope(label, item),
                *(_Scope(f"{label}.{name}", cell) for name, cell in cells),
            ]
    return []


def _code_within(item: object) -> list[object]:
    """Return the code that an item inherits, wraps, or imports only once it is called."""
    if isinstance(item, type):
        return list(item.__bases__)
    if isinstance(item, property):
        return [item.fget, item.fset]
    if isinstance(item, staticmethod | classmethod):
        return [item.__func__]
    found = [_wrapped_by(item)]
    if isinstance(item, FunctionType) and _is_own(item.__globals__.get("__name__")):
        for name in _arguments(item.__code__, "IMPORT_NAME"):
            with suppress(Exception):  # The function itself will meet the error, if it is called.
                if _is_own_import(name.partition(".")[0]):
                    found.append(import_module(name))
    return found


def _wrapped_by(item: object) -> object:
    """Return the function within a decorator, such as `functools.cache` or numba's, or None."""
    return inspect.getattr_static(item, "__wrapped__", None)


def _arguments(code: CodeType, *operations: str) -> list[str]:
    """Return the names that a function, or any within it, gives to these bytecode operations."""
    names = [each.argval for each in dis.get_instructions(code) if each.opname in operations]
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            names += _arguments(constant, *operations)
    return names


def _is_variable(name: str, value: Any) -> bool:
    """Return whether a value is data, and not code, Python's own, or a global generator."""
    if name in _DEFAULTS:
        defaults = value.values() if isinstance(value, dict) else value or ()
        return not all(isinstance(default, _IMMUTABLE) for default in defaults)
    if name.startswith("__") or isinstance(value, type | ModuleType) or _wrapped_by(value):
        return False
    if isinstance(value, MethodType | BuiltinMethodType):  # as after `from random import choice`
        value = value.__self__
    is_method_or_property = hasattr(type(value), "__get__")
    return not is_method_or_property and all(value is not each for each in _GLOBAL_GENERATORS)


def _is_own(module_name: str | None) -> bool:
    """Return whether code is the user's. What came in a pickle may have no module here."""
    module = sys.modules.get(module_name or "")
    return module is None or _is_own_module(module)


def _is_own_module(module: ModuleType) -> bool:
    name = module.__name__
    is_from_a_pickle = name not in sys.modules
    is_a_plugins = isinstance(vars(module).get("__loader__"), ReadSourceLoader)
    return name == "__main__" or is_from_a_pickle or is_a_plugins or is_users_module(module)


def _is_own_import(name: str) -> bool:
    spec = util.find_spec(name)
    if spec is None:
        return False
    return isinstance(spec.loader, ReadSourceLoader) or is_users_file(name, spec.origin)
