"""Online gradient descent on random Fourier features, FOGD.

Source: Lu, Hoi, Wang, Zhao and Liu, "Large Scale Online Kernel Learning", JMLR, 2016.
"""

import math
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from bmpa.errors import BmpaError
from bmpa.learners.base import APPROXIMATE, Learner, LearnerSpec, Setup, always_random
from bmpa.learners.compiler.jit import inlined
from bmpa.learners.driver import Driver, row_scorer
from bmpa.learners.operations.arrays import padded
from bmpa.learners.operations.fourier import FourierMap, fourier_features, fourier_map_of
from bmpa.learners.operations.gradient import hinge_gradient
from bmpa.learners.operations.linear import (
    WeightMatrix,
    add_gradient,
    linear_scores,
    weight_matrix_of,
)
from bmpa.learners.operations.log import StepLog, new_log
from bmpa.learners.operations.margin import (
    best_other,
    predict_and_suffer_loss,
)
from bmpa.learners.params import (
    BUDGET,
    GAMMA,
    KERNEL,
    STEP,
    Param,
    share_of,
)
from bmpa.learners.predictor import FOURIER, Predictor
from bmpa.types import Floats

_MOST_NUMBERS = 125_000_000  # 1 GB
_OWN_DRAWS = 0xF06D  # joined to the seed, it keeps these draws apart from those of the data


class FogdModel(NamedTuple):
    """The parameters and the arrays that the step works on."""

    eta: float
    fourier: FourierMap
    matrix: WeightMatrix
    log: StepLog


@inlined
def step(model: FogdModel, x: Floats, y: int) -> None:
    """Predict the class of x, and then learn that it is y."""
    z = fourier_features(model, x)
    f = linear_scores(model, z)
    rival = best_other(f, y)
    loss = predict_and_suffer_loss(model, f, y, rival)
    if loss > 0.0:
        add_gradient(model, model.eta, hinge_gradient(f, y, rival, loss), z)


@inlined
def fourier_scores(model: FogdModel, x: Floats) -> Floats:
    """Return the class scores W z(x)."""
    return linear_scores(model, fourier_features(model, x))


_score_rows = row_scorer(fourier_scores)


class Fogd(Learner):
    """A linear learner on D frequencies, which are drawn once from N(0, 2γ I)."""

    driver = Driver(step)

    def __init__(self, setup: Setup) -> None:
        super().__init__(setup)
        self.count = share_of(int(self.params["budget"]), float(self.params["ratio"]))  # D
        self.frequencies: Floats = np.zeros((0, self.count))
        self.weights: Floats = np.zeros((0, 2 * self.count))
        self.widen(self.features, self.classes)

    def weight_matrix(self) -> Floats:
        """Return a copy of W, which acts on the Fourier features."""
        return self.weights.copy()

    def predictor(self) -> Predictor:
        """Return the frequencies as points, with the features' factor 1/√D in the weights."""
        return Predictor(FOURIER, self.frequencies.T.copy(), self.weights.T / math.sqrt(self.count))

    def widen(self, features: int, classes: int) -> None:
        """Make room for further features and classes."""
        if self.count * (features + 2 * classes) > _MOST_NUMBERS:
            raise BmpaError(
                f"fogd: {self.count:,} frequencies would take over 1 GB; lower the budget or ratio"
            )
        if features > len(self.frequencies):  # drawn by feature, so the earlier ones stay the same
            draws = np.random.RandomState([self.seed, _OWN_DRAWS])
            spread = math.sqrt(2.0 * float(self.params["gamma"]))
            self.frequencies = draws.normal(0.0, spread, (features, self.count))
        self.features = features
        self.classes = classes
        self.weights = padded(self.weights, classes, 2 * self.count)

    def memory_bytes(self) -> int:
        """Return the size of the frequencies and of W."""
        return self.frequencies.nbytes + self.weights.nbytes

    def _model(self) -> FogdModel:
        eta = float(self.params["step"])
        fourier = fourier_map_of(self.frequencies)
        return FogdModel(eta, fourier, weight_matrix_of(self.weights), new_log())

    def _scores(self, x: Floats, out: Floats) -> None:
        _score_rows(self._model(), x, out)


RATIO = Param(
    "ratio", "Frequencies / B", "How many random frequencies it draws for each unit of budget.",
    "float", 6.0, 0.01, 100.0, log=True, slider=(1.0, 20.0),
)  # fmt: skip
ONLY_GAUSSIAN = replace(
    KERNEL, choices=("gaussian",), help="These features imitate the Gaussian kernel only."
)
PLAIN_STEP = replace(STEP, default=1.0, unset="", help="How far one example moves the model.")

SPECS = (
    LearnerSpec(
        "fogd",
        "Fourier OGD",
        APPROXIMATE,
        "Learns on random waves that imitate the Gaussian kernel; it stores no examples.",
        (BUDGET, GAMMA, ONLY_GAUSSIAN, RATIO, PLAIN_STEP),
        Fogd,
        is_random=always_random,
    ),
)
