"""The commands that load a user's rules and learners, and the question before they run."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QFileDialog

from bmpa.formats.plugin_lanes import unloaded_plugins
from bmpa.learners.base import LearnerSpec
from bmpa.learners.registry import LEARNERS
from bmpa.learners.user.plugin import example_plugin, register_plugin
from bmpa.run.experiment import Lane
from bmpa.types import Progress
from bmpa_gui.state.task import Task
from bmpa_gui.widgets.basic import ask
from bmpa_gui.widgets.page_window import PageWindow

_OPEN_WITHOUT = "Open without them"
_RUN = "Run the code"


class PluginCommands(QObject):
    """The window's only way to run a user's Python file."""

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

    def ask_and_load(
        self, title: str, plugins: Mapping[str, str], then: Callable[[Mapping[str, str]], object]
    ) -> None:
        """Load the plugins that the file called `title` names, if the user agrees to run them.

        `then` is given those that the user left out. It is not called after Cancel.
        """
        unloaded = unloaded_plugins(plugins)
        if not unloaded:
            then({})
            return
        files = list(unloaded.values())
        question = f"{title} has lanes that are Python code. Run it?"
        detail = "\n".join([*files, "", "Run only code that you trust."])
        # Enter gives the first answer, so that must be the one that runs nothing.
        answer = ask(self._window, question, detail, _OPEN_WITHOUT, _RUN)
        if answer == _RUN:
            self.load(files, lambda _: then({}))
        elif answer == _OPEN_WITHOUT:
            then(unloaded)

    def load(self, files: Sequence[str], then: Callable[[list[LearnerSpec]], object]) -> None:
        """Register these plugins in the background, and call `then` with them."""

        def register(progress: Progress) -> list[LearnerSpec]:
            return [register_plugin(file, progress, may_rename=True) for file in files]

        task = Task(register, self)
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
