"""What the Step page shows: a lane's answer about one step."""

from dataclasses import dataclass

from bmpa.explain.step_explanation import StepExplanation
from bmpa.pictures.frames import Frame, LaneFrame
from bmpa.pictures.step_images import StageMap, StepImages


@dataclass(frozen=True, eq=False)
class ExplainedStep:
    """A step's explanation and maps, with the frames of that step."""

    frame: Frame
    lane: LaneFrame
    images: StepImages

    @property
    def explanation(self) -> StepExplanation:
        return self.images.explanation

    @property
    def maps(self) -> tuple[StageMap, ...]:
        """One map for each stage."""
        return self.images.maps

    @property
    def is_by_hand(self) -> bool:
        """Whether the user chooses what this lane removes."""
        return self.lane.round is not None

    @property
    def progress(self) -> float:
        """How far the last map is on the way from dropped (0) to projected (1)."""
        return self.images.view.progress
