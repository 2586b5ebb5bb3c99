"""This module manages the folder of sessions, in which each window has a file and a lock on it."""

import threading
import uuid
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from PySide6.QtCore import QLockFile

from bmpa.errors import BmpaError, error_message
from bmpa.formats.session_file import Session, checked_against_its_file, read_session, save_session

_FILE_PREFIX = "session-"
_NAME_DIGITS = 8


class FoundSession(NamedTuple):
    """A FoundSession is a file in the folder, with its session or else why it cannot be read."""

    path: Path
    modified: float  # in seconds since 1970
    session: Session | None
    problem: str


def find_sessions(folder: Path) -> list[FoundSession]:
    """Read every session in the folder, the newest first. This is meant for a Task."""
    found = []
    with suppress(OSError):  # if the folder is unusable, writing the first session will say so
        folder.mkdir(parents=True, exist_ok=True)
    for path in folder.glob(f"{_FILE_PREFIX}*.json"):
        try:
            modified = path.stat().st_mtime
        except OSError:
            continue  # another window has just removed it
        try:
            found.append(FoundSession(path, modified, read_session(path), ""))
        except Exception as error:  # no file may keep the others from coming back
            found.append(FoundSession(path, modified, None, error_message(error)))
    return sorted(found, key=lambda each: each.modified, reverse=True)


class SessionFile:
    """A SessionFile is one window's claim on a session's file.

    Any thread may read and write it. All else is for the GUI thread.
    """

    def __init__(self, path: Path) -> None:
        self.path = path
        self._lock_path = path.with_suffix(".lock")
        self._lock = QLockFile(str(self._lock_path))
        self._lock.setStaleLockTime(0)  # A lock lasts as long as the process that holds it.
        self._writing = threading.Lock()
        self._is_released = False

    @staticmethod
    def new_in(folder: Path) -> "SessionFile":
        """Return a file with a name that no window has."""
        return SessionFile(folder / f"{_FILE_PREFIX}{uuid.uuid4().hex[:_NAME_DIGITS]}.json")

    def claim(self) -> bool:
        """Take the file for this window. Return False if a window that is running has it."""
        if self._lock.isLocked() or self._lock.tryLock(0):
            return True
        # On a full disk no lock can be written, and the file can still be read.
        return self._lock.error() != QLockFile.LockError.LockFailedError

    def is_in_use(self) -> bool:
        """Return whether a window that is running has the file."""
        if not self._lock_path.exists():
            return False
        is_free = self.claim()
        self._lock.unlock()
        return not is_free

    def read_for_restoring(self) -> Session:
        """Return the session. It counts as having failed to come back, in case the app crashes."""
        session = checked_against_its_file(read_session(self.path), self.path.stat().st_mtime)
        session = replace(session, failed_restores=session.failed_restores + 1)
        with suppress(BmpaError):  # A full disk must not keep the work from coming back.
            self.write(session)
        return session

    def write(self, session: Session) -> None:
        """Write the session, unless the file has been released meanwhile."""
        with self._writing:
            if not self._is_released:
                save_session(session, self.path)

    def release(self, last: Session | None = None) -> None:
        """Write the `last` session if one is given, and leave the file to other windows."""
        with self._writing, suppress(BmpaError):
            self._is_released = True
            if last:
                save_session(last, self.path)
        self._lock.unlock()

    def remove(self) -> None:
        """Delete the file."""
        with self._writing, suppress(OSError):
            self._is_released = True
            self.path.unlink()
        self._lock.unlock()
