"""The questions that `Scheduler.ask` can put to a lane.

A frame never holds a lane's run, so whatever else the window needs to know is asked for. The
lane answers between two of its jobs, on its own thread or in its child process. A question and
its answer must therefore pickle.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeVar

from bmpa.explain.weight_history import WeightHistory, WeightSeries
from bmpa.pictures.data_map import DataMap
from bmpa.pictures.step_images import StepDrawer, StepImages, StepView
from bmpa.run.results import Summary, summarise
from bmpa.run.run import Run
from bmpa.run.trained_model import TrainedModel, trained_model

T = TypeVar("T")


@dataclass
class LaneContext:
    """What a question may read on the lane's side. It must not move the run."""

    run: Run
    data_map: DataMap
    weight_history: WeightHistory | None = None  # of the example that was last asked about
    step_drawer: StepDrawer | None = None  # of the step that was last asked about


Question = Callable[[LaneContext], T]


@dataclass(frozen=True)
class StepQuestion:
    """Ask for the explanation and the pictures of one step, counted from 1.

    The lane remembers the step, so that another view of it is quick.
    """

    step: int
    view: StepView = StepView()  # noqa: RUF009

    def __call__(self, lane: LaneContext) -> StepImages:
        if lane.step_drawer is None or lane.step_drawer.step != self.step:
            lane.step_drawer = StepDrawer(lane.run, lane.data_map, self.step)
        return lane.step_drawer.draw(self.view)


@dataclass(frozen=True)
class WeightQuestion:
    """Ask how a stored example's weight moved, up to the lane's present step.

    The lane works for about `seconds` and remembers what it found. If the answer is not
    `complete`, asking again continues the work.
    """

    example: int
    seconds: float

    def __call__(self, lane: LaneContext) -> WeightSeries:
        if lane.weight_history is None or lane.weight_history.example != self.example:
            lane.weight_history = WeightHistory(lane.run, self.example)
        return lane.weight_history.history(self.seconds)


@dataclass(frozen=True)
class SummaryQuestion:
    """Ask for a lane's figures after `step` examples, wherever it is now."""

    step: int

    def __call__(self, lane: LaneContext) -> Summary:
        return summarise(lane.run, self.step)


@dataclass(frozen=True)
class ModelQuestion:
    """Ask for a lane's model after `step` examples, or None if it gives none."""

    step: int

    def __call__(self, lane: LaneContext) -> TrainedModel | None:
        return trained_model(lane.run, lane.run.learner_at(self.step))
