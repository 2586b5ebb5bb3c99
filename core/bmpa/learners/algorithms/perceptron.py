"""The multiclass kernel Perceptron, and RBP, its form with a budget.

Sources: Crammer and Singer, "Ultraconservative Online Algorithms for Multiclass Problems", JMLR,
2003. Cavallanti, Cesa-Bianchi and Gentile, "Tracking the Best Hyperplane with a Simple Budget
Perceptron", Machine Learning, 2007.
"""

from typing import NamedTuple

from bmpa.learners.base import BUDGETED, UNBOUNDED, LearnerSpec, always_random
from bmpa.learners.compiler.jit import inlined
from bmpa.learners.driver import Driver
from bmpa.learners.kernel_learner import KernelLearner
from bmpa.learners.operations.draws import random_rank
from bmpa.learners.operations.log import StepLog, new_log
from bmpa.learners.operations.margin import (
    best_other,
    is_mistake,
    predict_and_suffer_loss,
)
from bmpa.learners.operations.store import (
    Store,
    add_example,
    drop,
    scores,
    size,
)
from bmpa.learners.params import (
    BUDGET,
    KERNEL_PARAMS,
)
from bmpa.types import Floats


class PerceptronModel(NamedTuple):
    """The parameters and the arrays that the step works on."""

    budget: int
    seed: int
    store: Store
    log: StepLog


@inlined
def step(model: PerceptronModel, x: Floats, y: int) -> None:
    """Predict the class of x, and then learn that it is y."""
    f = scores(model, x)
    rival = best_other(f, y)
    predict_and_suffer_loss(model, f, y, rival)
    if is_mistake(model, y):
        add_example(model, x, y, rival, 1.0)
        if size(model) > model.budget:
            drop(model, random_rank(model, model.budget))  # any but the newcomer


class Perceptron(KernelLearner):
    """A learner that stores each example that it gets wrong, with or without a budget."""

    driver = Driver(step)

    def _model(self) -> PerceptronModel:
        return PerceptronModel(self.budget, self.seed, self.store, new_log())

    def _evict(self, model: PerceptronModel) -> None:
        drop(model, random_rank(model, self.support_size))


SPECS = (
    LearnerSpec(
        "perceptron",
        "Perceptron",
        UNBOUNDED,
        "Stores every example that it gets wrong, and never forgets one.",
        KERNEL_PARAMS,
        Perceptron,
        unbounded=True,
    ),
    LearnerSpec(
        "rbp",
        "Budget Perceptron",
        BUDGETED,
        "A Perceptron that makes room by dropping an example chosen at random.",
        (BUDGET, *KERNEL_PARAMS),
        Perceptron,
        is_random=always_random,
    ),
)
