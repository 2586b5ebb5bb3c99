"""The record of what happened at each step of a run, in columns that only ever grow."""

from collections.abc import Mapping
from dataclasses import dataclass
from types import MappingProxyType
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from bmpa.learners.base import BudgetCut
from bmpa.learners.record import Record, blank_record
from bmpa.types import Floats, Ints


@dataclass(frozen=True, eq=False)
class TraceView:
    """The first `length` steps of a trace, as read-only slices of its columns.

    A trace only grows, so a view never changes, and any thread may read it.
    """

    length: int
    labels: Ints
    record: Record
    mistakes: Ints  # entry t is the total after t steps
    total_error: Floats  # likewise
    budget_cuts: Mapping[int, BudgetCut]  # by step


class TraceSection(NamedTuple):
    """The steps from `start` to `stop` of one trace, to be appended to another."""

    start: int
    stop: int
    record: Record
    mistakes: Ints  # the totals after `start` steps, up to those after `stop` steps
    total_error: Floats
    budget_cuts: dict[int, BudgetCut]
    holdout_errors: dict[int, float]


class Trace:
    """Columns with room for a whole stream, filled in for the first `length` steps.

    Entry t of `mistakes` and `total_error` is the total after t steps.
    """

    def __init__(self, labels: Ints) -> None:
        self.labels = labels
        self.length = 0
        self.record = blank_record(len(labels))
        self.mistakes = np.zeros(len(labels) + 1, np.int32)
        self.total_error = np.zeros(len(labels) + 1)
        self.budget_cuts: dict[int, BudgetCut] = {}
        self.holdout_errors: dict[int, float] = {}

    def extend(self, stop: int) -> None:
        """Add up the totals as far as `stop`, once a learner has written the record that far."""
        start = self.length
        wrong = self.record.prediction[start:stop] != self.labels[start:stop]
        errors = self.record.error[start:stop]
        for totals, steps in ((self.mistakes, wrong), (self.total_error, errors)):
            # Summed in one sequence from the old total, so that chunks cannot change the rounding.
            totals[start + 1 : stop + 1] = steps
            np.cumsum(totals[start : stop + 1], out=totals[start : stop + 1])
        self.length = stop

    def add_budget_cut(self, cut: BudgetCut) -> None:
        """Record a cut in the budget that followed the latest step."""
        self.budget_cuts[self.length] = cut
        self.total_error[self.length] += sum(eviction.error for eviction in cut.evictions)

    def view(self) -> TraceView:
        """Return what is known so far, without copying the columns. Any thread may call this."""
        length = self.length
        return TraceView(
            length,
            _read_only(self.labels[:length]),
            Record._make(_read_only(column[:length]) for column in self.record),
            _read_only(self.mistakes[: length + 1]),
            _read_only(self.total_error[: length + 1]),
            MappingProxyType(self.budget_cuts.copy()),
        )

    def section(self, start: int, stop: int) -> TraceSection:
        """Return the steps from `start` to `stop`, for another trace to `append`."""
        # The dicts are copied first, since the run may be adding to them on its own thread.
        cuts = self.budget_cuts.copy()
        errors = self.holdout_errors.copy()
        return TraceSection(
            start,
            stop,
            self.record.part(start, stop),
            self.mistakes[start : stop + 1],
            self.total_error[start : stop + 1],
            {step: cut for step, cut in cuts.items() if start <= step <= stop},
            {step: error for step, error in errors.items() if start <= step <= stop},
        )

    def append(self, section: TraceSection) -> None:
        """Take over a section of another trace, which must start where this one ends."""
        start, stop = section.start, section.stop
        assert start == self.length
        for mine, theirs in zip(self.record, section.record, strict=True):
            mine[start:stop] = theirs
        self.mistakes[start : stop + 1] = section.mistakes
        self.total_error[start : stop + 1] = section.total_error
        self.budget_cuts.update(section.budget_cuts)
        self.holdout_errors.update(section.holdout_errors)
        self.length = stop

    def removal_step(self, example: int) -> int | None:
        """Return the step that removed a stored example, or None if none is known to."""
        for step, cut in self.budget_cuts.items():
            if any(eviction.id == example for eviction in cut.evictions):
                return step
        found = np.flatnonzero(self.record.removed[example : self.length] == example)
        return example + int(found[0]) + 1 if len(found) else None


def _read_only(view: NDArray[Any]) -> NDArray[Any]:
    view.flags.writeable = False
    return view
