"""Online smooth boosting, OSBoost.OCP, of linear learners with the hinge loss.

Source: Chen, Lin and Lu, "An Online Boosting Algorithm with Theoretical Justifications", ICML,
2012. Its γ is `edge` here. It leaves the weak learner open, so that is our choice.
"""

import math
from typing import NamedTuple

from bmpa.errors import BmpaError
from bmpa.learners.base import LINEAR, Learner, LearnerSpec, Setup
from bmpa.learners.compiler.jit import inlined
from bmpa.learners.driver import Driver, row_scorer
from bmpa.learners.operations.arrays import carried_over
from bmpa.learners.operations.ensemble import (
    Ensemble,
    combined_weights,
    damping,
    new_ensemble,
    project_votes_on_simplex,
    reward_votes,
    vote,
    weak_hinge_step,
    weak_learners,
    weak_scores,
)
from bmpa.learners.operations.linear import (
    dot,
)
from bmpa.learners.operations.log import StepLog, new_log, time
from bmpa.learners.operations.margin import (
    best_other,
    predict_and_suffer_loss,
)
from bmpa.learners.params import (
    Param,
)
from bmpa.learners.predictor import Predictor
from bmpa.types import Floats

_MOST_NUMBERS = 125_000_000  # 1 GB


class OsBoostModel(NamedTuple):
    """The parameters and the arrays that the step works on."""

    edge: float
    theta: float
    ensemble: Ensemble
    log: StepLog


@inlined
def step(model: OsBoostModel, x: Floats, y: int) -> None:
    """Predict the class of x, and then learn that it is y."""
    f = vote(model, x)
    rival = best_other(f, y)
    predict_and_suffer_loss(model, f, y, rival)
    if rival == y or dot(x, x) == 0.0:  # a lone class or a zero row teaches nothing
        return
    if f[y] - f[rival] < model.theta:
        reward_votes(model, y, rival, 1.0 / math.sqrt(time(model)))
        project_votes_on_simplex(model)
    train_weak_learners(model, y)


@inlined
def train_weak_learners(model: OsBoostModel, y: int) -> None:
    """Have each weak learner take a hinge step, the smaller the better those before it did."""
    log_base = 0.5 * math.log(1.0 - model.edge)
    z = 0.0
    for i in range(weak_learners(model)):
        h = weak_scores(model, i)
        rival = best_other(h, y)
        margin = h[y] - h[rival]
        if margin < 1.0:
            weight = math.exp(log_base * max(0.0, z))  # (1 − edge)^(max(0, z) / 2)
            weak_hinge_step(model, i, y, rival, weight)
        z += margin * damping(model, i) - model.theta


_score_rows = row_scorer(vote)


class OsBoost(Learner):
    """A weighted vote of linear weak learners."""

    driver = Driver(step)

    def __init__(self, setup: Setup) -> None:
        super().__init__(setup)
        edge = float(self.params["edge"])
        self.params.setdefault("theta", edge / (2.0 + edge))
        self.ensemble = new_ensemble(int(self.params["learners"]), 0, 0)
        self.widen(self.features, self.classes)

    def weight_matrix(self) -> Floats:
        """Return the vote as one matrix, which acts on rows scaled to length 1."""
        return combined_weights(self.ensemble)

    def predictor(self) -> Predictor:
        """Return the vote as one matrix. A row's length scales all its scores alike."""
        return Predictor.linear(self.weight_matrix())

    def widen(self, features: int, classes: int) -> None:
        """Make room for further features and classes."""
        n = len(self.ensemble.votes)
        if n * classes * features > _MOST_NUMBERS:
            raise BmpaError(f"osboost: {n:,} learners would take over 1 GB on this data; use fewer")
        self.features = features
        self.classes = classes
        self.ensemble = carried_over(self.ensemble, new_ensemble(n, features, classes))

    def memory_bytes(self) -> int:
        """Return the size of the weak learners' weights and of their votes."""
        return self.ensemble.weights.nbytes + self.ensemble.votes.nbytes

    def _model(self) -> OsBoostModel:
        edge = float(self.params["edge"])
        return OsBoostModel(edge, float(self.params["theta"]), self.ensemble, new_log())

    def _scores(self, x: Floats, out: Floats) -> None:
        _score_rows(self._model(), x, out)


LEARNERS = Param(
    "learners", "Weak learners", "How many linear learners vote.",
    "int", 100, 1, 1000, log=True,
)  # fmt: skip
EDGE = Param(
    "edge", "Edge", "How much better than chance each weak learner is assumed to be.",
    "float", 0.1, 0.01, 0.49,
)  # fmt: skip
THETA = Param(
    "theta", "Margin θ", "The margin that the vote aims for.",
    "float", None, 0.0, 1.0, slider=(0.0, 0.25), unset="edge / (2 + edge)",
)  # fmt: skip

SPECS = (
    LearnerSpec(
        "osboost",
        "Online boosting",
        LINEAR,
        "A vote of linear learners, each attending to what those before it got wrong.",
        (LEARNERS, EDGE, THETA),
        OsBoost,
    ),
)
