"""The undo command that the experiment and the sandbox share."""

from collections.abc import Callable
from typing import Generic, TypeVar

from PySide6.QtGui import QUndoCommand

State = TypeVar("State")

MERGE_WITH_ANY = object()
"""The merge key of a command that corrects the one before it, whatever that was."""


class ReplaceState(QUndoCommand, Generic[State]):
    """A change from one immutable state to another.

    Commands in a row that have the same `merge_key` are undone as one, such as the many small
    edits of one drag of a slider.
    """

    def __init__(
        self,
        text: str,
        before: State,
        after: State,
        apply: Callable[[State], None],
        merge_key: object | None,
    ) -> None:
        super().__init__(text)
        self._before = before
        self._after = after
        self._apply = apply
        self._merge_key = merge_key

    def redo(self) -> None:
        self._apply(self._after)

    def undo(self) -> None:
        self._apply(self._before)

    def id(self) -> int:
        return 1  # Qt offers commands to `mergeWith` only if they have the same id.

    def mergeWith(self, other: QUndoCommand) -> bool:
        assert isinstance(other, ReplaceState)
        same_gesture = other._merge_key is not None and other._merge_key == self._merge_key
        if not same_gesture and other._merge_key is not MERGE_WITH_ANY:
            return False
        self._after = other._after
        self.setObsolete(self._after == self._before)
        return True
