"""The open experiment. Every edit of it goes through here, and can be undone."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QUndoStack

from bmpa.data.catalogue import CATALOGUE
from bmpa.data.dataset import Dataset, DataSource
from bmpa.errors import BmpaError, error_message
from bmpa.learners.registry import OPENING_LEARNERS
from bmpa.run.experiment import Experiment, Lane
from bmpa_gui.state.lane_titles import lane_titles
from bmpa_gui.state.messages import Messages
from bmpa_gui.state.revision import Origin, Revision
from bmpa_gui.state.undo_command import MERGE_WITH_ANY, ReplaceState

MOST_LANES = 6
_OPENING_BUDGET = 20
_UNDO_LIMIT = 500
_OPENING = "opening an experiment"
# The Edit menu says "Undo change of …", with a field's own name unless it is listed here.
_FIELD_TITLES = {"gamma": "γ", "scale": "scaling", "holdout": "held-out share", "test": "test file"}


def opening_experiment() -> Experiment:
    """Return the race that the window starts with: three removal rules on the spirals."""
    spirals = CATALOGUE["spirals"]
    return Experiment(
        DataSource(spirals.name, spirals.rows, spirals.noise),
        tuple(Lane(learner) for learner in OPENING_LEARNERS),
        budget=_OPENING_BUDGET,
        gamma=spirals.gamma,
        scale=spirals.scale,
        order=spirals.order,
    )


def budget_for(data: DataSource, before: Experiment) -> int:
    """Return the budget with which the lanes of `before` go on to other data.

    It stays as it is, except that a data set may have its own, which goes again with that set.
    """
    new, old = CATALOGUE.get(data.name), CATALOGUE.get(before.data.name)
    if new and new.budget:
        return new.budget
    if old and old.budget == before.budget:
        return _OPENING_BUDGET
    return before.budget


class ExperimentDocument(QObject):
    """What is run: the experiment, its file and its undo stack."""

    changed = Signal()
    opened = Signal()  # Another experiment has taken its place. It follows `changed`.
    saved = Signal()
    drag_started = Signal()
    drag_ended = Signal()

    def __init__(self, messages: Messages, parent: QObject) -> None:
        super().__init__(parent)
        self._messages = messages
        self._revision = Revision.first(Origin(opening_experiment()))
        self._lane_titles = lane_titles(self.experiment)
        self._previous_revision = self._revision
        # Only the newest data is kept, since it may be large. Undoing loads older data again.
        self._loaded_revision = self._revision
        self._loaded_dataset: Dataset | None = None
        self._drag_key: object | None = None
        self._undo_stack = QUndoStack(self)
        self._undo_stack.setUndoLimit(_UNDO_LIMIT)

    @property
    def revision(self) -> Revision:
        """The experiment with its lanes' colours and its origin."""
        return self._revision

    @property
    def previous_revision(self) -> Revision:
        """The revision before the latest change, for those who handle `changed`."""
        return self._previous_revision

    @property
    def experiment(self) -> Experiment:
        """The open experiment, with all its defaults spelled out."""
        return self._revision.experiment

    @property
    def colour_indices(self) -> tuple[int, ...]:
        """For each lane, the number of its colour and marker."""
        return self._revision.colour_indices

    @property
    def lane_titles(self) -> Sequence[str]:
        """For each lane, the title that tells it from the others."""
        return self._lane_titles

    @property
    def dataset(self) -> Dataset | None:
        """The experiment's data, if it was loaded when the experiment was opened."""
        loaded = self._loaded_revision
        same_data = loaded.experiment.dataset_key() == self.experiment.dataset_key()
        return self._loaded_dataset if same_data else None

    @property
    def path(self) -> str | None:
        """The file that Save writes to, if there is one."""
        return self._revision.origin.path

    @property
    def saved_experiment(self) -> Experiment:
        """The experiment as it was opened or last saved."""
        return self._revision.origin.saved_experiment

    @property
    def dragging(self) -> bool:
        """Whether the user is holding a slider that edits the experiment."""
        return self._drag_key is not None

    @property
    def undo_stack(self) -> QUndoStack:
        """The stack of all edits, for undoing and redoing them."""
        return self._undo_stack

    @property
    def undo_closes_experiment(self) -> bool:
        """Whether there is no edit left to undo, but only the opening of this experiment."""
        return self._undo_stack.undoText() == _OPENING

    def open(
        self,
        experiment: Experiment,
        dataset: Dataset,
        step: int = 0,
        *,
        path: str | None = None,
        colour_indices: Sequence[int] | None = None,
        merge_key: object | None = None,
    ) -> None:
        """Replace the experiment with another whose data is loaded, and go to `step` in it."""
        experiment = experiment.with_defaults_of(dataset)
        origin = Origin(experiment, path, step, dataset.changes_over_time)
        self._loaded_revision = Revision.first(origin, colour_indices)
        self._loaded_dataset = dataset
        self._push(_OPENING, self._loaded_revision, merge_key)

    def reopen(self, revision: Revision) -> None:
        """Go back to an earlier revision, as a new edit that can itself be undone."""
        self._push(_OPENING, revision)

    def discard_failed_edit(self, working: Revision) -> None:
        """Go back to a revision that ran, and leave the one that did not out of the undo stack."""
        self._push(_OPENING, working, MERGE_WITH_ANY)

    def edit(
        self, description: str = "", merge_key: object | None = None, /, **changes: Any
    ) -> None:
        """Set fields of the experiment, or tell the user why they cannot be set.

        `description` completes "Undo …". Edits in a row with the same `merge_key` are undone
        together.
        """
        try:
            edited = replace(self.experiment, **changes)
        except BmpaError as error:
            self._messages.show_error(error_message(error))
            return
        field = next(iter(changes))
        description = description or f"change of {_FIELD_TITLES.get(field, field)}"
        lane_ids: Sequence[int] = self._revision.lane_ids
        if len(edited.lanes) != len(lane_ids):
            lane_ids = range(len(edited.lanes))
        self._push(description, self._revision.edited(edited, lane_ids), merge_key)

    def set_lane(self, index: int, lane: Lane) -> None:
        """Replace the lane at `index`."""
        lanes = list(self.experiment.lanes)
        lanes[index] = lane
        self.edit("change of a lane", lanes=tuple(lanes))

    def add_lane(self, lane: Lane, index: int | None = None) -> None:
        """Add a lane at `index` or else at the end."""
        lanes = list(self.experiment.lanes)
        lane_ids = list(self._revision.lane_ids)
        if len(lanes) >= MOST_LANES:
            self._messages.show_status(f"There is room for {MOST_LANES} lanes: remove one first.")
            return
        if index is None:
            index = len(lanes)
        lanes.insert(index, lane)
        lane_ids.insert(index, max(lane_ids) + 1)
        self._set_lanes("adding a lane", lanes, lane_ids)

    def duplicate_lane(self, index: int) -> None:
        """Add a copy of a lane beside it."""
        self.add_lane(self.experiment.lanes[index], index + 1)

    def remove_lane(self, index: int) -> None:
        """Remove a lane, unless it is the only one."""
        lanes = list(self.experiment.lanes)
        lane_ids = list(self._revision.lane_ids)
        if len(lanes) > 1:
            del lanes[index]
            del lane_ids[index]
            self._set_lanes("removing a lane", lanes, lane_ids)

    def set_dragging(self, dragging: bool) -> None:
        """Say that a slider has been pressed or released. All edits in between undo as one."""
        if dragging:
            self._drag_key = object()
            self.drag_started.emit()
        else:
            self._drag_key = None
            self.drag_ended.emit()

    def mark_saved(self, path: str | None, saved: Experiment | None = None) -> None:
        """Note that `path` holds the experiment as it is now, or else the `saved` form of it."""
        self._revision.origin.path = path
        self._revision.origin.saved_experiment = saved or self.experiment
        self.saved.emit()

    def replace_dataset(self, dataset: Dataset) -> None:
        """Run the same experiment on its data as it has just been loaded again."""
        self._loaded_revision = self._revision
        self._loaded_dataset = dataset
        self._apply(self._revision)

    def refresh_learners(self) -> None:
        """Announce that a user's rule was loaded again, so that its lanes run again."""
        self._apply(self._revision)

    def _set_lanes(self, description: str, lanes: list[Lane], lane_ids: list[int]) -> None:
        experiment = replace(self.experiment, lanes=tuple(lanes))
        self._push(description, self._revision.edited(experiment, lane_ids))

    def _push(self, text: str, revision: Revision, merge_key: object | None = None) -> None:
        if revision != self._revision:
            merge_key = merge_key or self._drag_key
            command = ReplaceState(text, self._revision, revision, self._apply, merge_key)
            self._undo_stack.push(command)

    def _apply(self, revision: Revision) -> None:
        is_another_experiment = revision.origin is not self._revision.origin
        self._previous_revision = self._revision
        self._revision = revision
        self._lane_titles = lane_titles(revision.experiment)
        self.changed.emit()
        if is_another_experiment:
            self.opened.emit()
