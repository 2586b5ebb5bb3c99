"""Budgeted stochastic gradient descent with merging, BSGD.

Source: Wang, Crammer and Vucetic, JMLR, 2012, in its multiclass Pegasos form and without the
optional projection on a ball. With the step 1 / (λt), the model is the sum of all updates divided
by λt. So the store holds that sum, and no weight has to shrink at each step.
"""

from dataclasses import replace
from typing import NamedTuple

from bmpa.learners.base import BUDGETED, LearnerSpec, Setup, Support
from bmpa.learners.compiler.jit import inlined
from bmpa.learners.driver import Driver
from bmpa.learners.kernel_learner import KernelLearner
from bmpa.learners.operations.log import StepLog, new_log, time
from bmpa.learners.operations.margin import (
    best_other,
    predict_and_suffer_loss,
)
from bmpa.learners.operations.merging import MergeSearch, merge_into_best_partner, new_merge_search
from bmpa.learners.operations.store import (
    Store,
    add_example,
    scores,
    size,
    smallest_weight,
)
from bmpa.learners.params import (
    BUDGET,
    GAMMA,
    KERNEL,
    Param,
)
from bmpa.types import Floats


class BsgdModel(NamedTuple):
    """The parameters and the arrays that the step works on."""

    budget: int
    decay: float  # λ
    store: Store
    search: MergeSearch
    log: StepLog


@inlined
def step(model: BsgdModel, x: Floats, y: int) -> None:
    """Predict the class of x, and then learn that it is y."""
    t = time(model)
    f = scores(model, x)
    for s in range(len(f)):
        f[s] /= model.decay * max(t - 1, 1)
    rival = best_other(f, y)
    loss = predict_and_suffer_loss(model, f, y, rival)
    if loss > 0.0:
        add_example(model, x, y, rival, 1.0)
        if size(model) > model.budget:
            merge_lightest(model, model.decay * t)


@inlined
def merge_lightest(model: BsgdModel, divisor: float) -> None:
    """Merge the example with the smallest weights into another. The divisor is λt."""
    q = smallest_weight(model, size(model))
    merge_into_best_partner(model, q, divisor)


class Bsgd(KernelLearner):
    """Multiclass Pegasos that keeps to its budget by merging two examples."""

    driver = Driver(step)

    def __init__(self, setup: Setup) -> None:
        super().__init__(setup)
        self.decay = float(self.params["decay"])

    def support_view(self) -> Support:
        """Return the stored examples, with their weights divided by λt."""
        support = super().support_view()
        support.weights[:] /= self._divisor
        return support

    @property
    def _divisor(self) -> float:
        return self.decay * max(self.steps, 1)

    def _model(self) -> BsgdModel:
        search = new_merge_search(self.store)
        return BsgdModel(self.budget, self.decay, self.store, search, new_log())

    def _scores(self, x: Floats, out: Floats) -> None:
        super()._scores(x, out)
        out /= self._divisor

    def _evict(self, model: BsgdModel) -> None:
        merge_lightest(model, self._divisor)


ONLY_GAUSSIAN = replace(
    KERNEL, choices=("gaussian",), help="Its merging is worked out for the Gaussian kernel only."
)
DECAY = Param(
    "decay", "Decay λ", "The regulariser: the step is 1/(λt), so a smaller λ fits more closely.",
    "float", 1e-3, 1e-12, 1e3, log=True, slider=(1e-6, 0.1),
)  # fmt: skip

SPECS = (
    LearnerSpec(
        "bsgd",
        "BSGD, merging",
        BUDGETED,
        "Gradient steps; when it is full, it merges its lightest example into another.",
        (BUDGET, GAMMA, ONLY_GAUSSIAN, DECAY),
        Bsgd,
    ),
)
