"""This module keeps an unsaved lesson on disk, so that it outlasts a crash or a closed window."""

import os
import uuid
from contextlib import suppress
from pathlib import Path

from PySide6.QtCore import QLockFile

from bmpa.lessons.drafts import with_gaps_filled
from bmpa.lessons.lesson import Lesson
from bmpa.lessons.lesson_writer import save_lesson

_NAME_DIGITS = 8


class DraftFile:
    """A DraftFile is a lesson's file in the folder of drafts, and one window's lock on it."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._lock = QLockFile(str(path.with_suffix(".lock")))
        self._lock.setStaleLockTime(0)  # A lock lasts as long as the process that holds it.

    @staticmethod
    def new_in(folder: Path) -> "DraftFile":
        """Return a file with a name that no window has."""
        return DraftFile(folder / f"lesson-{uuid.uuid4().hex[:_NAME_DIGITS]}.json")

    def claim(self) -> bool:
        """Take the file for this window. Return False if a window that is running has it."""
        return self._lock.isLocked() or self._lock.tryLock(0)

    def write(self, lesson: Lesson) -> None:
        """Write the lesson, which must have a page. This may raise a BmpaError or an OSError."""
        self.path.parent.mkdir(parents=True, exist_ok=True)
        self.claim()
        save_lesson(with_gaps_filled(lesson), self.path)

    def release(self) -> None:
        """Leave the file to be found later."""
        self._lock.unlock()

    def remove(self) -> None:
        """Delete the file."""
        with suppress(OSError):
            self.path.unlink()
        self.release()


def abandoned_drafts(folder: Path) -> list[Path]:
    """Return the drafts that no window is working on, the newest first."""
    paths = []
    for path in sorted(folder.glob("lesson-*.json"), key=os.path.getmtime, reverse=True):
        draft = DraftFile(path)
        if draft.claim():
            paths.append(path)
            draft.release()
    return paths
