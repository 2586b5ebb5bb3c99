"""The keeping of the window's session, and the bringing back of an earlier one."""

import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, QTimer

from bmpa.errors import BmpaError
from bmpa.formats.session_file import Session, checked_against_its_file, read_session, save_session
from bmpa_gui.documents.opening import SESSIONS_MENU
from bmpa_gui.documents.session_state import SessionState
from bmpa_gui.state.autosave import AutosavedFile, FoundFile, find_files
from bmpa_gui.state.task import Task
from bmpa_gui.widgets.basic import literal
from bmpa_gui.widgets.closing_question import write_before_closing
from bmpa_gui.widgets.page_window import PageWindow

FoundSession = FoundFile[Session]

_FILES = "sessions/session-*.json"
_ANNOUNCING_DELAY = 400  # milliseconds
_SECONDS_BETWEEN_STEPS = 3.0  # while playing, a new step alone is written only this often
_TRIAL_SECONDS = 10.0  # a restored session that has been on screen this long does not crash
_MOST_FAILED_RESTORES = 2
_MOST_EARLIER_SESSIONS = 10  # not counting those with unsaved work, which are never deleted
_ANNOUNCED_SETTING = "announced_sessions"


class SessionKeeper(QObject):
    """The owner of the window's session among the autosaved files.

    It touches no file until `start` is called. A window writes a file of its own, and takes over
    an earlier one only once all of it has come back, so that no failure can overwrite it.
    """

    def __init__(self, window: PageWindow, session_state: SessionState) -> None:
        super().__init__(window)
        self._window = window
        self._state = window.state
        self._session_state = session_state
        self._autosave = window.autosave
        self._file: AutosavedFile | None = None
        self._file_to_restore: AutosavedFile | None = None
        self._earlier: list[FoundSession] = []
        self._untouched: Session | None = None  # The opening race, until anything changes.
        self._written: Session | None = None
        self._write_time = 0.0
        self._failed_restores = 0
        self._trial_end: float | None = None
        self._autosave.about_to_write.connect(self._save_if_changed)
        self._state.document.undo_stack.indexChanged.connect(self._end_trial)
        self._menu = window.commands.menu(SESSIONS_MENU)
        self._menu.aboutToShow.connect(self._fill_menu)

    def start(self, restore: bool, then: Callable[[], object] | None = None) -> None:
        """Start to keep the session. With `restore`, first bring back the last one.

        `then` is called if there is none to bring back.
        """
        self._untouched = self._current()
        folder = self._autosave.folder
        task = Task(lambda _: find_files(folder, _FILES, read_session), self)
        task.done.connect(partial(self._on_found, restore, then))
        task.start()

    def may_close(self) -> bool:
        """Write the session if it holds a study's form. Return False if the user wants to stay.

        All other work in a session has a question of its own.
        """
        session = self._current()
        if self._file is None or session.study_form is None or session.lesson:
            return True
        _save(self._file, session)
        remedy = "On the Study page, File ▸ Save can put it somewhere else."
        return write_before_closing(self._window, self._file, "The form of your study", remedy)

    def close(self, discard_unsaved: bool = False) -> None:
        """Save the session for the last time, without the unsaved work if the user said so."""
        self._release_file_to_restore()
        if self._file is None:
            return
        self._end_trial()
        session = self._current()
        if discard_unsaved:
            session = session.without_unsaved_work()
        if session != self._untouched:
            _save(self._file, session)
        self._file = None

    def _on_found(
        self, restore: bool, then: Callable[[], object] | None, found: list[FoundSession]
    ) -> None:
        if not self._window.isVisible():
            return  # It was closed meanwhile.
        self._file = self._autosave.new_file(_FILES)
        self._earlier = [each for each in found if not each.is_in_use]
        self._delete_oldest()
        # If the newest session is open in another window, this one starts afresh.
        if restore and found and found[0] in self._earlier:
            self._restore_last(found[0])
            return
        if then:
            then()
        self._announce_unsaved_work()

    def _delete_oldest(self) -> None:
        done = [each for each in self._earlier if each.content and not _has_unsaved_work(each)]
        for found in done[_MOST_EARLIER_SESSIONS:]:
            self._autosave.file(found.path).remove()
            self._earlier.remove(found)

    def _restore_last(self, found: FoundSession) -> None:
        banner = self._window.banner
        if found.content is None:
            banner.show_error(f"The last session cannot be brought back. {found.problem}")
        elif found.content.failed_restores >= _MOST_FAILED_RESTORES:
            text = f"The last session, on {_name_of(found.content)}, failed to come back twice."
            banner.show_notice(text, "Try again", partial(self._restore, found))
        else:
            self._restore(found)

    def _restore(self, found: FoundSession) -> None:
        self._release_file_to_restore()
        file = self._autosave.file(found.path)
        self._file_to_restore = file
        before = self._current()
        replaced = None if before == self._untouched else before

        def on_read(session: Session) -> None:
            on_restored = partial(self._on_restored, file, session.failed_restores, replaced)
            self._session_state.restore(session, on_restored)

        task = Task(lambda _: _claim_for_restoring(file), self)
        task.done.connect(on_read)
        self._state.tasks.start("Opening", task)

    def _on_restored(
        self, file: AutosavedFile, failed_restores: int, replaced: Session | None, is_whole: bool
    ) -> None:
        if self._file is None:
            return  # The window was closed meanwhile.
        if replaced:
            # It becomes an earlier session. The user has been asked about its unsaved work.
            replaced = replaced.without_unsaved_work()
            _save(self._file, replaced)
            self._file.release()
            self._earlier.insert(0, FoundSession(self._file.path, time.time(), replaced))
        else:
            self._file.remove()
        if is_whole and file is self._file_to_restore:
            self._file = file
            self._file_to_restore = None
            self._earlier = [found for found in self._earlier if found.path != file.path]
        else:
            self._file = self._autosave.new_file(_FILES)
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
            QTimer.singleShot(_ANNOUNCING_DELAY, self, self._announce_unsaved_work)
            return
        settings = self._window.settings
        announced = str(settings.value(_ANNOUNCED_SETTING, "")).split()
        unsaved = [found for found in self._earlier if _has_unsaved_work(found)]
        new = [found for found in unsaved if found.path.name not in announced]
        if new and new[0].content:
            text = (
                f"Your unsaved work on {_name_of(new[0].content)} is kept in "
                "File ▸ Earlier sessions."
            )
            self._window.banner.show_notice(text, "Open it", partial(self._restore, new[0]))
        settings.setValue(_ANNOUNCED_SETTING, " ".join(found.path.name for found in unsaved))

    def _fill_menu(self) -> None:
        self._menu.clear()
        for found in self._earlier:
            if found.content:
                when = time.strftime("%d %b, %H:%M", time.localtime(found.modified))
                remark = " (unsaved)" if found.content.has_unsaved_work else ""
                text = f"{_name_of(found.content)}{remark}, {when}"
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

    def _save_if_changed(self) -> None:
        if self._file is None:
            return
        self._check_trial()
        session = self._current()
        if session in (self._untouched, self._written):
            return
        is_recent = time.monotonic() - self._write_time < _SECONDS_BETWEEN_STEPS
        if is_recent and self._state.playback.playing and self._differs_only_in_step(session):
            return
        self._untouched = None
        self._written = session
        self._write_time = time.monotonic()
        _save(self._file, session)

    def _differs_only_in_step(self, session: Session) -> bool:
        if self._written is None:
            return False
        document = replace(session.document, step=self._written.document.step)
        return replace(session, document=document) == self._written


def _save(file: AutosavedFile, session: Session) -> None:
    file.save(partial(save_session, session), "Your session")


def _claim_for_restoring(file: AutosavedFile) -> Session:
    """Return a file's session. It counts as having failed to come back, in case the app crashes."""
    if not file.claim():
        raise BmpaError("That session is open in another window.")
    session = checked_against_its_file(read_session(file.path), file.path.stat().st_mtime)
    session = replace(session, failed_restores=session.failed_restores + 1)
    with suppress(BmpaError):  # A full disk must not keep the work from coming back.
        save_session(session, file.path)
    return session


def _has_unsaved_work(found: FoundSession) -> bool:
    return found.content is not None and found.content.has_unsaved_work


def _name_of(session: Session) -> str:
    return Path(session.path or session.document.experiment.data.name).name
