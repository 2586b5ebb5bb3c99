"""What is written down about each step of a learner."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from bmpa.types import Floats, Ints


class Gauge(NamedTuple):
    """The declaration of a number that a learner reports at each step, as its record's `gauge`.

    The number is never negative, and may be exactly 0.
    """

    title: str
    help: str
    low: float  # Up to this, it is as good as 0. Above it, a logarithmic axis suits it.
    high: float  # the most that it reaches unless a parameter says otherwise
    low_word: str  # what the learner is doing when it is low
    high_word: str


class Record(NamedTuple):
    """An entry for each step. An example's id is the step of its arrival, from 0."""

    prediction: Ints
    loss: Floats  # the hinge loss before learning
    slot: Ints  # where this step's example was stored, or -1
    removed: Ints  # the id removed from that slot, or -1; the step's own if it was not kept
    error: Floats  # the RKHS distance that the removal or projection moved the model
    gauge: NDArray[np.float32]  # the number that the learner declares as its Gauge, or 0

    def part(self, start: int, stop: int) -> "Record":
        """Return a view of the steps from `start` up to `stop`."""
        steps = slice(start, stop)
        return Record(
            self.prediction[steps],
            self.loss[steps],
            self.slot[steps],
            self.removed[steps],
            self.error[steps],
            self.gauge[steps],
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
        np.zeros(steps, np.float32),
    )
