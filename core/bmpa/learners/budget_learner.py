"""What BMPA shares with a user's removal rule: removing an example, and a step's stages."""

import numpy as np

from bmpa.learners.base import Eviction, Learner
from bmpa.learners.kernel_learner import ProjectingLearner
from bmpa.learners.operations.log import Model
from bmpa.learners.operations.projection import (
    inverse_diagonal,
    last_shares,
    least_error,
    remove_and_project,
)
from bmpa.learners.operations.store import OLDEST, smallest_weight
from bmpa.learners.record import Record
from bmpa.learners.stages import MOST_RANKED, Costs, Removal, Stages, update_stage
from bmpa.types import Floats

_SYMBOLS = {"bmpa-o": "O", "bmpa-s": "S", "bmpa-p": "P"}


class BudgetedPaLearner(ProjectingLearner):
    """A learner that makes MPA's update, and then removes an example and projects it."""

    def stages(self, x: Floats, y: int, after: Learner, record: Record) -> Stages:
        """Return the update, the cost of removing each example, and the removal if there is one."""
        # With room for one more example, the step stops after its update.
        roomy = self.copy()
        roomy.set_budget(self.budget + 1)
        updated = roomy.copy()
        updated.learn(x[None], np.array([y]))
        updated.budget = updated.params["budget"] = self.budget
        removal = None
        if record.removed[0] >= 0:
            removal = updated._removal(int(record.removed[0]), after, float(record.error[0]))
        candidates = self.support_size  # all but the newcomer
        update = update_stage(roomy, updated, x, y)
        return Stages(update, bool(self.params["project"]), updated._costs(candidates), removal)

    def _remove(self, model: Model, rank: int) -> Eviction:
        """Remove the example of this rank, through a model of this learner."""
        remove_and_project(model, rank)
        return Eviction.logged_in(model)

    def _costs(self, candidates: int) -> Costs | None:
        """Return what it would cost to remove each of the oldest `candidates`."""
        if candidates == 0 or self.support_size > MOST_RANKED:
            return None
        diagonal = inverse_diagonal(self.factor, self.support_size)
        model = self._model()._replace(factor=self.factor._replace(inverse_diagonal=diagonal))
        ranks = {
            "bmpa-o": OLDEST,
            "bmpa-s": smallest_weight(model, candidates),
            "bmpa-p": least_error(model, candidates),
        }
        slots = self.store.order[:candidates]
        ids = self.store.ids[slots]
        squares = self.store.squares[slots]  # as the rules have just worked them out
        squared_errors = squares / diagonal[:candidates]
        order = np.argsort(squared_errors, kind="stable")
        projected = np.sqrt(np.maximum(squared_errors, 0.0))
        dropped = np.sqrt(squares * self.store.self_kernel[slots])
        picks = {name: int(ids[rank]) for name, rank in ranks.items()}
        return Costs(ids[order], projected[order], dropped[order], picks, dict(_SYMBOLS))

    def _removal(self, example: int, after: Learner, error: float) -> Removal:
        """Remove this example in both ways. `after` and `error` are what the real step gave."""
        removal = self.removal_of(example)
        # The way that was taken shows the run's own numbers, to the last bit.
        if self.params["project"]:
            return removal._replace(projected=after, projection_error=error)
        return removal._replace(dropped=after, drop_error=error)

    def costs_of_all(self) -> Costs | None:
        """Return what it would cost to remove each stored example, the newest too."""
        return self._costs(self.support_size)

    def removal_of(self, example: int) -> Removal:
        """Remove a stored example in both ways, from copies of this learner."""
        slots = self.store.order[: self.support_size]
        rank = int(np.flatnonzero(self.store.ids[slots] == example)[0])

        dropping = self.copy()
        drop = dropping._remove(dropping._model()._replace(project=False), rank)
        projecting = self.copy()
        model = projecting._model()._replace(project=True)
        projection = projecting._remove(model, rank)

        shares = last_shares(model)
        order = np.argsort(-np.abs(shares), kind="stable")
        # At x_q, projecting gives back the scores a_q (k_q · β). Times a_q, that is the square
        # of the projection's norm.
        weights = self.store.weights[:, slots[rank]]
        point = self.store.points[:, slots[rank]][None]
        given_back = projecting.scores(point)[0] - dropping.scores(point)[0]
        return Removal(
            weight=float(np.linalg.norm(weights)),
            self_kernel=float(self.store.self_kernel[slots[rank]]),
            distance=float(model.log.distance),
            dropped=dropping,
            drop_error=drop.error,
            projected=projecting,
            projection_error=projection.error,
            expressed=float(np.sqrt(max(weights @ given_back, 0.0))),
            remaining_ids=projecting.store.ids[order],
            shares=shares[order],
        )


def partly_projected(removal: Removal, progress: float) -> Learner:
    """Return the model on the straight way from dropping (`progress` 0) to projecting (1)."""
    dropped, learner = removal.dropped, removal.projected.copy()
    assert isinstance(dropped, BudgetedPaLearner) and isinstance(learner, BudgetedPaLearner)
    weights = learner.store.weights[:, : learner.support_size]
    weights *= progress
    weights += (1 - progress) * dropped.store.weights[:, : learner.support_size]
    return learner
