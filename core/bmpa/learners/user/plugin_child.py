"""The program of a child process that runs a user's rule or learner.

The parent (`plugin_process.py`) sends it functions to call through its standard input, and
reads the replies from its standard output. Each message is a pickle inside a pickle, so that
reading it from the pipe imports nothing and cannot fail halfway.
"""

import faulthandler
import os
import pickle
import queue
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from typing import IO, Any, NamedTuple

from bmpa.child_process import take_over_standard_input
from bmpa.errors import BmpaError, error_message
from bmpa.learners.user.user_code import UserCode

_WATCHDOG_TICK = 0.1  # seconds
_PROGRESS_INTERVAL = 0.05  # seconds between two reports of progress


class ChildCall(NamedTuple):
    """A request to the child for `function(state)`."""

    function: Callable[["ChildState"], object]
    time_limit: float  # in seconds, for any one call into the user's code


class ChildReply(NamedTuple):
    """A call's "progress", its "result", or the message of its "error"."""

    kind: str
    value: Any


def write_message(pipe: IO[bytes], message: ChildCall | ChildReply) -> None:
    """Send one message to the other process."""
    pickle.dump(pickle.dumps(message, pickle.HIGHEST_PROTOCOL), pipe)
    pipe.flush()


def read_messages(pipe: IO[bytes], receive: Callable[[bytes], None]) -> None:
    """Pass each message to `receive`, still pickled, until the other process has gone."""
    with suppress(EOFError, OSError, pickle.UnpicklingError):
        while True:
            receive(pickle.load(pipe))


class ChildState:
    """What the child keeps from one call to the next."""

    def __init__(self, replies: IO[bytes]) -> None:
        self.kept: Any = None  # for the caller's own use
        self._replies = replies
        self._last_progress = 0.0

    def progress(self, fraction: float) -> None:
        """Tell the parent how far the present call has come."""
        if time.monotonic() - self._last_progress > _PROGRESS_INTERVAL:
            self._last_progress = time.monotonic()
            write_message(self._replies, ChildReply("progress", fraction))


class _RuleWatchdog:
    """A timer that ends the process when one call into the user's code takes too long.

    The timer is faulthandler's. It runs outside the interpreter, so it also ends code that
    holds the GIL, and it first writes down which line was running. A thread keeps restarting
    the timer, except while the user's code stays in the same call.
    """

    def __init__(self, report: IO[str]) -> None:
        self._report = report
        self._time_limit: float | None = None
        self._lock = threading.Lock()
        threading.Thread(target=self._watch, name="bmpa-watchdog", daemon=True).start()

    def set_time_limit(self, seconds: float | None) -> None:
        """Start the timer, or with None stop it."""
        with self._lock:
            self._time_limit = seconds
            self._restart_timer()

    def _watch(self) -> None:
        previous_call = None
        while True:
            time.sleep(_WATCHDOG_TICK)
            call = UserCode.current_call
            if call is None or call is not previous_call:
                with self._lock:
                    self._restart_timer()
            previous_call = call

    def _restart_timer(self) -> None:
        if self._time_limit is None:
            faulthandler.cancel_dump_traceback_later()
        else:
            faulthandler.dump_traceback_later(self._time_limit, file=self._report, exit=True)


def main(report_path: str) -> None:
    """Serve the parent's calls. A crash or a timeout leaves a traceback at `report_path`."""
    from threadpoolctl import threadpool_limits

    calls, replies = _take_over_standard_streams()
    report = open(report_path, "w", encoding="ascii")  # noqa: SIM115 (open until the end)
    faulthandler.enable(report)
    watchdog = _RuleWatchdog(report)
    threadpool_limits(1)
    inbox: queue.SimpleQueue[bytes] = queue.SimpleQueue()

    def read_until_the_parent_is_gone() -> None:
        read_messages(calls, inbox.put)
        with suppress(OSError):
            os.remove(report_path)
            os.rmdir(os.path.dirname(report_path))
        os._exit(0)

    threading.Thread(target=read_until_the_parent_is_gone, name="bmpa-calls", daemon=True).start()
    state = ChildState(replies)
    while True:
        message = inbox.get()
        try:
            call: ChildCall = pickle.loads(message)
            watchdog.set_time_limit(call.time_limit)
            result = call.function(state)
            if sys.stdout:
                sys.stdout.flush()  # The child is killed in the end, and would lose it.
            write_message(replies, ChildReply("result", result))
        except Exception as error:
            # Only text goes back: unpickling an exception could run the user's code there.
            text = str(error) if isinstance(error, BmpaError) else error_message(error)
            with suppress(OSError):  # the parent is gone, and the other thread is about to exit
                write_message(replies, ChildReply("error", text))
        watchdog.set_time_limit(None)


def _take_over_standard_streams() -> tuple[IO[bytes], IO[bytes]]:
    """Return the pipes from and to the parent, and put them out of a rule's reach.

    From here on `input` finds nothing to read, and `print` writes to standard error.
    """
    calls = take_over_standard_input()
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    sys.stdout = sys.stderr
    return calls, replies
