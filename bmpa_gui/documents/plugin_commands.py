"""This module adds the commands that load rules and learners from the user's Python files."""

from collections.abc import Callable, Sequence
from pathlib import Path

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QFileDialog

from bmpa.learners.base import LearnerSpec
from bmpa.learners.registry import LEARNERS
from bmpa.learners.user.plugin import example_plugin, register_plugin
from bmpa.run.experiment import Lane
from bmpa_gui.state.task import Task
from bmpa_gui.widgets.page_window import PageWindow


class PluginCommands(QObject):
    """PluginCommands registers the user's rules and learners, and puts them in lanes."""

    def __init__(self, window: PageWindow) -> None:
        super().__init__(window)
        self._window = window
        self._state = window.state
        window.commands.separate("Lanes")
        window.commands.add("Lanes", "Load your own rule or learner…", self.choose)
        window.commands.add("Lanes", "Reload your rules and learners", self._reload, "Ctrl+R")

    def choose(self, lane: int | None = None) -> None:
        """Ask for a plugin's file, and put its learner in this lane or else in a new one."""
        settings = self._window.settings
        start = str(settings.value("rule", str(example_plugin())))
        title = "Run a removal rule or a learner"
        path, _ = QFileDialog.getOpenFileName(self._window, title, start, "Python (*.py)")
        if path:
            settings.setValue("rule", path)
            self.load([path], lambda specs: self._put_in_lane(specs[0].name, lane))

    def load(self, files: Sequence[str], then: Callable[[list[LearnerSpec]], object]) -> None:
        """Register these plugins in the background, and call `then` with them."""
        task = Task(lambda progress: [register_plugin(file, progress) for file in files], self)
        task.done.connect(lambda _: self._state.document.refresh_learners())
        task.done.connect(then)
        self._state.tasks.start("Running your file", task)

    def _put_in_lane(self, learner: str, index: int | None) -> None:
        document = self._state.document
        lanes = document.experiment.lanes
        if index is not None and index < len(lanes):
            document.set_lane(index, lanes[index].switched_to(learner))
        elif all(lane.learner != learner for lane in lanes):
            document.add_lane(Lane(learner))

    def _reload(self) -> None:
        files = [spec.plugin for spec in LEARNERS.values() if spec.plugin]
        names = ", ".join(Path(file).name for file in files) or "no file is loaded"
        self.load(files, lambda _: self._state.messages.show_status(f"Reloaded: {names}."))
