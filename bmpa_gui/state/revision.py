"""The states of the open experiment, among which undo and redo move."""

from collections.abc import Sequence
from dataclasses import dataclass

from bmpa.palette import choose_colours
from bmpa.run.experiment import Experiment


@dataclass(eq=False)
class Origin:
    """One opening of an experiment, shared by all edits of it.

    It is part of a revision so that undoing Open or New also brings back the right file to save
    to, and whether there are unsaved changes.
    """

    saved_experiment: Experiment  # as it was opened, or last saved
    path: str | None = None
    first_step: int = 0
    changes_over_time: bool = False  # as its Dataset says, which undoing does not bring back


@dataclass(frozen=True)
class Revision:
    """The open experiment between two edits. Undo and redo move among revisions."""

    experiment: Experiment
    lane_ids: tuple[int, ...]  # A lane keeps its number through all edits, also of its learner.
    colour_indices: tuple[int, ...]
    origin: Origin

    @staticmethod
    def first(origin: Origin, colour_indices: Sequence[int] | None = None) -> "Revision":
        """Return the revision of an experiment that has just been opened."""
        experiment = origin.saved_experiment
        lane_ids = tuple(range(len(experiment.lanes)))
        colours = tuple(colour_indices or choose_colours(experiment.lanes))
        return Revision(experiment, lane_ids, colours, origin)

    def edited(self, experiment: Experiment, lane_ids: Sequence[int]) -> "Revision":
        """Return the revision after an edit. `lane_ids` says which of its lanes is which."""
        lanes = zip(self.lane_ids, self.experiment.lanes, self.colour_indices, strict=True)
        colours = {(lane_id, lane.learner): colour for lane_id, lane, colour in lanes}
        before = [
            colours.get((lane_id, lane.learner))
            for lane_id, lane in zip(lane_ids, experiment.lanes, strict=True)
        ]
        colour_indices = choose_colours(experiment.lanes, before)
        return Revision(experiment, tuple(lane_ids), colour_indices, self.origin)
