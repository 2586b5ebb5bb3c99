"""The offer to reload an open data file that has changed."""

import os
from functools import partial
from pathlib import Path

from PySide6.QtCore import QFileSystemWatcher, QObject, QTimer

from bmpa.data.dataset import Dataset
from bmpa.data.loading import current_fingerprint, load
from bmpa.pictures.frames import Frame
from bmpa_gui.state.task import Task
from bmpa_gui.study.commands import STUDY
from bmpa_gui.widgets.banner import Banner
from bmpa_gui.widgets.page_window import PageWindow

_QUIET_MILLISECONDS = 300  # a program that saves a file writes to it many times


class DataFileWatcher(QObject):
    """A comparison of the data and test files with what the lanes were given.

    While the two differ, the banner says so, and comes back whenever the user turns to another
    page. The lanes keep what was loaded, and a study of those files refuses to start.
    """

    def __init__(self, window: PageWindow) -> None:
        super().__init__(window)
        self.banner = Banner()
        self._window = window
        self._state = window.state
        self._loaded: dict[str, str] = {}  # the fingerprint of what the lanes have, by path
        self._differing: dict[str, str] = {}  # that of each file that differs; "" if it is gone
        self._task: Task | None = None
        self._timer = QTimer(self, singleShot=True, interval=_QUIET_MILLISECONDS)
        self._timer.timeout.connect(self._compare)
        self._watcher = QFileSystemWatcher(self)
        self._watcher.fileChanged.connect(lambda _: self._timer.start())
        self._watcher.directoryChanged.connect(lambda _: self._timer.start())
        window.add_strip(self.banner)
        window.page_changed.connect(self._on_page_changed)
        self._state.playback.frame_ready.connect(self._on_frame)

    def _on_frame(self, frame: Frame) -> None:
        loaded = frame.stream.fingerprints
        if loaded != self._loaded:
            self._loaded = loaded
            self._differing = {}
            self.banner.hide()
            self._compare()

    def _on_page_changed(self, _name: str) -> None:
        self._show_difference()
        self._compare()  # a network drive reports no changes

    def _compare(self) -> None:
        if self._task:
            self._task.cancel()
            self._task = None
        # Watching starts afresh, because it ends when a program saves by replacing the file.
        self._watch(list(self._loaded))
        if self._loaded:
            paths = list(self._loaded)
            self._task = Task(lambda _: {path: current_fingerprint(path) for path in paths}, self)
            self._task.done.connect(self._on_compared)
            self._task.start()

    def _watch(self, paths: list[str]) -> None:
        """Watch these files, and for one that is missing its folder, where it may come back."""
        if watched := self._watcher.files() + self._watcher.directories():
            self._watcher.removePaths(watched)
        for path in paths:
            file = os.path.abspath(os.path.expanduser(path))
            if not self._watcher.addPath(file):
                self._watcher.addPath(os.path.dirname(file))

    def _on_compared(self, current: dict[str, str]) -> None:
        differing = {path: now for path, now in current.items() if now != self._loaded[path]}
        if differing != self._differing:
            self._differing = differing
            self._show_difference()

    def _show_difference(self) -> None:
        if not self._differing:
            self.banner.hide()
        elif gone := [path for path, now in self._differing.items() if not now]:
            self.banner.show_notice(
                f"{Path(gone[0]).name} can no longer be read. The lanes keep what was loaded."
            )
        else:
            name = Path(next(iter(self._differing))).name
            self.banner.show_notice(
                f"{name} has changed. The lanes still use its old contents, "
                "and a study of it cannot start until you reload.",
                "Reload",
                self._reload,
            )

    def _reload(self) -> None:
        document = self._state.document
        experiment = document.experiment

        def on_loaded(dataset: Dataset) -> None:
            if document.experiment.data != experiment.data:
                return  # other data was opened meanwhile
            document.replace_dataset(dataset)
            notes = [f"Reloaded {dataset.name}.", *dataset.notes]
            if STUDY in self._window.pages:
                notes.append("Run any study again, as its results are from before.")
            self._window.banner.show_notice(" ".join(notes))

        task = Task(partial(load, experiment.data, experiment.seed), self)
        task.done.connect(on_loaded)
        task.ended.connect(self._show_difference)  # it stays until the lanes have the new data
        self._state.tasks.start("Loading", task)
