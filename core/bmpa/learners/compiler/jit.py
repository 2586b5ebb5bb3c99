"""Decorators that compile a function with numba when it is first called.

Each private part of numba that this package relies on is marked "Private", with what it gains.
"""

import functools
import os
import threading
from collections.abc import Callable
from importlib import import_module
from typing import Any, TypeVar, cast

from bmpa.learners.compiler.cache import CompileCache

Function = TypeVar("Function", bound=Callable[..., Any])

JIT_DISABLED = os.environ.get("NUMBA_DISABLE_JIT", "0") not in ("", "0")

_lock = threading.RLock()


def compiled(function: Function) -> Function:
    """Compile `function` when it is first called. It runs without the GIL and cannot allocate.

    A loop must not add up floats while it reads one array and writes another. LLVM makes two
    versions of such a loop, which round differently, and picks one by how close the arrays lie in
    memory. A copy of a learner would then not repeat its steps to the bit.
    """
    if JIT_DISABLED:
        return function
    return cast(Function, LazyFunction(function))


def inlined(function: Function) -> Function:
    """Compile `function` as a part of each function that calls it.

    This is for short functions that take a whole model, which would be slow to pass in a real
    call, or that return an array, which a `compiled` function cannot.
    """
    if JIT_DISABLED:
        return function
    return cast(Function, LazyFunction(function, inline=True))


def compiled_around(inner: Callable[..., Any]) -> Callable[[Function], Function]:
    """Return a decorator like `compiled`, for a closure that is made once for each `inner`."""

    def decorate(closure: Function) -> Function:
        if JIT_DISABLED:
            return closure
        # The cache and the machine code know a function by name, so each closure needs its own.
        closure.__qualname__ = f"{inner.__module__}.{inner.__name__}.{closure.__name__}"
        return cast(Function, LazyFunction(closure, cache=_is_in_learners(inner)))

    return decorate


def load_compiler() -> None:
    """Do the setting up that the first compiled call would otherwise have to wait for."""
    if not JIT_DISABLED:
        _pipeline().load_registries()


class LazyFunction:
    """A stand-in for numba's dispatcher, so that numba is imported only on use."""

    def __init__(self, function: Callable[..., Any], inline: bool = False, cache: bool = True):
        functools.update_wrapper(self, function)
        self._cache = cache
        # Private: numba reads these two attributes of a dispatcher when it inlines a call.
        self.py_func = function
        self.targetoptions = {"inline": "always" if inline else "never"}

    def __call__(self, *arguments: Any) -> Any:
        return self.dispatcher(*arguments)

    def __reduce__(self) -> str:
        """Pickle by name, because the cache's key for a closure is a pickle of its contents."""
        return self.py_func.__qualname__

    @functools.cached_property
    def dispatcher(self) -> Any:
        """The version that Python calls, which is cached on disk."""
        dispatcher = _jit(self.py_func, pipeline_class=_pipeline().OuterCompiler)
        if self._cache:
            # Private: this is where numba's `cache=True` would put its own cache.
            dispatcher._cache = CompileCache(self.py_func)
        return dispatcher

    @functools.cached_property
    def inner_dispatcher(self) -> Any:
        """The version that other compiled functions call, which is copied into them."""
        pipeline = _pipeline()
        # Private: leaving out the code that unpacks Python's arguments shortens compiling.
        inner = _jit(self.py_func, pipeline_class=pipeline.InnerCompiler, no_cpython_wrapper=True)
        if self._cache and _is_in_learners(self.py_func):
            inner._cache = pipeline.InnerCache(self.py_func)
        from numba import types

        # Private: numba would compile another version for each constant that is passed.
        find_template = inner.get_call_template

        def find_without_constants(kinds: Any, named: Any) -> Any:
            return find_template(tuple(map(types.unliteral, kinds)), named)

        inner.get_call_template = find_without_constants
        return inner


def _is_in_learners(function: Callable[..., Any]) -> bool:
    """Return whether a function is from this package. The cache would miss an edit to another."""
    return function.__module__.startswith("bmpa.learners.")


def _pipeline() -> Any:
    with _lock:
        _import_numba()
        return import_module("bmpa.learners.compiler.pipeline")


def _jit(function: Callable[..., Any], **options: Any) -> Any:
    with _lock:
        return _import_numba().njit(
            nogil=True,
            fastmath={"reassoc", "contract"},
            error_model="numpy",
            no_cfunc_wrapper=True,
            _nrt=False,  # Private: counting references to arrays would cost more than a step.
            **options,
        )(function)


@functools.cache
def _import_numba() -> Any:
    """Import numba, and tell it about LazyFunction and the vector primitives."""
    numba = import_module("numba")
    import_module("bmpa.learners.compiler.simd_llvm")
    register = import_module("numba.extending").typeof_impl.register(LazyFunction)
    register(lambda function, _: numba.typeof(function.inner_dispatcher))
    return numba
