"""This module keeps the window's session on disk, and brings an earlier one back."""

import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, QTimer

from bmpa.formats.session_file import Session
from bmpa_gui.documents.opening import SESSIONS_MENU
from bmpa_gui.documents.session_files import FoundSession, SessionFile, find_sessions
from bmpa_gui.documents.session_state import SessionState
from bmpa_gui.state.task import Task
from bmpa_gui.widgets.basic import literal
from bmpa_gui.widgets.page_window import PageWindow

_CHECK_MILLISECONDS = 400  # between two looks at whether the session has changed
_SECONDS_BETWEEN_STEPS = 3.0  # while playing, a new step alone is written only this often
_TRIAL_SECONDS = 10.0  # a restored session that has been on screen this long does not crash
_MOST_FAILED_RESTORES = 2
_MOST_EARLIER_SESSIONS = 10  # not counting those with unsaved work, which are never deleted
_ANNOUNCED_SETTING = "announced_sessions"


class SessionKeeper(QObject):
    """The SessionKeeper writes the session shortly after each change, in the background.

    It touches no file until `start` is called. A window writes a file of its own, and takes over
    an earlier one only once all of it has come back, so that no failure can overwrite it.
    """

    def __init__(self, window: PageWindow, session_state: SessionState) -> None:
        super().__init__(window)
        self._window = window
        self._state = window.state
        self._session_state = session_state
        self._folder = Path(window.settings.fileName()).parent / "sessions"
        self._file: SessionFile | None = None
        self._file_to_restore: SessionFile | None = None
        self._earlier: list[FoundSession] = []
        self._untouched: Session | None = None  # The opening race, until anything changes.
        self._written: Session | None = None
        self._write_time = 0.0
        self._write_task: Task | None = None
        self._has_reported_failure = False
        self._failed_restores = 0
        self._trial_end: float | None = None
        self._timer = QTimer(self, interval=_CHECK_MILLISECONDS)
        self._timer.timeout.connect(self._write_if_changed)
        self._state.document.undo_stack.indexChanged.connect(self._end_trial)
        self._menu = window.commands.menu(SESSIONS_MENU)
        self._menu.aboutToShow.connect(self._fill_menu)

    def start(self, restore: bool, then: Callable[[], object] | None = None) -> None:
        """Start to keep the session. With `restore`, first bring back the last one.

        `then` is called if there is none to bring back.
        """
        self._untouched = self._current()
        task = Task(lambda _: find_sessions(self._folder), self)
        task.done.connect(partial(self._on_found, restore, then))
        task.start()

    def close(self, discard_unsaved: bool = False) -> None:
        """Write the session for the last time, without the unsaved work if the user said so."""
        self._timer.stop()
        self._release_file_to_restore()
        if self._file is None:
            return
        self._end_trial()
        session = self._current()
        if discard_unsaved:
            session = session.without_unsaved_work()
        self._file.release(None if session == self._untouched else session)
        self._file = None

    def _on_found(
        self, restore: bool, then: Callable[[], object] | None, found: list[FoundSession]
    ) -> None:
        if not self._window.isVisible():
            return  # It was closed meanwhile.
        self._file = SessionFile.new_in(self._folder)
        self._timer.start()
        self._earlier = [each for each in found if not SessionFile(each.path).is_in_use()]
        self._delete_oldest()
        # If the newest session is open in another window, this one starts afresh.
        if restore and found and found[0] in self._earlier:
            self._restore_last(found[0])
            return
        if then:
            then()
        self._announce_unsaved_work()

    def _delete_oldest(self) -> None:
        done = [each for each in self._earlier if each.session and not _has_unsaved_work(each)]
        for found in done[_MOST_EARLIER_SESSIONS:]:
            SessionFile(found.path).remove()
            self._earlier.remove(found)

    def _restore_last(self, found: FoundSession) -> None:
        banner = self._window.banner
        if found.session is None:
            banner.show_error(f"The last session cannot be brought back. {found.problem}")
        elif found.session.failed_restores >= _MOST_FAILED_RESTORES:
            text = f"The last session, on {_name_of(found.session)}, failed to come back twice."
            banner.show_notice(text, "Try again", partial(self._restore, found))
        else:
            self._restore(found)

    def _restore(self, found: FoundSession) -> None:
        self._release_file_to_restore()
        file = SessionFile(found.path)
        if not file.claim():
            self._state.messages.show_error("That session is open in another window.")
            return
        self._file_to_restore = file
        before = self._current()
        replaced = None if before == self._untouched else before

        def on_read(session: Session) -> None:
            on_restored = partial(self._on_restored, file, session.failed_restores, replaced)
            self._session_state.restore(session, on_restored)

        task = Task(lambda _: file.read_for_restoring(), self)
        task.done.connect(on_read)
        self._state.tasks.start("Opening", task)

    def _on_restored(
        self, file: SessionFile, failed_restores: int, replaced: Session | None, is_whole: bool
    ) -> None:
        if self._file is None:
            return  # The window was closed meanwhile.
        if replaced:
            # It becomes an earlier session. The user has been asked about its unsaved work.
            replaced = replaced.without_unsaved_work()
            self._file.release(replaced)
            self._earlier.insert(0, FoundSession(self._file.path, time.time(), replaced, ""))
        else:
            self._file.remove()
        if is_whole and file is self._file_to_restore:
            self._file = file
            self._file_to_restore = None
            self._earlier = [found for found in self._earlier if found.path != file.path]
        else:
            self._file = SessionFile.new_in(self._folder)
        self._failed_restores = failed_restores
        self._trial_end = None
        self._untouched = None
        self._written = None
        self._announce_unsaved_work()

    def _release_file_to_restore(self) -> None:
        if self._file_to_restore:
            self._file_to_restore.release()
            self._file_to_restore = None

    def _announce_unsaved_work(self) -> None:
        """Tell the user, once for each, of the earlier sessions that hold unsaved work."""
        if self._state.tasks.newest:  # Opening something would hide the banner.
            QTimer.singleShot(_CHECK_MILLISECONDS, self, self._announce_unsaved_work)
            return
        settings = self._window.settings
        announced = str(settings.value(_ANNOUNCED_SETTING, "")).split()
        unsaved = [found for found in self._earlier if _has_unsaved_work(found)]
        new = [found for found in unsaved if found.path.name not in announced]
        if new and new[0].session:
            text = (
                f"Your unsaved work on {_name_of(new[0].session)} is kept in "
                "File ▸ Earlier sessions."
            )
            self._window.banner.show_notice(text, "Open it", partial(self._restore, new[0]))
        settings.setValue(_ANNOUNCED_SETTING, " ".join(found.path.name for found in unsaved))

    def _fill_menu(self) -> None:
        self._menu.clear()
        for found in self._earlier:
            if found.session:
                when = time.strftime("%d %b, %H:%M", time.localtime(found.modified))
                remark = " (unsaved)" if found.session.has_unsaved_work else ""
                text = f"{_name_of(found.session)}{remark}, {when}"
                self._menu.addAction(literal(text), partial(self._restore, found))
        if self._menu.isEmpty():
            self._menu.addAction("None").setEnabled(False)

    def _current(self) -> Session:
        return replace(self._session_state.current(), failed_restores=self._failed_restores)

    def _end_trial(self) -> None:
        """Note that the restored session has not crashed the app, since the user is at work."""
        self._failed_restores = 0

    def _check_trial(self) -> None:
        frame = self._state.playback.current_frame
        if self._trial_end is None and frame and frame.settled:
            self._trial_end = time.monotonic() + _TRIAL_SECONDS
        if self._trial_end is not None and time.monotonic() >= self._trial_end:
            self._end_trial()

    def _write_if_changed(self) -> None:
        self._check_trial()
        session = self._current()
        is_writing = self._write_task is not None and self._write_task.running
        if self._file is None or is_writing or session in (self._untouched, self._written):
            return
        is_recent = time.monotonic() - self._write_time < _SECONDS_BETWEEN_STEPS
        if is_recent and self._state.playback.playing and self._differs_only_in_step(session):
            return
        self._untouched = None
        self._written = session
        self._write_time = time.monotonic()
        self._file.claim()  # Not earlier, or a crash would leave a lock that has no session.
        write = self._file.write
        self._write_task = Task(lambda _: write(session), self)
        self._write_task.failed.connect(self._on_write_failed)
        self._write_task.start()

    def _differs_only_in_step(self, session: Session) -> bool:
        if self._written is None:
            return False
        document = replace(session.document, step=self._written.document.step)
        return replace(session, document=document) == self._written

    def _on_write_failed(self, reason: str) -> None:
        if not self._has_reported_failure:
            self._has_reported_failure = True
            self._state.messages.show_error(f"Your work will not come back by itself. {reason}")


def _has_unsaved_work(found: FoundSession) -> bool:
    return found.session is not None and found.session.has_unsaved_work


def _name_of(session: Session) -> str:
    return Path(session.path or session.document.experiment.data.name).name
