"""The sandbox: a few examples on a line, with places and weights set by hand.

They are put into a real BMPA learner, which then works out every cost, pick and projection.
"""

import math
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple, get_args

import numpy as np

from bmpa.learners.budget_learner import BudgetedPaLearner
from bmpa.learners.registry import LEARNERS
from bmpa.learners.stages import Costs, Removal

SandboxPart = Literal["costs", "curves", "imitation", "triangle"]

FEWEST_EXAMPLES, MOST_EXAMPLES = 2, 8
FARTHEST_PLACE = 1.0  # from 0, either way
LARGEST_WEIGHT = 1.0  # of either sign
LEAST_GAMMA, MOST_GAMMA = 1.0, 256.0
# The weights of the two classes are −w / √2 and w / √2, so f_1 − f_0 gets a bump of height √2 w.
HEIGHT_PER_WEIGHT = math.sqrt(2)


class SandboxExample(NamedTuple):
    """A stored example of one feature and two classes."""

    place: float
    weight: float  # ‖a‖, which is negative if the example speaks for the first class


# The three rules pick three different ones of these, and rule P a heavy one.
_FIRST_EXAMPLES = (
    SandboxExample(-0.74, -0.8),
    SandboxExample(-0.3, 0.55),
    SandboxExample(-0.12, 0.6),
    SandboxExample(0.04, 0.55),
    SandboxExample(0.44, -0.45),
)


@dataclass(frozen=True)
class Sandbox:
    """All that the user, or a lesson, has set on the Sandbox page."""

    examples: tuple[SandboxExample, ...] = _FIRST_EXAMPLES  # the oldest first
    gamma: float = 16.0  # of the Gaussian kernel
    forgotten: int = 2  # the index of the example that is removed
    progress: float = 1.0  # from dropped (0) to projected (1)
    parts: frozenset[str] = frozenset(get_args(SandboxPart))  # what is shown besides the bumps

    def with_example(self, index: int, place: float, weight: float) -> "Sandbox":
        """Return this sandbox with one example changed, as far as the limits allow."""
        examples = list(self.examples)
        examples[index] = SandboxExample(
            min(max(place, -FARTHEST_PLACE), FARTHEST_PLACE),
            min(max(weight, -LARGEST_WEIGHT), LARGEST_WEIGHT),
        )
        return replace(self, examples=tuple(examples))

    def towards(self, end: "Sandbox", fraction: float) -> "Sandbox":
        """Return the sandbox that lies this fraction of the way to `end`."""
        if fraction >= 1 or len(end.examples) != len(self.examples):
            return end
        examples = (1 - fraction) * np.array(self.examples) + fraction * np.array(end.examples)
        return replace(
            end,
            examples=tuple(SandboxExample(*example) for example in examples.tolist()),
            gamma=self.gamma * (end.gamma / self.gamma) ** fraction,
            progress=self.progress + (end.progress - self.progress) * fraction,
        )


class SandboxOutcome(NamedTuple):
    """What the learner makes of a sandbox. An example's id is its index."""

    learner: BudgetedPaLearner  # which holds all the examples
    costs: Costs
    removal: Removal


def work_out(sandbox: Sandbox) -> SandboxOutcome:
    """Return the costs and the removal. The first call compiles, so it is slow."""
    places, weights = np.array(sandbox.examples).T
    count = len(places)
    x = places[:, None]
    learner = LEARNERS["bmpa-p"].create({"budget": count, "gamma": sandbox.gamma}, x, classes=2)
    assert isinstance(learner, BudgetedPaLearner)
    for point in x:
        # Without weights the learner has no margin anywhere, so it is sure to store the point.
        learner.store.weights[:] = 0.0
        learner.learn(point[None], np.zeros(1, np.int32))
    learner.store.weights[:, :count] = np.outer([-0.5, 0.5], HEIGHT_PER_WEIGHT * weights)
    costs = learner.costs_of_all()
    assert costs is not None
    return SandboxOutcome(learner, costs, learner.removal_of(sandbox.forgotten))
