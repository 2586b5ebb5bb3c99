"""Let lanes that are in the compile cache start before those that must compile.

Numba has one lock for both loading and compiling. A lane that took it first to compile would leave
the others blank for many seconds, though they need it for only a moment.
"""

import threading
from collections.abc import Callable
from typing import TypeVar

from bmpa.learners.compiler.cache import NotCachedError, cache_only

T = TypeVar("T")


class CompileOrder:
    """The turns of the threads that build learners, which all share one."""

    def __init__(self) -> None:
        self._loading = 0  # how many threads are trying the cache
        self._changed = threading.Condition()

    def build(self, make: Callable[[], T]) -> T:
        """Return `make()`. If that has to compile, first wait for the threads that only load."""
        self._count(1)
        try:
            with cache_only():
                return make()
        except NotCachedError:
            pass
        finally:
            self._count(-1)
        with self._changed:
            self._changed.wait_for(lambda: self._loading == 0)
        return make()

    def _count(self, change: int) -> None:
        with self._changed:
            self._loading += change
            self._changed.notify_all()
