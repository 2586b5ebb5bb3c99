"""Load an experiment's data in the background, and then open the experiment."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial

from PySide6.QtCore import QObject

from bmpa.data.dataset import Dataset
from bmpa.data.loading import load
from bmpa.errors import BmpaError
from bmpa.learners.registry import spec_of
from bmpa.run.experiment import Experiment
from bmpa.types import Progress
from bmpa_gui.state.document import MOST_LANES, ExperimentDocument
from bmpa_gui.state.messages import Messages
from bmpa_gui.state.task import Task
from bmpa_gui.state.task_list import TaskList


class ExperimentLoader(QObject):
    """Open experiments whose data has yet to be read, one at a time."""

    def __init__(self, document: ExperimentDocument, tasks: TaskList, messages: Messages) -> None:
        super().__init__(document)
        self._document = document
        self._tasks = tasks
        self._messages = messages
        self._task: Task | None = None
        document.opened.connect(self.cancel)

    @property
    def loading(self) -> bool:
        """Whether data is being loaded."""
        return self._task is not None and self._task.running

    def open(
        self,
        experiment: Experiment,
        step: int = 0,
        *,
        path: str | None = None,
        then: Callable[[Dataset], object] | None = None,
    ) -> None:
        """Load the data, open the experiment at `step`, and call `then` with the data.

        `path` is the file that Save will write to. If loading fails, nothing changes.
        """
        self.cancel()
        if len(experiment.lanes) > MOST_LANES:
            self._messages.show_error(
                f"The window has room for {MOST_LANES} lanes, and this has more."
            )
            return

        def on_loaded(dataset: Dataset) -> None:
            self._document.open(experiment, dataset, step, path=path)
            if then:
                then(dataset)

        self._task = Task(partial(_load_for, experiment), self)
        self._task.done.connect(on_loaded)
        self._tasks.start("Loading", self._task)

    def cancel(self) -> None:
        """Stop loading, and leave the open experiment as it is."""
        if self._task:
            self._task.cancel()
            self._task = None


def _load_for(experiment: Experiment, progress: Progress) -> Dataset:
    dataset = load(experiment.data, experiment.seed, progress)
    experiment.with_defaults_of(dataset)  # Finding γ is too slow for the GUI thread.
    for lane in experiment.lanes:
        with suppress(BmpaError):  # The lane will say why it cannot run.
            spec_of(lane.learner)  # So is importing River.
    return dataset
