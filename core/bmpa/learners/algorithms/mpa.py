"""The multiclass passive-aggressive learner with no budget, MPA.

Source: Crammer, Dekel, Keshet, Shalev-Shwartz and Singer, "Online Passive-Aggressive Algorithms",
JMLR, 2006. The numbers are the equations of Wu, Lu and Hang (2020), who restate it.
"""

import math
from typing import NamedTuple

from bmpa.learners.base import UNBOUNDED, Learner, LearnerSpec, Setup, why_theorem_fails
from bmpa.learners.compiler.jit import inlined
from bmpa.learners.driver import Driver
from bmpa.learners.kernel_learner import KernelLearner
from bmpa.learners.linear_learner import LinearLearner
from bmpa.learners.operations.kernels import SMALLEST_SELF_KERNEL
from bmpa.learners.operations.linear import (
    WeightMatrix,
    add_to_rows,
    dot,
    linear_scores,
    weight_matrix_of,
)
from bmpa.learners.operations.log import StepLog, new_log
from bmpa.learners.operations.margin import (
    best_other,
    predict_and_suffer_loss,
)
from bmpa.learners.operations.store import (
    Store,
    add_example,
    scores,
    self_kernel,
)
from bmpa.learners.params import (
    CAP,
    KERNEL_PARAMS,
)
from bmpa.learners.record import Record
from bmpa.learners.stages import Stages, update_stage
from bmpa.types import Floats


class MpaModel(NamedTuple):
    """The parameters and the arrays of the step with a kernel."""

    cap: float
    store: Store
    log: StepLog


class LinearMpaModel(NamedTuple):
    """The parameters and the arrays of the step on a weight matrix."""

    cap: float
    matrix: WeightMatrix
    log: StepLog


@inlined
def step(model: MpaModel, x: Floats, y: int) -> None:
    """Predict the class of x, and then learn that it is y."""
    f = scores(model, x)  # (12)
    rival = best_other(f, y)  # (6)
    loss = predict_and_suffer_loss(model, f, y, rival)  # (3), (4)
    k_xx = self_kernel(model, x)
    if loss > 0.0 and k_xx >= SMALLEST_SELF_KERNEL:
        tau = min(model.cap, loss / (2.0 * k_xx))  # (13c)
        add_example(model, x, y, rival, tau)  # (13a), (13b)


@inlined
def linear_step(model: LinearMpaModel, x: Floats, y: int) -> None:
    """Take the same step with the linear kernel, where no example has to be stored."""
    f = linear_scores(model, x)  # (1)
    rival = best_other(f, y)  # (6)
    loss = predict_and_suffer_loss(model, f, y, rival)  # (3), (4)
    k_xx = dot(x, x)
    if loss > 0.0 and k_xx >= SMALLEST_SELF_KERNEL:
        tau = min(model.cap, loss / (2.0 * k_xx))
        add_to_rows(model, x, y, rival, tau)  # (8a) to (8c)


class Mpa(KernelLearner):
    """The passive-aggressive learner that stores examples."""

    driver = Driver(step)

    def stages(self, x: Floats, y: int, after: Learner, record: Record) -> Stages:
        """Return the update, which is the whole step."""
        return Stages(update_stage(self, after, x, y))

    def _model(self) -> MpaModel:
        return MpaModel(float(self.params.get("cap", math.inf)), self.store, new_log())


class LinearMpa(LinearLearner):
    """The passive-aggressive learner that keeps a weight matrix."""

    driver = Driver(linear_step)

    def stages(self, x: Floats, y: int, after: Learner, record: Record) -> Stages:
        """Return the update, which is the whole step."""
        return Stages(update_stage(self, after, x, y))

    def _model(self) -> LinearMpaModel:
        cap = float(self.params.get("cap", math.inf))
        return LinearMpaModel(cap, weight_matrix_of(self.weights), new_log())


def _build(setup: Setup) -> Learner:
    return LinearMpa(setup) if setup.params["kernel"] == "linear" else Mpa(setup)


SPECS = (
    LearnerSpec(
        "mpa",
        "MPA, no budget",
        UNBOUNDED,
        "Learns from every example that has a loss, and never forgets one.",
        (*KERNEL_PARAMS, CAP),
        _build,
        unbounded=True,
        primal=True,
        bound=why_theorem_fails,
    ),
)
