"""The stages in which a learner may show one of its steps."""

import math
from dataclasses import dataclass
from enum import IntEnum
from typing import NamedTuple, Protocol, runtime_checkable

import numpy as np

from bmpa.learners.base import Learner
from bmpa.learners.operations.kernels import kernel_from, self_kernels
from bmpa.learners.record import Record
from bmpa.types import Floats, Ints

MOST_RANKED = 2_000  # stored examples; ranking them all takes O(B³)


class Stage(IntEnum):
    """One part of a step. The values give their order."""

    PREDICT = 0
    UPDATE = 1
    REMOVE = 2
    PROJECT = 3


class ExampleScores(NamedTuple):
    """How a model sees one example. A lone class has no rival, margin or loss."""

    by_class: Floats
    rival: int | None
    margin: float
    loss: float  # the hinge


class Update(NamedTuple):
    """The passive-aggressive update of a step, before any removal."""

    tau: float  # 0 in a passive step
    uncapped_tau: float  # what τ would be without a cap
    self_kernel: float
    cap: float | None
    model: Learner
    scores: ExampleScores


class Costs(NamedTuple):
    """The examples that may be removed, the cheapest to project first."""

    ids: Ints
    projected: Floats  # the error of removing each with projection
    dropped: Floats  # the error without projection
    picks: dict[str, int]  # the id that each built-in rule would remove, by the learner's name
    symbols: dict[str, str]  # the paper's letter for each of those rules


class Triangle(NamedTuple):
    """The right triangle of a projection. Its sides are norms of functions."""

    removed: float  # the hypotenuse, ‖a_q‖ √k_qq, which is also the error of dropping
    expressed: float  # the base, ‖a_q‖ √(k_qᵀ K⁻¹ k_q), which the other examples can take over
    error: float  # the height, which they cannot

    def error_at(self, progress: float) -> float:
        """Return the error on the way from dropping (`progress` 0) to projecting (1)."""
        return math.hypot((1 - progress) * self.expressed, self.error)


class Removal(NamedTuple):
    """Both ways of removing an example q. The learner took one of them."""

    weight: float  # ‖a_q‖
    self_kernel: float
    distance: float  # of q from the span of the others
    dropped: Learner
    drop_error: float
    projected: Learner
    projection_error: float
    expressed: float  # the norm of what projecting gives to the remaining examples
    remaining_ids: Ints  # the largest share first
    shares: Floats  # β: the weights of each remaining example grow by its share times a_q

    @property
    def triangle(self) -> Triangle:
        """The removed term, its projection and the error."""
        return Triangle(self.drop_error, self.expressed, self.projection_error)


@dataclass(frozen=True)
class Stages:
    """The parts of one step. A learner without a budget has only the update."""

    update: Update
    projects: bool | None = None  # None unless it removes as BMPA does
    costs: Costs | None = None  # None also if there is nothing, or too much, to rank
    removal: Removal | None = None


@runtime_checkable
class ShowsStages(Protocol):
    """A learner whose step the Step page can take apart."""

    def stages(self, x: Floats, y: int, after: Learner, record: Record) -> Stages:
        """Return the stages of this learner's next step.

        A copy has already taken that step on the example (x, y). `after` is that copy, and
        `record` has its one entry. Neither learner is changed.
        """


def example_scores(learner: Learner, x: Floats, y: int) -> ExampleScores:
    """Return how the learner sees the example x with the label y."""
    scores = learner.scores(x[None])[0]
    if len(scores) < 2:
        return ExampleScores(scores, None, 0.0, 0.0)
    others = scores.copy()
    others[y] = -np.inf
    rival = int(others.argmax())
    margin = float(scores[y] - scores[rival])
    return ExampleScores(scores, rival, margin, max(0.0, 1.0 - margin))


def update_stage(before: Learner, updated: Learner, x: Floats, y: int) -> Update:
    """Return the update by which `before` became `updated`, with the τ that the learner reports."""
    self_kernel = float(self_kernels(kernel_from(before.params), np.array([x @ x]))[0])
    cap = None
    uncapped_tau = updated.tau
    if "cap" in before.params:
        cap = float(before.params["cap"])
        uncapped = before.copy()
        del uncapped.params["cap"]
        uncapped.learn(x[None], np.array([y]))
        uncapped_tau = uncapped.tau
    scores = example_scores(updated, x, y)
    return Update(updated.tau, uncapped_tau, self_kernel, cap, updated, scores)
