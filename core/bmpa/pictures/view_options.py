"""What is shown of an experiment, as opposed to what is run."""

from dataclasses import dataclass
from typing import Annotated

from msgspec import Meta

from bmpa.pictures.data_map import Box
from bmpa.run.events import StepNumber
from bmpa.run.fields import LARGEST_STEP

ALL_CONTROLS = (
    "data", "budget", "gamma", "kernel", "lanes",
    "order", "seed", "scale", "holdout", "length", "noise",
)  # fmt: skip
STEP_ROW = "step"  # `ViewOptions.maximised` is (STEP_ROW, stage) while a stage is enlarged.

_Names = Annotated[frozenset[str], Meta(description="a list of names")]
_Steps = Annotated[int, Meta(ge=1, le=LARGEST_STEP)]
_Share = Annotated[float, Meta(ge=0, le=1, description="a number from 0 to 1")]
_MapBox = Annotated[Box | None, Meta(description="[left, bottom, width, height] or null")]
_TimeRange = Annotated[
    tuple[StepNumber, StepNumber] | None, Meta(description="[first step, last step] or null")
]


@dataclass(frozen=True)
class ViewOptions:
    """The charts and controls on screen, and what the charts measure.

    The window has one, and so has each page of a lesson. A lesson's file is checked against the
    types here, so a new field needs no other declaration.
    """

    rows: _Names = frozenset()  # the Race page's charts that are switched on
    controls: _Names = frozenset(ALL_CONTROLS)
    metric: str = "cumulative"  # the name of a rate or of a score, or a recall_metric()
    window: _Steps | None = None  # the windowed rate's width, unless it follows the time axis
    reference: bool = False  # Show the learner without a budget on the mistake chart.
    no_change: bool = False  # Show the baseline that repeats the previous label.
    maximised: tuple[str, int | None] | None = None  # a row, and one lane of it or None for all
    in_lesson: bool = False
    goal_line: tuple[str, float] | None = None  # a metric, and a lesson's target for it
    map_box: _MapBox = None  # the part of the plane in view, while the maps are zoomed in
    time_range: _TimeRange = None  # the first and last step, while zoomed in on time
    each_removal: bool = False  # Show the error of each removal too, on a log axis.
    whole_membership: bool = False  # Show who was stored in the whole run, and not only of late.
    step_code: bool = False  # Show the learner's step function on the Step page.
    projection_progress: _Share = 1.0  # the Step page's slider, from dropped (0) to projected (1)

    @property
    def shown_rows(self) -> frozenset[str]:
        """The rows that are on screen: the maximised one, or else all that are switched on."""
        if self.maximised:
            row, _ = self.maximised
            return frozenset({row})
        return self.rows
