"""The steps that the user can jump to, such as the next mistake."""

from collections.abc import Sequence

import numpy as np

from bmpa.run.trace import TraceView
from bmpa.types import Bools

LANDMARKS = {
    "mistake": "mistake",
    "removal": "removal",
    "veteran": "removal of a veteran",
    "error": "largest projection error",
    "disagreement": "disagreement between lanes",
}
VETERAN_BUDGETS = 10  # a veteran was stored for at least this many times B steps


def find_landmark(
    kind: str, traces: Sequence[TraceView], budget: int, step: int, forward: bool
) -> int | None:
    """Return the nearest step of this kind after or before `step`, as far as the traces know.

    Steps count from 1. For "error" it is the step with the largest error on that side.
    A disagreement is between all the traces; any other kind is looked for in the first.
    """
    known = min(trace.length for trace in traces)
    if forward:
        start = min(step, known)
        stop = known
    else:
        start = 0
        stop = min(max(step - 1, 0), known)
    if kind == "error":
        errors = traces[0].record.error[start:stop]
        return start + int(errors.argmax()) + 1 if errors.any() else None
    found = np.flatnonzero(_marks(kind, traces, budget, start, stop))
    return start + int(found[0 if forward else -1]) + 1 if len(found) else None


def _marks(kind: str, traces: Sequence[TraceView], budget: int, start: int, stop: int) -> Bools:
    """Return for each step from `start` to `stop` whether it is of this kind."""
    record = traces[0].record.part(start, stop)
    marks: Bools
    if kind == "mistake":
        marks = record.prediction != traces[0].labels[start:stop]
    elif kind == "disagreement":
        predictions = np.stack([trace.record.prediction[start:stop] for trace in traces])
        marks = (predictions != record.prediction).any(axis=0)
    else:
        marks = record.removed >= 0
        if kind == "veteran":
            marks &= np.arange(start, stop) - record.removed >= VETERAN_BUDGETS * budget
    return marks
