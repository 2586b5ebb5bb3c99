"""Start, call and end the child process in which a user's rule or learner runs."""

import os
import pickle
import queue
import re
import signal
import subprocess
import sys
import tempfile
import threading
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Self, TypeVar

from bmpa.child_process import start_child
from bmpa.errors import BmpaError
from bmpa.learners.user import plugin_child
from bmpa.learners.user.plugin_child import (
    ChildCall,
    ChildReply,
    ChildState,
    read_messages,
    write_message,
)
from bmpa.learners.user.user_code import UserCode
from bmpa.types import Progress

RULE_SECONDS = 8.0  # the time limit for one call of a rule's `cost`, or of a learner's method
LOAD_SECONDS = 30.0  # and for running its file, which may import large libraries
_POLL_SECONDS = 0.05
_EXIT_SECONDS = 1.0  # for a child that has closed its pipe to finish exiting

T = TypeVar("T")


class RuleProcessEnded(BmpaError):
    """The end of a process whose user's code took too long, crashed or exited."""


class RuleTimedOut(RuleProcessEnded):
    """The end of a process in which one call of the user's code took too long."""


class RuleProcess:
    """A child process that loads users' code and calls functions with it.

    The child exits when its standard input closes, and so dies with its parent. Call it from one
    thread. Any thread may close it.
    """

    def __init__(self) -> None:
        self._loaded: list[UserCode] = []
        self._closed = False
        self._folder = tempfile.TemporaryDirectory(prefix="bmpa-", ignore_cleanup_errors=True)
        self._report = Path(self._folder.name, "traceback.txt")
        self._process = start_child(
            plugin_child.main,
            self._report,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL if sys.__stderr__ is None else None,
        )
        self._replies: queue.SimpleQueue[bytes | None] = queue.SimpleQueue()
        self._reader = threading.Thread(target=self._read, name="bmpa-rule-replies", daemon=True)
        self._reader.start()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    @property
    def is_running(self) -> bool:
        return self._process.poll() is None

    def load(
        self, code: list[UserCode], load: Callable[[], T], progress: Progress | None = None
    ) -> T:
        """Return `load()` from the child, which may take longer as it runs or imports `code`.

        From now on, a crash is put down to that code.
        """
        self._loaded = code
        return self._call(partial(_without_state, load), LOAD_SECONDS, progress)

    def call(self, function: Callable[[ChildState], T], progress: Progress | None = None) -> T:
        """Return `function(state)`, as worked out in the child. Both must pickle.

        An exception there is raised here as a BmpaError. `progress` is called regularly, even
        if the child is stuck. If it raises, the process must be closed.
        """
        return self._call(function, RULE_SECONDS, progress)

    def close(self) -> None:
        """End the child, whatever it is doing, and wait until it is gone."""
        if self._closed:
            return
        self._closed = True
        self._kill()
        self._process.wait()
        assert self._process.stdin
        with suppress(OSError):
            self._process.stdin.close()
        self._reader.join(_EXIT_SECONDS)
        self._folder.cleanup()

    def _call(
        self, function: Callable[[ChildState], T], time_limit: float, progress: Progress | None
    ) -> T:
        if self._closed:
            raise RuleProcessEnded("the lane's process has ended")
        assert self._process.stdin
        with suppress(OSError):  # the child is gone, which the loop below reports
            write_message(self._process.stdin, ChildCall(function, time_limit))
        fraction = 0.0
        while True:
            reply = self._next_reply(time_limit)
            if reply and reply.kind == "result":
                result: T = reply.value
                return result
            if reply and reply.kind == "error":
                raise BmpaError(reply.value)
            if reply:
                fraction = reply.value
            if progress:
                progress(fraction)

    def _next_reply(self, time_limit: float) -> ChildReply | None:
        """Return the next reply, or None if there is none for a moment."""
        try:
            message = self._replies.get(timeout=_POLL_SECONDS)
        except queue.Empty:
            if self.is_running:
                return None
            message = None
        if message is None:
            error = self._why_it_ended(time_limit)
            self.close()
            raise error
        reply: ChildReply = pickle.loads(message)
        return reply

    def _read(self) -> None:
        assert self._process.stdout
        with self._process.stdout as pipe:
            read_messages(pipe, self._replies.put)
        self._replies.put(None)

    def _kill(self) -> None:
        if sys.platform == "win32":
            self._process.kill()
        else:
            with suppress(OSError):  # the whole group, with any process that the rule started
                os.killpg(self._process.pid, signal.SIGKILL)

    def _why_it_ended(self, time_limit: float) -> RuleProcessEnded:
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(_EXIT_SECONDS)
        report = ""
        with suppress(OSError):
            report = self._report.read_text(encoding="ascii", errors="replace")
        headline = report.partition("\n")[0]
        place, noun = self._place_in(report)
        if headline.startswith("Timeout"):
            cause = f"the {noun} was stopped, as it did not answer within {time_limit:g} seconds"
            return RuleTimedOut(f"{place}: {cause}")
        if headline:  # such as "Fatal Python error: Segmentation fault"
            cause = f"the {noun} crashed its process ({headline.partition(': ')[2].lower()})"
        else:
            cause = f"the {noun}'s process ended with exit code {self._process.returncode}"
        return RuleProcessEnded(f"{place}: {cause}")

    def _place_in(self, report: str) -> tuple[str, str]:
        """Return the user's innermost line in a traceback or just a name, and what to call it."""
        # faulthandler escapes whatever is not ASCII.
        files = {
            str(code.file).encode("ascii", "backslashreplace").decode(): code
            for code in self._loaded
        }
        for path, line in re.findall(r'File "(.*)", line (\d+)', report):
            if path in files:
                return f"{files[path].name}, line {line}", files[path].noun
        return " or ".join(code.name for code in self._loaded), self._loaded[-1].noun


def _without_state(function: Callable[[], T], state: ChildState) -> T:
    return function()
