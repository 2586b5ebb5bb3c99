"""The log in which the operations note what happens in the present step."""

from typing import Any, cast

import numpy as np

from bmpa.learners.compiler.jit import inlined

Model = Any
"""An algorithm's named tuple of parameters and arrays. Each has a StepLog, as its field `log`."""


class StepLog(np.void):  # type: ignore[misc]
    """The facts of one step. The driver resets them, and copies them to the Record afterwards.

    It is an entry of a structured array, because compiled code can assign to the fields of one.
    """

    step: int  # counted from 0, and so the id of the step's example
    prediction: int  # this field and the next five are those of a Record
    loss: float
    slot: int
    removed: int
    error: float
    gauge: float
    tau: float  # the τ of an update that gives +τ to the label and −τ to the rival
    distance: float  # of the removed example from the span of the others
    moved: int  # the slot whose point was changed, or -1
    has_column: bool  # whether the driver has already worked out the example's kernel column
    paused: bool  # whether the driver is to return to Python after this step


def _field_as_attribute(name: str) -> property:
    return property(lambda log: log[name], lambda log, value: log.__setitem__(name, value))


# Numba offers the fields as attributes, and this does so for plain Python. np.record would too,
# but it slows every call of a compiled function by several microseconds.
for _name in StepLog.__annotations__:
    setattr(StepLog, _name, _field_as_attribute(_name))

_LAYOUT = np.dtype((StepLog, list(StepLog.__annotations__.items())), align=True)


def new_log() -> StepLog:
    """Return a log full of zeros."""
    return cast(StepLog, np.zeros(1, _LAYOUT)[0])


@inlined
def time(model: Model) -> int:
    """Return t, the number of the present example, counted from 1."""
    log: StepLog = model.log
    return log.step + 1


@inlined
def pause(model: Model) -> None:
    """Have the driver return after this step, so that the learner can go on in plain Python."""
    model.log.paused = True
