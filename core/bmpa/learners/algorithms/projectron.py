"""The multiclass Projectron++, held to a hard budget.

Source: Orabona, Keshet and Caputo, "Bounded Kernel-Based Online Learning", JMLR, 2009. The budget
is an addition of Wu, Lu and Hang (2020).
"""

import math
from typing import NamedTuple

from bmpa.learners.base import BUDGETED, Eviction, LearnerSpec, Setup
from bmpa.learners.compiler.jit import inlined
from bmpa.learners.driver import Driver
from bmpa.learners.kernel_learner import ProjectingLearner
from bmpa.learners.operations.cholesky import Factor
from bmpa.learners.operations.kernels import SMALLEST_SELF_KERNEL
from bmpa.learners.operations.log import StepLog, new_log
from bmpa.learners.operations.margin import (
    best_other,
    is_mistake,
    predict_and_suffer_loss,
)
from bmpa.learners.operations.projection import (
    add_projection,
    extend_span,
    inverse_diagonal,
    least_error,
    remove_and_project,
    squared_norm_in_span,
)
from bmpa.learners.operations.store import (
    Store,
    add_example,
    scores,
    self_kernel,
    size,
)
from bmpa.learners.params import (
    BUDGET,
    KERNEL_PARAMS,
    Param,
)
from bmpa.types import Floats


class ProjectronModel(NamedTuple):
    """The parameters and the arrays that the step works on."""

    budget: int
    threshold: float
    store: Store
    factor: Factor
    log: StepLog
    project: bool = True  # after a cut in the budget


@inlined
def step(model: ProjectronModel, x: Floats, y: int) -> None:
    """Predict the class of x, and then learn that it is y."""
    f = scores(model, x)
    rival = best_other(f, y)
    loss = predict_and_suffer_loss(model, f, y, rival)
    k_xx = self_kernel(model, x)
    if loss == 0.0 or k_xx < SMALLEST_SELF_KERNEL:
        return
    p = squared_norm_in_span(model)
    distance = math.sqrt(2.0 * max(0.0, k_xx - p))  # of the update from the span
    if is_mistake(model, y):
        if size(model) == 0 or (distance > model.threshold and size(model) < model.budget):
            add_example(model, x, y, rival, 1.0)
            extend_span(model)
        else:
            add_projection(model, y, rival, 1.0, distance)
    elif loss > distance / model.threshold and p > 0.0:
        tau = min(loss / (2.0 * p), (loss - distance / model.threshold) / p, 1.0)
        add_projection(model, y, rival, tau, distance)


class Projectron(ProjectingLearner):
    """A learner that projects an example on the stored ones if they express it well enough."""

    driver = Driver(step)

    def __init__(self, setup: Setup) -> None:
        super().__init__(setup)
        self.params.setdefault("threshold", 0.8 * math.sqrt(setup.mean_self_kernel))

    def set_budget(self, budget: int) -> list[Eviction]:
        """Keep to `budget`. The algorithm never removes, so a cut borrows BMPA's rule P."""
        n = self.support_size
        if n > budget:
            self.factor.inverse_diagonal[:n] = inverse_diagonal(self.factor, n)
        return super().set_budget(budget)

    def _model(self) -> ProjectronModel:
        threshold = float(self.params["threshold"])
        return ProjectronModel(self.budget, threshold, self.store, self.factor, new_log())

    def _evict(self, model: ProjectronModel) -> None:
        model = model._replace(factor=self.factor._replace(tracks_inverse=True))
        remove_and_project(model, least_error(model, self.support_size))


THRESHOLD = Param(
    "threshold", "Threshold η", "A mistake is stored only if this far from the stored span.",
    "float", None, 1e-12, 1e12, log=True, slider=(0.05, 1.4), unset="0.8 R",
)  # fmt: skip

SPECS = (
    LearnerSpec(
        "projectron",
        "Projectron++",
        BUDGETED,
        "Keeps its first B novel mistakes for ever, and projects every other update on them.",
        (BUDGET, *KERNEL_PARAMS, THRESHOLD),
        Projectron,
    ),
)
