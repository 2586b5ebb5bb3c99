"""BMPA whose removal rule is the person at the window.

The choices are known before a run starts, so the run stays a function of its experiment. The step
is BMPA's own. Wherever no choice fits, rule P chooses.
"""

from collections.abc import Mapping

import numpy as np

from bmpa.learners.algorithms import bmpa
from bmpa.learners.base import LearnerSpec, Setup, why_theorem_fails
from bmpa.learners.params import Param
from bmpa.learners.record import Record
from bmpa.types import Floats, Ints

STAND_IN = "bmpa-p"  # the learner whose rule makes the removals that nobody chose
REMOVALS = Param(
    "removals", "Removals in a round", "How many removals the window asks you to choose.",
    "int", 12, 1, 100, slider=(1, 40),
)  # fmt: skip


class HandPlayedBmpa(bmpa.Bmpa):
    """BMPA that removes the examples that its `choices` name."""

    def __init__(self, setup: Setup) -> None:
        super().__init__(bmpa.RULE_P, setup)
        self.choices: Mapping[int, int] = {}  # the id to remove, by the step, counted from 1

    def _run(self, x: Floats, y: Ints, first: int, record: Record) -> int:
        """Learn the rows before the next choice, or else the one row that has that choice."""
        rows = min([len(y), *(step - 1 - first for step in self.choices if step > first)])
        if rows:
            return super()._run(x[:rows], y[:rows], first, record)
        slots = self.store.order[: self.support_size]
        ranks = np.flatnonzero(self.store.ids[slots] == self.choices[first + 1])
        if not len(ranks):  # The chosen example is not stored.
            return super()._run(x[:1], y[:1], first, record)

        # With room for one more example, BMPA's step stops after its update.
        model = self._model()._replace(budget=self.budget + 1)
        self.driver.run(model, x[:1], y[:1], first, record)
        self.tau = float(model.log.tau)
        if self.support_size > self.budget:
            rank = int(ranks[0])
            record.slot[0] = slots[rank]
            record.removed[0], record.error[0] = self._remove(model, rank)
        return 1


SPEC = LearnerSpec(
    "bmpa-you",
    "You choose",
    bmpa.FAMILY,
    "Stops whenever it is over budget, and forgets the example that you click.",
    (*bmpa.PARAMS, REMOVALS),
    HandPlayedBmpa,
    bound=why_theorem_fails,
    by_hand=True,
)
