"""BMPA with a removal rule that the user wrote in Python.

The equation numbers are those of bmpa.py. Compiled code cannot call the rule, so the step pauses
when one example too many is stored, and the learner finishes it.
"""

import math
from typing import NamedTuple, Protocol

import numpy as np

from bmpa.learners.algorithms import bmpa
from bmpa.learners.algorithms.bmpa import step as bmpa_step
from bmpa.learners.base import Eviction, Setup, why_theorem_fails
from bmpa.learners.budget_learner import BudgetedPaLearner
from bmpa.learners.compiler.jit import inlined
from bmpa.learners.driver import Driver
from bmpa.learners.operations.arrays import padded
from bmpa.learners.operations.cholesky import Factor
from bmpa.learners.operations.gram import delete_from_gram, extend_gram
from bmpa.learners.operations.log import StepLog, new_log, pause
from bmpa.learners.operations.store import OLDEST, Store, size
from bmpa.learners.record import Record
from bmpa.types import Floats, Ints

PARAMS = bmpa.PARAMS
BOUND = why_theorem_fails


class RemovalRule(Protocol):
    """A cost for each stored example, and the choice of the one to remove."""

    def __call__(self, examples: Floats, weights: Floats, ages: Ints, gram: Floats) -> Floats:
        """Return the cost of removing each example, from the oldest to the newest."""

    def cheapest(self, costs: Floats) -> int:
        """Return the index of the least cost."""


class UserRuleModel(NamedTuple):
    """A BmpaModel with the Gram matrix."""

    rule: int  # never asked
    budget: int  # one more than the learner's
    cap: float
    project: bool
    seed: int
    store: Store
    factor: Factor
    gram: Floats
    log: StepLog


@inlined
def step(model: UserRuleModel, x: Floats, y: int) -> None:
    """Predict the class of x, and then learn that it is y, up to the removal."""
    # With room for one more example, BMPA's step stops after its update.
    bmpa_step(model, x, y)  # type: ignore[arg-type]
    if model.log.slot >= 0:  # x was stored
        extend_gram(model)
        if size(model) == model.budget:
            pause(model)


class PluginLearner(BudgetedPaLearner):
    """BMPA that asks a Python function which example to remove."""

    driver = Driver(step)

    def __init__(self, rule: RemovalRule, setup: Setup) -> None:
        super().__init__(setup)
        self._rule = rule
        # It follows from the examples, and only saves the rule's time, so it is not charged for.
        self._gram: Floats = np.zeros((0, 0))

    def warm_up(self) -> None:
        """Compile without asking the rule, whose errors belong to the run."""
        spare = self.copy()
        spare.budget = self.support_size + 2
        spare.learn(np.ones((1, self.features)), np.zeros(1, np.int32))
        spare.scores(np.ones((1, self.features)))
        if spare.support_size:
            spare._remove(spare._model(), OLDEST)

    def _resize(self, capacity: int) -> None:
        super()._resize(capacity)
        n = self.support_size
        self._gram = padded(self._gram[:n, :n], capacity, capacity)

    def _model(self) -> UserRuleModel:
        cap = float(self.params.get("cap", math.inf))
        project = bool(self.params["project"])
        return UserRuleModel(
            bmpa.RULE_O,
            self.budget + 1,
            cap,
            project,
            self.seed,
            self.store,
            self.factor,
            self._gram,
            new_log(),
        )

    def _run(self, x: Floats, y: Ints, first: int, record: Record) -> int:
        model = self._model()
        done = 0
        while done < len(y):
            done = self.driver.resume(model, x, y, first, record, done)
            if self.support_size > self.budget:
                t = done - 1
                q = self._cheapest(self.budget, first + t)  # any but the newcomer
                record.slot[t] = self.store.order[q]
                record.removed[t], record.error[t] = self._remove(model, q)  # (23b)
        self.tau = float(model.log.tau)
        return done

    def _evict(self, model: UserRuleModel) -> None:
        self._remove(model, self._cheapest(self.support_size, self.steps))

    def _remove(self, model: UserRuleModel, rank: int) -> Eviction:
        delete_from_gram(self._gram, self.support_size, rank)
        return super()._remove(model, rank)

    def _cheapest(self, candidates: int, now: int) -> int:
        """Return the rank that the rule removes at the step `now`, among the oldest candidates."""
        n = self.support_size
        slots = self.store.order[:n]
        examples = self.store.points.T[slots]
        weights = self.store.weights.T[slots]
        ages = now - self.store.ids[slots]
        costs = self._rule(examples, weights, ages, self._gram[:n, :n].copy())
        return self._rule.cheapest(costs[:candidates])
