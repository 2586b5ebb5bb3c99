"""Calls that a worker thread posts to the GUI thread.

A worker must never touch a QObject, not even to emit a signal: the GUI thread may be deleting
the object at that moment, which crashes the process. So a worker puts the function in a plain
queue and writes one byte to a socket, and Qt's event loop wakes up for that byte.
"""

import queue
import socket
from collections.abc import Callable
from functools import cache

from PySide6.QtCore import QCoreApplication, QSocketNotifier


class GuiThreadQueue:
    """A queue of functions that the GUI thread calls in the order in which they were posted."""

    def __init__(self) -> None:
        self._functions: queue.SimpleQueue[Callable[[], object]] = queue.SimpleQueue()
        self._reader, self._writer = socket.socketpair()
        self._reader.setblocking(False)
        notifier = QSocketNotifier(
            self._reader.fileno(), QSocketNotifier.Type.Read, QCoreApplication.instance()
        )
        notifier.activated.connect(self._call_next)

    def post(self, function: Callable[[], object]) -> None:
        """Have the GUI thread call `function` soon. This is for worker threads."""
        self._functions.put(function)
        self._writer.send(b"!")

    def _call_next(self) -> None:
        try:
            self._reader.recv(1)
        except BlockingIOError:  # Qt may report a socket as ready when it is not.
            return
        function = self._functions.get()
        function()


@cache
def gui_thread_queue() -> GuiThreadQueue:
    """Return the application's one queue. Call this on the GUI thread, and hand it to workers."""
    return GuiThreadQueue()
