"""Fill the compile cache from child processes, so that the window need not wait.

A first launch starts two children at once, which share the work on the opening race's learners.
Later a third compiles all the other learners, at the lowest priority. Each child leaves a stamp
in the cache's folder when it is done, and is then not started again. The stamps only save time:
a lane still compiles whatever it does not find in the cache.
"""

import functools
import gc
import hashlib
import os
import platform
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from importlib import metadata
from pathlib import Path

import numpy as np

from bmpa.child_process import start_child, take_over_standard_input
from bmpa.learners.base import Learner, Setup
from bmpa.learners.compiler.cache import cache_folder
from bmpa.learners.compiler.jit import JIT_DISABLED, load_compiler
from bmpa.learners.kernel_learner import KernelLearner
from bmpa.learners.operations.lookahead import WIDE
from bmpa.learners.registry import DEFAULT_LEARNER, LEARNERS, OPENING_LEARNERS
from bmpa.learners.user.plugin_rule import warm_up_rules

_NARROW = 2  # features
_CLASSES = 2
_LONGEST_WAIT_SECONDS = 30.0  # from a child's start; after that, lanes compile for themselves
_LOWEST_PRIORITY = 19
_WINDOWS_IDLE_PRIORITY = 0x40
_STAMP_KEY_LENGTH = 16

# A child exits when its standard input closes, so these must be kept until the app ends.
_opening_children: list[tuple[subprocess.Popen[bytes], float]] = []  # each with its deadline
_background_children: list[subprocess.Popen[bytes]] = []


def compile_opening_learners() -> None:
    """Start to compile the learners of the opening race, unless that has been done before."""
    deadline = time.monotonic() + _LONGEST_WAIT_SECONDS
    for child in _start_unless_done(_compile_steps, _compile_removals):
        _opening_children.append((child, deadline))


def compile_other_learners() -> None:
    """Start to compile every learner at the lowest priority, unless that has been done before.

    This first waits for the opening race's learners, so the GUI thread must not call it.
    """
    wait_for_opening_learners()
    _background_children.extend(_start_unless_done(_compile_everything))


def wait_for_opening_learners() -> None:
    """Wait for `compile_opening_learners`, if it is at work, so as not to repeat that work."""
    for child, deadline in _opening_children:
        if child.poll() is None and time.monotonic() < deadline:
            load_compiler()  # It is needed to read the cache, and there is time for it now.
            with suppress(subprocess.TimeoutExpired):
                child.wait(deadline - time.monotonic())


def _start_unless_done(*jobs: Callable[[str], None]) -> list[subprocess.Popen[bytes]]:
    """Start a child for each job that has left no stamp, and give it the path of that stamp."""
    children = []
    with suppress(OSError):  # Without a cache or a child, the lanes compile for themselves.
        cache_folder().mkdir(parents=True, exist_ok=True)
        for job in jobs:
            stamp = cache_folder() / f"{job.__name__.lstrip('_')}-{_stamp_key()}.done"
            if not JIT_DISABLED and not stamp.exists() and os.access(stamp.parent, os.W_OK):
                children.append(start_child(job, stamp, stdin=subprocess.PIPE))
    return children


@functools.cache
def _stamp_key() -> str:
    """Return a hash of what else decides the machine code. A lab's computers may share a cache."""
    description = [platform.node(), sys.version]
    with suppress(metadata.PackageNotFoundError):  # In a bundle, it cannot change.
        description.append(metadata.version("numba"))
    return hashlib.sha256(repr(description).encode()).hexdigest()[:_STAMP_KEY_LENGTH]


def _compile_steps(stamp: str) -> None:
    gc.disable()  # The process is too short-lived for collections to be worth their time.
    with _as_child(stamp):
        for name in OPENING_LEARNERS:
            _blank_learner(name, _NARROW).learn(np.ones((1, _NARROW)), np.zeros(1, np.int32))


def _compile_removals(stamp: str) -> None:
    """Compile removing and scoring. A step ends in a removal, and by then finds it in the cache."""
    gc.disable()
    with _as_child(stamp):
        for name in OPENING_LEARNERS:
            learner = _blank_learner(name, _NARROW)
            if isinstance(learner, KernelLearner):
                learner.warm_up_removal()
            learner.scores(np.ones((1, _NARROW)))


def _compile_everything(stamp: str) -> None:
    _take_lowest_priority()
    with _as_child(stamp):
        _warm_up_every_learner()


def _warm_up_every_learner() -> None:
    for features in (_NARROW, WIDE):
        for name, spec in LEARNERS.items():
            _blank_learner(name, features).warm_up()
            if spec.primal:  # It has another step for the linear kernel.
                _blank_learner(name, features, kernel="linear").warm_up()
    warm_up_rules(Setup(LEARNERS[DEFAULT_LEARNER].resolve({}), _NARROW, _CLASSES))


def _blank_learner(name: str, features: int, **params: str) -> Learner:
    return LEARNERS[name].create(params, np.ones((1, features)), _CLASSES)


@contextmanager
def _as_child(stamp: str) -> Iterator[None]:
    """Exit as soon as the parent has gone. Otherwise leave the stamp at the end, and exit then."""
    from_parent = take_over_standard_input()

    def exit_with_the_parent() -> None:
        from_parent.read(1)
        os._exit(0)

    threading.Thread(target=exit_with_the_parent, name="bmpa-parent", daemon=True).start()
    yield
    Path(stamp).touch()
    os._exit(0)  # A lane may be waiting, and shutting the compiler down is slow.


def _take_lowest_priority() -> None:
    if sys.platform == "win32":
        import ctypes

        system = ctypes.windll.kernel32
        this_process = ctypes.c_void_p(system.GetCurrentProcess())
        system.SetPriorityClass(this_process, _WINDOWS_IDLE_PRIORITY)
    else:
        os.nice(_LOWEST_PRIORITY)
        # Linux may share the time among sessions first, and a child has a session of its own.
        with suppress(OSError):
            Path("/proc/self/autogroup").write_text(str(_LOWEST_PRIORITY), encoding="ascii")
