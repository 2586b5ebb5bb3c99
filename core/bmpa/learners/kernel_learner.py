"""The base classes of the learners that store examples."""

import copy

import numpy as np

from bmpa.errors import BmpaError
from bmpa.learners.base import Eviction, Learner, Setup, Support
from bmpa.learners.operations.arrays import carried_over
from bmpa.learners.operations.cholesky import new_factor
from bmpa.learners.operations.kernels import KERNEL_NAMES, kernel_from
from bmpa.learners.operations.log import Model
from bmpa.learners.operations.store import new_store, score_rows
from bmpa.learners.predictor import Predictor
from bmpa.learners.record import Record
from bmpa.types import Floats, Ints

NO_BUDGET = 2**31 - 1
LARGEST_FACTOR = 20_000  # examples; their Cholesky factor takes 3.2 GB
_FIRST_CAPACITY = 128
_FEWEST_FREE_SLOTS = 32


class KernelLearner(Learner):
    """A learner with a support set. Its arrays grow as examples are stored."""

    most_over_budget = 1  # how many examples too many it holds in the middle of a step

    def __init__(self, setup: Setup) -> None:
        super().__init__(setup)
        self.kernel = kernel_from(setup.params)
        self.budget = int(setup.params.get("budget", NO_BUDGET))
        self.store = new_store(self.kernel, self.features, self.classes, 0)

    @property
    def support_size(self) -> int:
        return int(self.store.size[0])

    @property
    def block_size(self) -> int:
        return self.driver.block_size(self.store)

    def warm_up(self) -> None:
        """Compile learning, scoring and cutting the budget."""
        spare = self.copy()
        x = np.ones((1, self.features))
        spare.widen(self.features, self.classes + 1)  # a class never seen is a sure mistake
        spare.learn(x, np.array([self.classes]))
        spare.scores(x)
        spare.set_budget(max(0, spare.support_size - 1))

    def warm_up_removal(self) -> None:
        """Compile cutting the budget but not learning, by removing an example of zeros."""
        spare = self.copy()
        spare._make_room(1)
        spare.store.size[0] += 1
        spare.set_budget(self.support_size)

    def support_view(self) -> Support:
        """Return the stored examples. All but their points are copied."""
        n = self.support_size
        points = self.store.points[:, :n].T
        weights = self.store.weights[:, :n].T.copy()
        return Support(self.store.ids[:n].copy(), points, weights, self.kernel)

    def predictor(self) -> Predictor:
        """Return the stored examples and the weights that predict, with the kernel."""
        support = self.support_view()
        kind, gamma, degree = support.kernel
        points = support.mapped(support.points).copy()
        name = KERNEL_NAMES[kind]
        return Predictor(name, points, support.weights, gamma, degree, support.feature_map)

    def set_budget(self, budget: int) -> list[Eviction]:
        """Keep to `budget` from now on, and remove examples until they fit."""
        if self.budget == NO_BUDGET:
            return []
        self.params["budget"] = self.budget = budget
        evictions = []
        while self.support_size > budget:
            model = self._model()
            model.log.step = self.steps + self.support_size  # gives each its own random draw
            self._evict(model)
            evictions.append(Eviction.logged_in(model))
        return evictions

    def widen(self, features: int, classes: int) -> None:
        """Make room for further features and classes."""
        self.features = features
        self.classes = classes
        self._resize(len(self.store.ids))

    def memory_bytes(self) -> int:
        """Return the size of the stored examples and their weights."""
        return 8 * self.support_size * (self.features + self.classes)

    def memory_bytes_when_full(self) -> int:
        """Return what `memory_bytes` says when `support_size` has reached the budget."""
        full = copy.copy(self)
        full.store = self.store._replace(size=np.array([self.budget]))
        return full.memory_bytes()

    def _learn(self, x: Floats, y: Ints, record: Record) -> None:
        done = 0
        while done < len(y):
            stop = done + self._make_room(len(y) - done)
            part = record if stop - done == len(y) else record.part(done, stop)
            done += self._run(x[done:stop], y[done:stop], self.steps + done, part)

    def _make_room(self, wanted: int) -> int:
        """Grow the arrays if need be, and return how many of the wanted steps are sure to fit."""
        size = self.support_size
        capacity = len(self.store.ids)
        # Few free slots would mean many short calls of the driver.
        is_nearly_full = capacity - size < max(_FEWEST_FREE_SLOTS, size // 16)
        if capacity <= self.budget and is_nearly_full:
            capacity = min(self.budget + 1, max(_FIRST_CAPACITY, size + size // 2))
        if capacity > self.budget:
            capacity = max(capacity, self.budget + self.most_over_budget)
        if capacity != len(self.store.ids):
            self._resize(capacity)
        return wanted if capacity > self.budget else min(wanted, capacity - size)

    def _resize(self, capacity: int) -> None:
        store = new_store(self.kernel, self.features, self.classes, capacity)
        self.store = carried_over(self.store, store)

    def _scores(self, x: Floats, out: Floats) -> None:
        score_rows(self.store, x, out)

    def _evict(self, model: Model) -> None:
        """Remove one example after a cut in the budget. A learner with a budget overrides this."""
        raise NotImplementedError


class ProjectingLearner(KernelLearner):
    """A learner that also keeps the Cholesky factor of its stored examples' Gram matrix.

    With `tracks_inverse` it keeps the diagonal of that matrix's inverse too, for `least_error`.
    """

    def __init__(self, setup: Setup, tracks_inverse: bool = False) -> None:
        super().__init__(setup)
        self.factor = new_factor(0, tracks_inverse)

    def memory_bytes(self) -> int:
        """Return the size of the stored examples, their weights and the factor's triangle."""
        n = self.support_size
        return super().memory_bytes() + 8 * (n * (n + 1) // 2)

    def _resize(self, capacity: int) -> None:
        if self.support_size > LARGEST_FACTOR:
            raise BmpaError(f"projecting is limited to {LARGEST_FACTOR:,} stored examples")
        super()._resize(capacity)
        self.factor = carried_over(self.factor, new_factor(capacity, self.factor.tracks_inverse))
