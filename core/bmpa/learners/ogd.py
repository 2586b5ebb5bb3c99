"""Linear online gradient descent (Zinkevich 2003)."""

import math
from dataclasses import replace

import numpy as np

from bmpa.learners.base import LearnerSpec, Setup
from bmpa.learners.compiled.gradient import Descent, gradient, rate
from bmpa.learners.compiled.jit import compiled
from bmpa.learners.compiled.linear import add_outer, dot, multiply
from bmpa.learners.descent import LOSS, SCHEDULE, STEP, descent_from
from bmpa.learners.families import LINEAR
from bmpa.learners.linear_learner import LinearLearner
from bmpa.learners.params import Param
from bmpa.learners.record import Record
from bmpa.types import Floats, Ints


@compiled
def _into_ball(weights: Floats) -> None:
    """With two classes √2 ‖W‖ is the norm of the binary weight vector."""
    squared = 0.0
    for s in range(len(weights)):
        squared += 2.0 * dot(weights[s], weights[s])
    if squared > 1.0:
        scale = 1.0 / math.sqrt(squared)
        for s in range(len(weights)):
            for j in range(weights.shape[1]):
                weights[s, j] *= scale


@compiled
def _run(
    weights: Floats,
    row: Floats,
    descent: Descent,
    ball: bool,
    x: Floats,
    y: Ints,
    first: int,
    record: Record,
) -> None:
    for t in range(len(y)):
        multiply(weights, x[t], row)
        if gradient(row, y[t], descent.logistic, record, t):
            add_outer(weights, rate(descent, first + t), row, x[t])
            if ball:
                _into_ball(weights)


class Ogd(LinearLearner):
    def __init__(self, setup: Setup) -> None:
        super().__init__(setup)
        scale = 10.0 if self.params["schedule"] == "sqrt" else 1.0
        self.descent = descent_from(self.params, scale / setup.mean_self_kernel)

    def _learn(self, x: Floats, y: Ints, record: Record) -> None:
        ball = bool(self.params["ball"])
        _run(self.weights, np.zeros(self.classes), self.descent, ball, x, y, self.steps, record)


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
