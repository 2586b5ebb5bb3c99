"""What the user has picked or is pointing at: a lane, an example, a step."""

from PySide6.QtCore import QObject, Signal

from bmpa_gui.state.document import ExperimentDocument


class Selection(QObject):
    """The lane in focus, and the example that is followed through all lanes."""

    changed = Signal()

    def __init__(self, document: ExperimentDocument) -> None:
        super().__init__(document)
        self._document = document
        self._focus = len(document.colour_indices) - 1
        self._followed: int | None = None
        document.changed.connect(self._on_document_changed)

    @property
    def focus(self) -> int:
        """The index of the lane that jumps and the Step page are about."""
        return self._focus

    @property
    def followed(self) -> int | None:
        """The position in the stream of the followed example, or None."""
        return self._followed

    def set_focus(self, lane: int) -> None:
        """Put a lane in focus. An index past the last lane wraps around to the first."""
        self._focus = lane % len(self._document.colour_indices)
        self.changed.emit()

    def follow(self, example: int | None) -> None:
        """Follow an example, or with None stop following."""
        self._followed = example
        self.changed.emit()

    def _on_document_changed(self) -> None:
        old, new = self._document.previous_revision, self._document.revision
        before = (self._focus, self._followed)
        if new.origin is old.origin:
            self._focus = _focus_after_edit(self._focus, old.lane_ids, new.lane_ids)
        elif len(new.colour_indices) != len(old.colour_indices):
            self._focus = len(new.colour_indices) - 1
        same_stream = new.experiment.stream_key() == old.experiment.stream_key()
        if new.origin is not old.origin or not same_stream:
            self._followed = None
        if (self._focus, self._followed) != before:
            self.changed.emit()


def _focus_after_edit(focus: int, old: tuple[int, ...], new: tuple[int, ...]) -> int:
    """Return the lane to focus on, given the lanes' ids before and after an edit."""
    for index, lane_id in enumerate(new):
        if lane_id not in old:
            return index  # This lane has just been added.
    if old[focus] in new:
        return new.index(old[focus])
    return min(focus, len(new) - 1)


class TimeCursor(QObject):
    """The step under the pointer, which all charts along time mark together."""

    moved = Signal()

    def __init__(self, document: ExperimentDocument) -> None:
        super().__init__(document)
        self._step: int | None = None
        document.opened.connect(lambda: self.move_to(None))

    @property
    def step(self) -> int | None:
        """The step under the pointer, or None if the pointer is over no chart."""
        return self._step

    def move_to(self, step: int | None) -> None:
        """Put the cursor at a step, or with None hide it."""
        if step != self._step:
            self._step = step
            self.moved.emit()
