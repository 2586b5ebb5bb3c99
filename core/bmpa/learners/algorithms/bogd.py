"""Bounded online gradient descent: BOGD and BOGD++.

Source: Zhao, Wang, Wu, Jin and Hoi, "Fast Bounded Online Gradient Descent Algorithms for Scalable
Kernel-Based Online Learning", ICML, 2012. Its λ is `decay` here, and its γ is `cap`.
"""

from functools import partial
from typing import NamedTuple

from bmpa.errors import BmpaError
from bmpa.learners.base import BUDGETED, LearnerSpec, Setup, always_random
from bmpa.learners.compiler.jit import inlined
from bmpa.learners.driver import Driver
from bmpa.learners.kernel_learner import KernelLearner
from bmpa.learners.operations.gradient import Descent, descent_from, gradient
from bmpa.learners.operations.log import StepLog, new_log
from bmpa.learners.operations.margin import (
    best_other,
    predict_and_suffer_loss,
)
from bmpa.learners.operations.sampling import draw_rank, drop_probabilities, enlarge_others
from bmpa.learners.operations.store import (
    Store,
    add_example_with_row,
    drop,
    scale_weights,
    scores,
    size,
)
from bmpa.learners.params import (
    BUDGET,
    HALF_STEP,
    KERNEL_PARAMS,
    LOSS,
    Param,
)
from bmpa.types import Floats


class BogdModel(NamedTuple):
    """The parameters and the arrays that the step works on."""

    descent: Descent
    budget: int
    weighted: bool  # BOGD++
    decay: float
    cap: float
    seed: int
    store: Store
    log: StepLog


@inlined
def step(model: BogdModel, x: Floats, y: int) -> None:
    """Predict the class of x, and then learn that it is y."""
    f = scores(model, x)
    rival = best_other(f, y)
    loss = predict_and_suffer_loss(model, f, y, rival)
    g = gradient(model, f, y, rival, loss)
    eta = model.descent.step
    if model.decay > 0.0:
        scale_weights(model, 1.0 - eta * model.decay)
    if g[y] > 0.0:
        add_example_with_row(model, x, eta, g)
        if size(model) > model.budget:
            drop_without_bias(model, model.budget)  # any but the newcomer


@inlined
def drop_without_bias(model: BogdModel, candidates: int) -> None:
    """Drop one of the oldest `candidates` at random, and enlarge the others to make up for it."""
    p = drop_probabilities(model, candidates, model.weighted)
    q = draw_rank(model, p)
    enlarge_others(model, p, q, model.cap * model.descent.step)
    drop(model, q)


class Bogd(KernelLearner):
    """Kernel gradient descent that drops a random example. If `weighted`, it is BOGD++."""

    driver = Driver(step)

    def __init__(self, weighted: bool, setup: Setup) -> None:
        super().__init__(setup)
        self.weighted = weighted
        self.descent = descent_from(self.params, 0.5 / setup.mean_self_kernel)
        eta = self.descent.step
        decay = float(self.params["decay"])
        if eta * decay >= 1.0:
            raise BmpaError(f"step × decay must be below 1, not {eta:.4g} × {decay:.4g}")

    def _model(self) -> BogdModel:
        decay = float(self.params["decay"])
        cap = float(self.params["cap"])
        return BogdModel(
            self.descent, self.budget, self.weighted, decay, cap, self.seed, self.store, new_log()
        )

    def _evict(self, model: BogdModel) -> None:
        drop_without_bias(model, self.support_size)


CAP = Param(
    "cap", "Cap", "How many times the step a weight may reach as it is scaled up.",
    "float", 2.0, 1.0, 1e6, log=True, slider=(1.0, 16.0),
)  # fmt: skip
DECAY = Param(
    "decay", "Decay λ", "Every example shrinks all weights by the factor 1 − η λ.",
    "float", 0.0, 0.0, 1e12, slider=(0.0, 0.02),
)  # fmt: skip
PARAMS = (BUDGET, *KERNEL_PARAMS, LOSS, HALF_STEP, CAP, DECAY)

SPECS = tuple(
    LearnerSpec(
        name, title, BUDGETED, summary, PARAMS, partial(Bogd, weighted), is_random=always_random
    )
    for weighted, name, title, summary in (
        (False, "bogd", "BOGD", "Drops a random example, and enlarges the rest to compensate."),
        (True, "bogd++", "BOGD++", "Like BOGD, but a lighter example is likelier to be dropped."),
    )
)
