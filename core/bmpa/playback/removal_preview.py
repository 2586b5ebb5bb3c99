"""What a lane that is over budget would lose by removing one example."""

from dataclasses import dataclass

import numpy as np

from bmpa.explain.rounds import over_budget_model
from bmpa.learners.budget_learner import BudgetedPaLearner
from bmpa.pictures.bumps import Bumps, bumps_of, line_grid
from bmpa.pictures.data_map import Box
from bmpa.pictures.model_image import grid_points, region_box, region_image
from bmpa.playback.questions import LaneContext
from bmpa.types import Floats, Ints

_GRID = (88, 52)  # points at which the change in scores is measured in the plane
_MOST_SEEN = 500  # of the latest examples, on which the mistakes are counted


@dataclass(frozen=True, eq=False)
class RemovalPreview:
    """A model before and after the removal of one example."""

    error: float
    seen: int  # how many examples of the stream the next two count among
    wrong_before: int
    wrong_after: int
    line: tuple[Bumps, Bumps] | None = None  # on a line: the model before and after, on one grid
    regions: Ints | None = None  # in the plane: the decision regions afterwards
    # In the plane: how far the scores move, on a grid over `region_box`. It is cut off at 1, the
    # margin that BMPA asks for, so that the previews of all examples are on one scale.
    score_changes: Floats | None = None


@dataclass(frozen=True)
class PreviewQuestion:
    """Ask for the preview of a removal that is due after `step` examples."""

    step: int
    example: int
    zoomed: Box | None = None  # the part of the map that is in view

    def __call__(self, lane: LaneContext) -> RemovalPreview:
        data_map = lane.data_map
        before = over_budget_model(lane.run, self.step)
        assert isinstance(before, BudgetedPaLearner)
        removal = before.removal_of(self.example)
        if before.params["project"]:
            after, error = removal.projected, removal.projection_error
        else:
            after, error = removal.dropped, removal.drop_error

        line = regions = score_changes = None
        if data_map.is_line:
            xs = line_grid(data_map.box, self.zoomed)
            line = bumps_of(before, xs), bumps_of(after, xs)
        elif data_map.is_plane:
            box = region_box(data_map)
            regions = region_image(after, box)
            across, up = _GRID
            points = grid_points(
                np.linspace(box.left, box.left + box.width, across),
                np.linspace(box.bottom, box.bottom + box.height, up),
            )
            moves = np.linalg.norm(after.scores(points) - before.scores(points), axis=1)
            score_changes = np.minimum(moves, 1.0).reshape(up, across)

        seen = slice(max(0, self.step + 1 - _MOST_SEEN), self.step + 1)
        x, y = data_map.stream.x[seen], data_map.stream.y[seen]
        wrong_before = int((before.scores(x).argmax(axis=1) != y).sum())
        wrong_after = int((after.scores(x).argmax(axis=1) != y).sum())
        return RemovalPreview(
            error, len(y), wrong_before, wrong_after, line, regions, score_changes
        )
