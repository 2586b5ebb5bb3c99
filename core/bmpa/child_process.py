"""Run a function or a module of this program in a new process."""

import os
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path
from typing import IO


def start_child(
    function: Callable[..., int | None],
    *arguments: str | Path,
    stdin: int | None = subprocess.DEVNULL,
    stdout: int | None = subprocess.DEVNULL,
    stderr: int | None = subprocess.DEVNULL,
) -> subprocess.Popen[bytes]:
    """Start a process that calls `function(*arguments)`, and exits with the status it returns.

    The function must be at the top level of its module, and gets each argument as a string. The
    child is a fresh interpreter: it is not a fork, and does not import the program's `__main__`.
    It leads a process group of its own, so Ctrl+C and Ctrl+Z in a terminal do not reach it, and
    the caller must end it.
    """
    name = function.__name__
    code = f"import sys; from {function.__module__} import {name}; sys.exit({name}(*sys.argv[1:]))"
    return _start_python(["-c", code, *arguments], stdin, stdout, stderr)


def start_module(module: str, *arguments: str) -> subprocess.Popen[bytes]:
    """Start `python -m module` as `start_child` would, with pipes for its input and its output."""
    pipe = subprocess.PIPE
    return _start_python(["-m", module, *arguments], pipe, pipe, subprocess.DEVNULL)


def take_over_standard_input() -> IO[bytes]:
    """In a child, return the pipe from the parent, and leave the standard input empty.

    A thread may then wait on that pipe. On Windows, a wait on the standard input itself would hold
    up any library that looks at it while it loads, as SciPy's OpenBLAS does.
    """
    pipe = os.fdopen(os.dup(0), "rb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    return pipe


def _start_python(
    arguments: list[str | Path], stdin: int | None, stdout: int | None, stderr: int | None
) -> subprocess.Popen[bytes]:
    return subprocess.Popen(
        # -P keeps a file such as random.py in the working directory from being imported.
        # In a bundle sys.executable is the app, and packaging/launcher.py reads these flags.
        [sys.executable, "-P", *arguments],
        stdin=stdin,
        stdout=stdout,
        stderr=stderr,
        env={**os.environ, "PYTHONPATH": os.pathsep.join(filter(None, sys.path))},
        start_new_session=True,
        creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
    )
