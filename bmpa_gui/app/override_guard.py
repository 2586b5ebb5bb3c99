"""A workaround for a PySide6 crash when a Python override of a Qt method raises an exception.

PySide6 reads the `args` of the pending exception. But on Python 3.11, an error that starts in C
code, such as a division by zero, has no exception object until something catches it, and the
process ends with a segmentation fault. So every override catches its error and raises it again.
"""

import functools
import inspect
from collections.abc import Callable
from typing import Any

from shiboken6 import Shiboken

_guarded: set[Callable[..., Any]] = set()


def guard_overrides() -> None:
    """Guard every Python subclass of a Qt class, also pyqtgraph's and those defined later."""
    base: Any = Shiboken.Object
    base.__init_subclass__ = classmethod(_guard_class)
    classes = [base]
    while classes:
        cls = classes.pop()
        _guard_class(cls)
        classes.extend(cls.__subclasses__())


def _is_from_qt(cls: type) -> bool:
    return cls.__module__.startswith("PySide6.")


def _guard_class(cls: type) -> None:
    qt_names = {name for base in cls.__mro__ if _is_from_qt(base) for name in vars(base)}
    for owner in cls.__mro__:  # An override may come from a mixin that is no Qt class.
        if _is_from_qt(owner):
            continue
        for name, method in list(vars(owner).items()):
            is_override = name in qt_names and not name.startswith("_")
            if is_override and inspect.isfunction(method) and method not in _guarded:
                setattr(owner, name, _with_guard(method))


def _with_guard(method: Callable[..., Any]) -> Callable[..., Any]:
    # PySide6 drops the arguments of a signal that a slot does not take, but the guard takes all.
    takes_all = method.__code__.co_flags & inspect.CO_VARARGS
    most_arguments = None if takes_all else method.__code__.co_argcount

    @functools.wraps(method)
    def guard(*args: Any, **keywords: Any) -> Any:
        try:
            return method(*args[:most_arguments], **keywords)
        except BaseException:  # Catching it makes the exception object that PySide6 reads.
            raise

    _guarded.add(guard)
    return guard
