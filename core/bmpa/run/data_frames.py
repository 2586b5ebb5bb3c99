"""A lane's trace as pandas DataFrames. Steps and slots count from 1."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from bmpa.run.trace import Trace
from bmpa.types import Ints, Value


def trace_frame(trace: Trace, labels: Sequence[Value]) -> Any:
    """Return a row for each step. `labels` has the label of each class."""
    record = trace.record
    label_of = np.array(labels)
    return pd.DataFrame(
        {
            "step": np.arange(1, trace.length + 1),
            "label": label_of[trace.labels],
            "prediction": label_of[record.prediction],
            "mistake": record.prediction != trace.labels,
            "loss": record.loss,
            "slot": _from_one(record.slot),
            "removed": _from_one(record.removed),
            # This includes what a cut in the budget removed after the step.
            "error": record.error + _errors_of_budget_cuts(trace),
        }
    )


def membership_frame(trace: Trace, labels: Sequence[Value]) -> Any:
    """Return a row for each example that was stored: when it came, and when it left, if it did."""
    record = trace.record
    # These two have an entry for each example, at the index of the step at which it arrived.
    left_at = np.full(trace.length, -1)
    errors = np.full(trace.length, np.nan)
    removing = np.flatnonzero(record.removed >= 0)
    left_at[record.removed[removing]] = removing
    errors[record.removed[removing]] = record.error[removing]
    for step, cut in trace.budget_cuts.items():
        for eviction in cut.evictions:
            left_at[eviction.id] = step - 1
            errors[eviction.id] = eviction.error
    stored = np.flatnonzero(record.slot >= 0)
    ends = np.where(left_at[stored] < 0, trace.length - 1, left_at[stored])
    return pd.DataFrame(
        {
            "entered": stored + 1,
            "left": _from_one(left_at[stored]),
            "steps": ends - stored,
            "label": np.array(labels)[trace.labels[stored]],
            "slot": record.slot[stored].astype(int) + 1,
            "error": errors[stored],
        }
    )


def _errors_of_budget_cuts(trace: Trace) -> Any:
    errors = np.zeros(trace.length)
    for step, cut in trace.budget_cuts.items():
        errors[step - 1] = sum(eviction.error for eviction in cut.evictions)
    return errors


def _from_one(indices: Ints) -> Any:
    """Return whole numbers that count from 1, with pandas' NA for the -1 that means none."""
    return pd.arrays.IntegerArray(indices.astype(np.int64) + 1, mask=indices < 0)
