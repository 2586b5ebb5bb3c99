"""What the previews and the luck check share: runs that can stop at any moment."""

from collections.abc import Hashable

from bmpa.learners.registry import spec_of
from bmpa.run.experiment import LanePlan
from bmpa.run.run import Run
from bmpa.types import Progress

# A run that is cut short ends at one of these steps, so that its length is a round number.
PREFIXES = (20, 50, 100, 200, 500, 1_000, 2_000, 5_000, 10_000, 20_000, 50_000, 100_000)
_CHUNK_SECONDS = 0.004  # between two chances to cancel


def advance_to(run: Run, step: int, progress: Progress) -> int:
    """Take a run forward to a step in short chunks, and return its mistakes up to there."""
    while run.step < step:
        progress(run.step / step)
        run.advance(min(run.steps_in(_CHUNK_SECONDS), step - run.step))
    return int(run.trace.mistakes[step])


def plan_key(plan: LanePlan) -> Hashable:
    """Return a key that is equal for two plans that give the same run on one stream."""
    build = spec_of(plan.learner).build  # A user's rule that is loaded again has a new one.
    params = frozenset(plan.params.items())
    budgets = frozenset(plan.budgets.items())
    return plan.learner, build, params, plan.seed, plan.memory, budgets, plan.choices
