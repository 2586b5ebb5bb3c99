"""Multiclass passive-aggressive learning with no budget (Crammer et al. 2006)."""

import math

from bmpa.learners.base import LearnerSpec
from bmpa.learners.compiled.jit import compiled
from bmpa.learners.compiled.kernels import Kernel
from bmpa.learners.compiled.passive_aggressive import update
from bmpa.learners.compiled.store import Store
from bmpa.learners.kernel_learner import KernelLearner
from bmpa.learners.params import CAP, KERNEL_PARAMS
from bmpa.learners.record import Record
from bmpa.types import Floats, Ints


@compiled
def _run(
    store: Store, kernel: Kernel, cap: float, x: Floats, y: Ints, first: int, record: Record
) -> None:
    for t in range(len(y)):
        update(store, kernel, cap, x[t], y[t], first + t, record, t)


class Mpa(KernelLearner):
    def _run(self, x: Floats, y: Ints, first: int, record: Record) -> None:
        cap = float(self.params.get("cap", math.inf))
        _run(self.store, self.kernel, cap, x, y, first, record)


SPECS = (
    LearnerSpec(
        "mpa",
        "MPA, no budget",
        "No budget",
        "Stores every example that has a loss, and never forgets one.",
        (*KERNEL_PARAMS, CAP),
        Mpa,
        unbounded=True,
    ),
)
