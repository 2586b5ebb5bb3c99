"""Kernel online gradient descent, without a budget and with one.

Sources: Kivinen, Smola and Williamson, "Online Learning with Kernels", IEEE Transactions on Signal
Processing, 2004, without their decay. The budget is from Han, "An Empirical Comparison of Various
Online Binary Classification Algorithms", 2015.
"""

from collections.abc import Mapping
from typing import NamedTuple

from bmpa.learners.base import BUDGETED, UNBOUNDED, LearnerSpec, Setup
from bmpa.learners.compiler.jit import inlined
from bmpa.learners.driver import Driver
from bmpa.learners.kernel_learner import KernelLearner
from bmpa.learners.operations.draws import random_rank
from bmpa.learners.operations.gradient import Descent, descent_from, gradient, rate
from bmpa.learners.operations.log import StepLog, new_log
from bmpa.learners.operations.margin import (
    best_other,
    predict_and_suffer_loss,
)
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
    HALF_STEP,
    KERNEL_PARAMS,
    LOSS,
    SCHEDULE,
    STEP,
    Param,
)
from bmpa.types import Floats


class KogdModel(NamedTuple):
    """The parameters and the arrays that the step works on."""

    descent: Descent
    budget: int
    discard_random: bool
    store_all: bool
    seed: int
    store: Store
    log: StepLog


@inlined
def step(model: KogdModel, x: Floats, y: int) -> None:
    """Predict the class of x, and then learn that it is y."""
    f = scores(model, x)
    rival = best_other(f, y)
    loss = predict_and_suffer_loss(model, f, y, rival)
    g = gradient(model, f, y, rival, loss)
    if g[y] > 0.0 or model.store_all:
        add_example_with_row(model, x, rate(model), g)
        if size(model) > model.budget:
            discard(model, model.budget)  # any but the newcomer


@inlined
def discard(model: KogdModel, candidates: int) -> None:
    """Drop one of the oldest `candidates`."""
    rank = random_rank(model, candidates) if model.discard_random else OLDEST
    drop(model, rank)


class Kogd(KernelLearner):
    """Gradient descent on stored examples, with or without a budget."""

    driver = Driver(step)

    def __init__(self, setup: Setup) -> None:
        super().__init__(setup)
        scale = 0.5 if "budget" in self.params else 1.0
        self.descent = descent_from(self.params, scale / setup.mean_self_kernel)

    def _model(self) -> KogdModel:
        discard_random = _discards_at_random(self.params)
        store_all = bool(self.params.get("store_all"))
        return KogdModel(
            self.descent, self.budget, discard_random, store_all, self.seed, self.store, new_log()
        )

    def _evict(self, model: KogdModel) -> None:
        discard(model, self.support_size)


def _discards_at_random(params: Mapping[str, object]) -> bool:
    return params.get("discard") == "random"


DISCARD = Param(
    "discard", "Discard", "Which stored example makes room for a new one.",
    "choice", "oldest", choices=("oldest", "random"),
)  # fmt: skip
STORE_ALL = Param(
    "store_all", "Store all", "Store an example even if its weight is 0, as the thesis does.",
    "switch", False,
)  # fmt: skip

SPECS = (
    LearnerSpec(
        "kogd",
        "Kernel OGD",
        UNBOUNDED,
        "Gradient descent that stores an example with each step, and never forgets one.",
        (*KERNEL_PARAMS, LOSS, SCHEDULE, STEP),
        Kogd,
        unbounded=True,
    ),
    LearnerSpec(
        "bkogd",
        "Budget kernel OGD",
        BUDGETED,
        "Kernel gradient descent that drops its oldest example, or one chosen at random.",
        (BUDGET, *KERNEL_PARAMS, LOSS, SCHEDULE, HALF_STEP, DISCARD, STORE_ALL),
        Kogd,
        is_random=_discards_at_random,
    ),
)
