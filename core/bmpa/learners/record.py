"""What is written down about each step of a learner."""

from typing import NamedTuple

import numpy as np

from bmpa.types import Floats, Ints


class Record(NamedTuple):
    """An entry for each step. An example's id is the step of its arrival, from 0."""

    prediction: Ints
    loss: Floats  # the hinge loss before learning
    slot: Ints  # where this step's example was stored, or -1
    removed: Ints  # the id removed from that slot, or -1; the step's own if it was not kept
    error: Floats  # the RKHS distance that the removal or projection moved the model

    def part(self, start: int, stop: int) -> "Record":
        """Return a view of the steps from `start` up to `stop`."""
        steps = slice(start, stop)
        return Record(
            self.prediction[steps],
            self.loss[steps],
            self.slot[steps],
            self.removed[steps],
            self.error[steps],
        )


def blank_record(steps: int) -> Record:
    """Return a record of steps in which no example was stored or removed."""
    none = np.full(steps, -1, np.int32)
    return Record(
        np.zeros(steps, np.int16),
        np.zeros(steps),
        none,
        none.copy(),
        np.zeros(steps),
    )
