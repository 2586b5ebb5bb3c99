"""The thread that takes the window's requests and publishes frames."""

import os
import queue
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from typing import TypeVar

from bmpa.errors import BmpaError, Cancelled, error_message
from bmpa.learners.base import LearnerSpec
from bmpa.pictures.frames import Failure, News, Request
from bmpa.playback.dispatcher import TICK_SECONDS, Dispatcher
from bmpa.playback.lane_host import LaneHost, ProcessHost, ThreadHost
from bmpa.playback.lane_pool import LanePool
from bmpa.playback.lane_worker import LANE_GONE
from bmpa.playback.questions import Question

_CORES = os.cpu_count() or 1

T = TypeVar("T")


class Scheduler:
    """A Dispatcher on a thread of its own, on which `publish` is called too.

    Any thread may call its methods, and only `join` waits. The names of all its threads start
    with "bmpa-".
    """

    def __init__(self, publish: Callable[[News], None]) -> None:
        self._publish = publish
        self._inbox: queue.SimpleQueue[Request] = queue.SimpleQueue()
        self._newest: Request | None = None
        self._frame_taken = threading.Event()
        self._wake = threading.Event()
        self._stopped = False
        self._lane_threads: list[threading.Thread] = []
        self._pool = LanePool(self._make_host, time.monotonic, self._wake.set)
        self._dispatcher = Dispatcher(self._pool, publish, time.monotonic, _CORES)
        self._thread = threading.Thread(target=self._run, name="bmpa-scheduler", daemon=True)
        self._thread.start()

    def send(self, request: Request) -> None:
        """Replace the request in force. A Frame or a Failure of its generation will follow."""
        self._newest = request
        self._inbox.put(request)
        self._wake.set()

    def taken(self) -> None:
        """Say that the last frame has been taken. Until then no other is made for its request."""
        self._frame_taken.set()
        self._wake.set()

    def ask(self, run_id: int, question: Question[T]) -> Future[T]:
        """Put a question to the lane whose frames have this `run_id`.

        The future always completes, with a BmpaError if the lane is replaced, fails or is
        closed first. Its callbacks may run on any thread.
        """
        for worker in self._pool.workers:
            if worker.run_id == run_id:
                return worker.ask(question)
        answer: Future[T] = Future()
        answer.set_exception(BmpaError(LANE_GONE))
        return answer

    def stop(self) -> None:
        """Tell all threads and child processes to end."""
        self._stopped = True
        self._wake.set()

    def join(self, timeout: float) -> bool:
        """Wait after `stop`, and return whether all threads and child processes have ended.

        A built-in learner that is compiling cannot be interrupted, and ends when that is done.
        """
        deadline = time.monotonic() + timeout
        self._thread.join(timeout)
        threads = [self._thread, *self._lane_threads]
        for thread in threads:
            thread.join(max(0.0, deadline - time.monotonic()))
        return not any(thread.is_alive() for thread in threads)

    def _run(self) -> None:
        try:
            self._dispatch_until_stopped()
        finally:
            self._pool.close()

    def _dispatch_until_stopped(self) -> None:
        generation = 0
        needs_ticks = False
        failed = False
        while not self._stopped:
            self._wake.wait(TICK_SECONDS if needs_ticks else None)
            self._wake.clear()
            needs_ticks = False
            try:
                if self._frame_taken.is_set():
                    self._frame_taken.clear()
                    self._dispatcher.frame_taken()
                if requests := self._waiting_requests():
                    generation = requests[-1].generation
                    failed = False
                    self._accept(requests)
                if not failed and not self._stopped:
                    needs_ticks = self._dispatcher.dispatch()
            except Cancelled:
                pass  # a newer request is waiting
            except Exception as error:
                failed = True
                self._publish(Failure(generation, error_message(error)))

    def _waiting_requests(self) -> list[Request]:
        requests = []
        while not self._inbox.empty():
            requests.append(self._inbox.get())
        return requests

    def _accept(self, requests: list[Request]) -> None:
        stream_key = requests[-1].experiment.stream_key()

        def cancel_if_outdated(fraction: float) -> None:
            """Give up loading data that is no longer wanted."""
            newest = self._newest or requests[-1]
            if self._stopped or newest.experiment.stream_key() != stream_key:
                raise Cancelled

        self._dispatcher.accept(requests, cancel_if_outdated)

    def _make_host(self, spec: LearnerSpec) -> LaneHost:
        host = ProcessHost(spec) if spec.is_external else ThreadHost()
        alive = [thread for thread in self._lane_threads if thread.is_alive()]
        self._lane_threads = [*alive, host.thread]
        return host
