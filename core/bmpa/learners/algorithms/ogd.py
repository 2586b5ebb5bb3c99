"""Linear online gradient descent.

Source: Zinkevich, "Online Convex Programming and Generalized Infinitesimal Gradient Ascent", ICML,
2003.
"""

from dataclasses import replace
from typing import NamedTuple

from bmpa.learners.base import LINEAR, LearnerSpec, Setup
from bmpa.learners.compiler.jit import inlined
from bmpa.learners.driver import Driver
from bmpa.learners.linear_learner import LinearLearner
from bmpa.learners.operations.gradient import Descent, descent_from, gradient, rate
from bmpa.learners.operations.linear import (
    WeightMatrix,
    add_gradient,
    linear_scores,
    project_on_unit_ball,
    weight_matrix_of,
)
from bmpa.learners.operations.log import StepLog, new_log
from bmpa.learners.operations.margin import (
    best_other,
    predict_and_suffer_loss,
)
from bmpa.learners.params import (
    LOSS,
    SCHEDULE,
    STEP,
    Param,
)
from bmpa.types import Floats


class OgdModel(NamedTuple):
    """The parameters and the arrays that the step works on."""

    descent: Descent
    ball: bool
    matrix: WeightMatrix
    log: StepLog


@inlined
def step(model: OgdModel, x: Floats, y: int) -> None:
    """Predict the class of x, and then learn that it is y."""
    f = linear_scores(model, x)
    rival = best_other(f, y)
    loss = predict_and_suffer_loss(model, f, y, rival)
    g = gradient(model, f, y, rival, loss)
    if g[y] > 0.0:
        add_gradient(model, rate(model), g, x)
        if model.ball:
            project_on_unit_ball(model)


class Ogd(LinearLearner):
    """Gradient descent on a weight matrix."""

    driver = Driver(step)

    def __init__(self, setup: Setup) -> None:
        super().__init__(setup)
        scale = 10.0 if self.params["schedule"] == "sqrt" else 1.0
        self.descent = descent_from(self.params, scale / setup.mean_self_kernel)

    def _model(self) -> OgdModel:
        ball = bool(self.params["ball"])
        return OgdModel(self.descent, ball, weight_matrix_of(self.weights), new_log())


BALL = Param("ball", "Unit ball", "Scale the weights back to norm 1 after a step.", "switch", False)

SPECS = (
    LearnerSpec(
        "ogd",
        "Linear OGD",
        LINEAR,
        "Gradient descent on one weight vector for each class; it stores no examples.",
        (
            LOSS,
            replace(SCHEDULE, default="sqrt"),
            replace(STEP, unset="10/R² (1/R² if constant)"),
            BALL,
        ),
        Ogd,
    ),
)
