"""Online gradient descent on Nyström features, NOGD.

Source: Lu, Hoi, Wang, Zhao and Liu, "Large Scale Online Kernel Learning", JMLR, 2016. It collects
examples until the budget is full, turns them into fixed features, and goes on learning on those.
"""

from typing import NamedTuple

import numpy as np

from bmpa.errors import BmpaError
from bmpa.learners.base import APPROXIMATE, Eviction, LearnerSpec, Setup, Support
from bmpa.learners.compiler.jit import inlined
from bmpa.learners.driver import Driver, row_scorer
from bmpa.learners.kernel_learner import KernelLearner
from bmpa.learners.operations.arrays import padded
from bmpa.learners.operations.gradient import hinge_gradient
from bmpa.learners.operations.linear import (
    WeightMatrix,
    add_gradient,
    linear_scores,
    weight_matrix_of,
)
from bmpa.learners.operations.log import StepLog, new_log, pause
from bmpa.learners.operations.margin import (
    best_other,
    predict_and_suffer_loss,
)
from bmpa.learners.operations.nystrom import NystromMap, fit_nystrom, nystrom_features
from bmpa.learners.operations.store import (
    OLDEST,
    Store,
    add_example_with_row,
    drop,
    scores,
    size,
)
from bmpa.learners.params import (
    BUDGET,
    KERNEL_PARAMS,
    STEP,
    Param,
    share_of,
)
from bmpa.learners.record import Record
from bmpa.types import Floats, Ints

_MOST_LANDMARKS = 5_000  # the eigendecomposition is cubic, and cannot be interrupted


class CollectingModel(NamedTuple):
    """The parameters and the arrays of the step until the budget is full."""

    eta: float
    budget: int
    store: Store
    log: StepLog


class NogdModel(NamedTuple):
    """The parameters and the arrays of the step once the features are fixed."""

    eta: float
    store: Store
    nystrom: NystromMap
    matrix: WeightMatrix
    log: StepLog


@inlined
def collecting_step(model: CollectingModel, x: Floats, y: int) -> None:
    """Take a step of kernel gradient descent, and pause once the budget is full."""
    f = scores(model, x)
    rival = best_other(f, y)
    loss = predict_and_suffer_loss(model, f, y, rival)
    if loss > 0.0:
        add_example_with_row(model, x, model.eta, hinge_gradient(f, y, rival, loss))
        if size(model) == model.budget:
            pause(model)


@inlined
def step(model: NogdModel, x: Floats, y: int) -> None:
    """Predict the class of x, and then learn that it is y."""
    z = nystrom_features(model, x)
    f = linear_scores(model, z)
    rival = best_other(f, y)
    loss = predict_and_suffer_loss(model, f, y, rival)
    if loss > 0.0:
        add_gradient(model, model.eta, hinge_gradient(f, y, rival, loss), z)


@inlined
def nystrom_scores(model: NogdModel, x: Floats) -> Floats:
    """Return the class scores W z(x)."""
    return linear_scores(model, nystrom_features(model, x))


_collecting_driver = Driver(collecting_step)
_driver = Driver(step)
_score_rows = row_scorer(nystrom_scores)


class Nogd(KernelLearner):
    """A learner that stores examples until its budget is full, and then makes features of them."""

    def __init__(self, setup: Setup) -> None:
        super().__init__(setup)
        _check_budget(self.budget)
        self.eta = float(self.params.setdefault("step", 1.0 / setup.mean_self_kernel))
        self.nystrom: NystromMap | None = None  # until the budget is full
        self.weights: Floats = np.zeros((self.classes, 0))  # W, on the Nyström features

    @property
    def driver(self) -> Driver:  # type: ignore[override]
        return _collecting_driver if self.nystrom is None else _driver

    def warm_up(self) -> None:
        """Compile both phases."""
        spare = self.copy()
        if spare.nystrom is None:
            spare.budget = spare.support_size + 1
            spare.widen(self.features, max(2, self.classes))  # a lone class stores nothing
        x = np.ones((2, self.features))
        spare.scores(x)
        spare.learn(x, np.zeros(2, np.int32))
        spare.scores(x)

    def support_view(self) -> Support:
        """Return the stored examples, with the weights that equal W."""
        support = super().support_view()
        if self.nystrom is not None:
            support.weights[:] = (self.weights @ self.nystrom.basis).T
        return support

    def set_budget(self, budget: int) -> list[Eviction]:
        """Keep to `budget` from now on, unless the features are already fixed."""
        if self.nystrom is not None:
            return []
        _check_budget(budget)
        evictions = super().set_budget(budget)
        if self.support_size == budget:
            self._fix_features()
        return evictions

    def widen(self, features: int, classes: int) -> None:
        """Make room for further features and classes."""
        super().widen(features, classes)
        self.weights = padded(self.weights, classes, self.weights.shape[1])

    def memory_bytes(self) -> int:
        """Return the size of the examples, and of their weights or else the feature map and W."""
        if self.nystrom is None:
            return super().memory_bytes()
        examples = 8 * self.support_size * self.features
        return examples + self.nystrom.basis.nbytes + self.weights.nbytes

    def memory_bytes_when_full(self) -> int:
        """Return the larger of its sizes just before and after the features are fixed."""
        rank = share_of(self.budget, float(self.params["ratio"]))
        collecting = (self.budget - 1) * (self.features + self.classes)
        fixed = self.budget * self.features + rank * (self.budget + self.classes)
        return 8 * max(collecting, fixed)

    def _model(self) -> CollectingModel | NogdModel:
        if self.nystrom is None:
            return CollectingModel(self.eta, self.budget, self.store, new_log())
        matrix = weight_matrix_of(self.weights)
        return NogdModel(self.eta, self.store, self.nystrom, matrix, new_log())

    def _run(self, x: Floats, y: Ints, first: int, record: Record) -> int:
        done = super()._run(x, y, first, record)
        if self.nystrom is None and self.support_size == self.budget:
            record.error[done - 1] = self._fix_features()
        return done

    def _scores(self, x: Floats, out: Floats) -> None:
        if self.nystrom is None:
            super()._scores(x, out)
        else:
            _score_rows(self._model(), x, out)

    def _evict(self, model: CollectingModel) -> None:
        drop(model, OLDEST)

    def _fix_features(self) -> float:
        """Project the model on the leading eigenvectors, and return how far that moved it."""
        rank = share_of(self.support_size, float(self.params["ratio"]))
        self.nystrom, self.weights, error = fit_nystrom(self.store, rank)
        return error


def _check_budget(budget: int) -> None:
    if budget > _MOST_LANDMARKS:
        raise BmpaError(f"nogd is limited to a budget of {_MOST_LANDMARKS:,}, not {budget:,}")


RATIO = Param(
    "ratio", "Rank / B", "The share of the kernel matrix's eigenvectors that become features.",
    "float", 0.4, 0.001, 1.0, slider=(0.05, 1.0),
)  # fmt: skip

SPECS = (
    LearnerSpec(
        "nogd",
        "Nyström OGD",
        APPROXIMATE,
        "Turns the first B examples that it stores into fixed features, and learns on those.",
        (BUDGET, *KERNEL_PARAMS, RATIO, STEP),
        Nogd,
    ),
)
