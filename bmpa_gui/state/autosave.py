"""The files that are saved without being asked for: sessions, lesson drafts and answers."""

import os
import threading
import time
import uuid
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Generic, NamedTuple, TypeVar

from PySide6.QtCore import QLockFile, QObject, QTimer, Signal

from bmpa.errors import BmpaError, error_message
from bmpa_gui.state.messages import Messages
from bmpa_gui.state.task import Task

T = TypeVar("T")
Write = Callable[[Path], object]

_WRITE_INTERVAL = 400  # milliseconds
# Qt can tell that a lock's process has ended only if the lock is whole and from this computer.
# So a window also touches its locks now and then, and one that nobody touches goes stale.
_TOUCH_SECONDS = 5
_STALE_SECONDS = 20
_LOCK_WAIT = 1000  # milliseconds that another window may take to write a shared file
_CLOSING_SECONDS = 5  # the longest that a slow disk may delay the exit


class _Request(NamedTuple):
    """What is to be done to a file, and whether its lock is kept afterwards."""

    write: Write | None
    keeps_lock: bool


class AutosavedFile:
    """One file and its lock. Requests return at once, and each replaces the one before."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.description = ""  # such as "Your answers", for messages
        self.problem = ""  # why the last attempt to write it failed
        self._lock = _lock_for(path)
        self._busy = threading.RLock()
        # Only the GUI thread sets the first of these, and only a holder of `_busy` the second.
        self._requested = self._done = _Request(None, keeps_lock=False)

    @property
    def is_pending(self) -> bool:
        """Whether the latest request has not been carried out yet."""
        return self._requested is not self._done

    @property
    def has_unwritten_content(self) -> bool:
        """Whether something would be lost if the process ended now."""
        return self.is_pending and self._requested.write not in (None, _delete)

    def save(self, write: Write, description: str, shared: bool = False) -> None:
        """Have `write(path)` called soon on a worker's thread, until it succeeds.

        The file then stays locked, unless it is `shared` with other windows.
        """
        self.description = description
        self._requested = _Request(write, keeps_lock=not shared)

    def release(self) -> None:
        """Leave the file to other windows, once it has been written."""
        self._requested = _Request(self._requested.write if self.is_pending else None, False)

    def remove(self) -> None:
        """Delete the file soon."""
        self._requested = _Request(_delete, keeps_lock=False)

    # The methods below use the disk, and so are for a Task.

    def claim(self) -> bool:
        """Lock the file for this window. Return False if another window has it."""
        with self._busy:
            self.write_now()
            return self._take_lock(wait=0)

    def write_now(self) -> None:
        """Carry out the latest request, or else note why that fails."""
        with self._busy:
            request = self._requested
            if request is self._done:
                return
            try:
                self._carry_out(request)
            except OSError as error:
                self.problem = f"Cannot write {self.path}: {error.strerror}"
            except Exception as error:
                self.problem = error_message(error)
            else:
                self.problem = ""
                self._done = request

    def touch_lock(self) -> None:
        """Show other computers that the lock is still in use."""
        with self._busy, suppress(OSError):
            if self._lock.isLocked():
                os.utime(self._lock.fileName())

    def _carry_out(self, request: _Request) -> None:
        try:
            if request.write is _delete:
                _delete(self.path)
            elif request.write:
                self.path.parent.mkdir(parents=True, exist_ok=True)
                if not self._take_lock(_LOCK_WAIT):
                    raise BmpaError(f"another window is using {self.path}")
                request.write(self.path)
        finally:
            if not request.keeps_lock:
                self._lock.unlock()

    def _take_lock(self, wait: int) -> bool:
        return self._lock.isLocked() or _try_lock(self._lock, wait)


class FoundFile(NamedTuple, Generic[T]):
    """A file that a window has left, with its content or else why it cannot be read."""

    path: Path
    modified: float  # in seconds since 1970
    content: T | None
    problem: str = ""
    is_in_use: bool = False


class Autosave(QObject):
    """The writer of a window's AutosavedFiles, which are in `folder`.

    It writes in the background within a second of a request, and again after a failure.
    """

    about_to_write = Signal()  # The moment to make a request for something that is polled.

    def __init__(self, folder: Path, messages: Messages, parent: QObject) -> None:
        super().__init__(parent)
        self.folder = folder
        self._messages = messages
        self._files: dict[Path, AutosavedFile] = {}
        self._reported: set[AutosavedFile] = set()  # those that the user knows to be failing
        self._task: Task | None = None
        self._last_write = 0.0
        self._timer = QTimer(self, interval=_WRITE_INTERVAL)
        self._timer.timeout.connect(self._write_in_background)
        self._timer.start()

    def file(self, path: Path) -> AutosavedFile:
        """Return this window's one AutosavedFile for a path."""
        if path not in self._files:
            self._files[path] = AutosavedFile(path)
        return self._files[path]

    def new_file(self, pattern: str) -> AutosavedFile:
        """Return a file that no window has, named after a pattern such as "drafts/a-*.json"."""
        return self.file(self.folder / pattern.replace("*", uuid.uuid4().hex[:8]))

    def close(self) -> None:
        """Write and release all files. This waits, and is for when the window has closed."""
        self._timer.stop()
        files = list(self._files.values())
        if not files:
            return
        for file in files:
            file.release()
        has_ended = threading.Event()

        def write(_progress: object) -> None:
            _write_all(files)
            has_ended.set()

        Task(write, self).start()
        has_ended.wait(_CLOSING_SECONDS)

    def _write_in_background(self) -> None:
        if self._task is not None:
            return
        self.about_to_write.emit()
        files = list(self._files.values())
        is_touch_due = time.monotonic() - self._last_write > _TOUCH_SECONDS
        if files and (is_touch_due or any(file.is_pending for file in files)):
            self._last_write = time.monotonic()
            self._task = Task(lambda _: _write_all(files), self)
            self._task.ended.connect(self._on_written)
            self._task.start()

    def _on_written(self) -> None:
        self._task = None
        failing = {file for file in self._files.values() if file.problem}
        for file in failing - self._reported:
            self._messages.show_error(
                f"{file.description} cannot be saved for now, and the app keeps trying. "
                f"{file.problem}"
            )
        if self._reported and not failing:
            self._messages.show_status("Saving works again.")
        self._reported = failing


def find_files(folder: Path, pattern: str, read: Callable[[Path], T]) -> list[FoundFile[T]]:
    """Read each file that fits a pattern, the newest first. This is for a Task."""
    found = []
    for path in folder.glob(pattern):
        try:
            modified = path.stat().st_mtime
        except OSError:
            continue  # Another window has just removed it.
        try:
            content, problem = read(path), ""
        except Exception as error:  # No file may keep the others from coming back.
            content, problem = None, error_message(error)
        found.append(FoundFile(path, modified, content, problem, _is_in_use(path)))
    return sorted(found, key=lambda each: each.modified, reverse=True)


def _write_all(files: list[AutosavedFile]) -> None:
    for file in files:
        file.write_now()
        file.touch_lock()


def _delete(path: Path) -> None:
    with suppress(OSError):
        path.unlink()


def _lock_for(path: Path) -> QLockFile:
    lock = QLockFile(str(path.with_suffix(".lock")))
    lock.setStaleLockTime(_STALE_SECONDS * 1000)
    return lock


def _try_lock(lock: QLockFile, wait: int) -> bool:
    # On a full disk no lock can be written, and the file must still be read.
    return lock.tryLock(wait) or lock.error() != QLockFile.LockError.LockFailedError


def _is_in_use(path: Path) -> bool:
    lock = _lock_for(path)
    is_in_use = os.path.exists(lock.fileName()) and not _try_lock(lock, wait=0)
    lock.unlock()
    return is_in_use
