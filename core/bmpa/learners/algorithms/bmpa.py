"""The budgeted passive-aggressive learner, BMPA (Wu, Lu and Hang 2020).

Source: Wu, Lu and Hang, "Budgeted Passive-Aggressive Learning for Online Multiclass
Classification", IEEE Access, 2020. `step` is its Algorithm 1, and the numbers are its equations.
The upper limit on τ (`cap`), the random rule and the choice not to project are additions.

A stored example's rank is its position by age: 0 is the oldest.
"""

import math
from functools import partial
from typing import NamedTuple

from bmpa.learners.base import LearnerSpec, Setup, always_random, never_random, why_theorem_fails
from bmpa.learners.budget_learner import BudgetedPaLearner
from bmpa.learners.compiler.jit import inlined
from bmpa.learners.driver import Driver
from bmpa.learners.operations.cholesky import Factor
from bmpa.learners.operations.draws import random_rank
from bmpa.learners.operations.kernels import SMALLEST_SELF_KERNEL
from bmpa.learners.operations.log import StepLog, new_log
from bmpa.learners.operations.margin import best_other, predict_and_suffer_loss
from bmpa.learners.operations.projection import extend_span, least_error, remove_and_project
from bmpa.learners.operations.store import (
    OLDEST,
    Store,
    add_example,
    scores,
    self_kernel,
    size,
    smallest_weight,
)
from bmpa.learners.params import BUDGET, CAP, KERNEL_PARAMS, PROJECT
from bmpa.types import Floats

RULE_O, RULE_S, RULE_P, RULE_R = range(4)


class BmpaModel(NamedTuple):
    """The parameters and the arrays that the step works on."""

    rule: int
    budget: int
    cap: float
    project: bool
    seed: int
    store: Store
    factor: Factor
    log: StepLog


@inlined
def step(model: BmpaModel, x: Floats, y: int) -> None:
    """Predict the class of x, and then learn that it is y."""
    f = scores(model, x)  # (12)
    rival = best_other(f, y)  # (6)
    loss = predict_and_suffer_loss(model, f, y, rival)  # (3), (4)
    k_xx = self_kernel(model, x)
    if loss > 0.0 and k_xx >= SMALLEST_SELF_KERNEL:
        tau = min(model.cap, loss / (2.0 * k_xx))  # (13c)
        add_example(model, x, y, rival, tau)  # (23a)
        extend_span(model)  # adds x to the Cholesky factor of the Gram matrix
        if size(model) > model.budget:
            q = choose_removal(model, model.budget)  # any but the newcomer
            remove_and_project(model, q)  # (23b)


@inlined
def choose_removal(model: BmpaModel, candidates: int) -> int:
    """Return the rank of the example that the rule removes, among the oldest `candidates`."""
    if model.rule == RULE_O:
        return OLDEST  # (24)
    if model.rule == RULE_P:
        return least_error(model, candidates)  # (25), (26)
    if model.rule == RULE_S:
        return smallest_weight(model, candidates)  # (27)
    return random_rank(model, candidates)


class Bmpa(BudgetedPaLearner):
    """The budgeted passive-aggressive learner, with one of the four removal rules."""

    driver = Driver(step, fast_kernel=True)

    def __init__(self, rule: int, setup: Setup) -> None:
        super().__init__(setup, tracks_inverse=rule == RULE_P)
        self.rule = rule

    def _model(self) -> BmpaModel:
        cap = float(self.params.get("cap", math.inf))
        project = bool(self.params["project"])
        return BmpaModel(
            self.rule, self.budget, cap, project, self.seed, self.store, self.factor, new_log()
        )

    def _evict(self, model: BmpaModel) -> None:
        remove_and_project(model, choose_removal(model, self.support_size))


PARAMS = (BUDGET, *KERNEL_PARAMS, CAP, PROJECT)
FAMILY = "BMPA removal rules"

SPECS = tuple(
    LearnerSpec(
        name,
        title,
        FAMILY,
        summary,
        PARAMS,
        partial(Bmpa, rule),
        bound=why_theorem_fails,
        is_random=always_random if rule == RULE_R else never_random,
    )
    for rule, name, title, summary in (
        (RULE_O, "bmpa-o", "Oldest", "Forgets the example that it has kept longest."),
        (RULE_S, "bmpa-s", "Smallest weight", "Forgets the example with the smallest weight."),
        (RULE_P, "bmpa-p", "Least error", "Forgets the one that the rest can best replace."),
        (RULE_R, "bmpa-r", "Random", "Forgets an example chosen at random."),
    )
)
