"""The mistake bound of Wu, Lu and Hang (2020), their Theorem 1.

For any fixed comparator g, mistakes ≤ Σ ℓ² ≤ (T1 + T2 + T3)², where

    T1 = R √(2 ‖g‖²)        T2 = 2 √(Σ ℓ(g)²)        T3 = 2 R √(‖g‖ Σ e)

The theorem takes k(x, x) = R² throughout. Where it varies, the same proof goes through with R² its
largest value and each ℓ(g)² counted R² / k(x, x) times, and that is what is computed.
"""

from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from bmpa.errors import BmpaError
from bmpa.learners.operations.kernels import kernel_from
from bmpa.learners.registry import LEARNERS
from bmpa.learners.user.plugin import call_isolated
from bmpa.run.experiment import LanePlan
from bmpa.run.run import Run
from bmpa.run.stream import Stream
from bmpa.study.comparator import Comparator, fit_comparators
from bmpa.types import Floats, Ints, Progress

_SLACK = 1 + 1e-5  # allows for rounding
_RUN_SHARE = 0.2  # of the progress; fitting the comparators takes the rest


@dataclass(frozen=True)
class Bound:
    """The theorem's numbers for the stream up to each of `steps`."""

    steps: Ints
    mistakes: Ints
    squared_loss: Floats
    terms: tuple[Floats, Floats, Floats]
    comparator: Comparator

    @property
    def total(self) -> Floats:
        """The bound on the number of mistakes, (T1 + T2 + T3)²."""
        total: Floats = np.sum(self.terms, axis=0) ** 2
        return total

    @property
    def rate(self) -> float:
        """The bound on the final mistake rate. Above 1 it says nothing."""
        return float(self.total[-1] / self.steps[-1])

    @property
    def holds(self) -> bool:
        """Whether both inequalities hold at every step."""
        squared_loss = self.squared_loss * _SLACK
        total = self.total * _SLACK**2
        return bool(np.all(self.mistakes <= squared_loss) and np.all(squared_loss <= total))


class Bounds(NamedTuple):
    """The same theorem for two comparators."""

    least_loss: Bound  # with the comparator that the paper asks for
    tightest: Bound  # with the fitted one that gives the lowest bound


def why_no_bound(plan: LanePlan) -> str:
    """Return a sentence that says why the lane has no bound, or "" if it has one."""
    spec = LEARNERS.get(plan.learner)
    if spec is None or spec.bound is None:
        return "The theorem covers only MPA and BMPA."
    return spec.bound(plan.params)


def compute_bounds(stream: Stream, plan: LanePlan, progress: Progress = lambda _: None) -> Bounds:
    """Run the lane, fit comparators to its stream, and return the bounds that they give."""
    if reason := why_no_bound(plan):
        raise BmpaError(reason)
    if not len(stream) or len(stream.classes) < 2:
        raise BmpaError("The bound needs examples, and at least two classes.")
    return call_isolated([plan.learner], partial(_compute_bounds, stream, plan), progress)


def _compute_bounds(stream: Stream, plan: LanePlan, progress: Progress) -> Bounds:
    run = Run(stream, plan)
    run.finish(lambda done: progress(_RUN_SHARE * done))
    comparators = comparators_for(
        stream, plan, lambda done: progress(_RUN_SHARE + (1 - _RUN_SHARE) * done)
    )
    return best_bounds(run, comparators)


def comparators_for(stream: Stream, plan: LanePlan, progress: Progress) -> list[Comparator]:
    """Return comparators fitted to the stream with the lane's kernel."""
    kernel = kernel_from(plan.params)
    return fit_comparators(stream.x, stream.y, len(stream.classes), kernel, progress)


def best_bounds(run: Run, comparators: list[Comparator]) -> Bounds:
    """Return the bound of the comparator with the least loss, and the lowest bound."""
    bounds = bounds_of(run, comparators)
    least_loss = min(bounds, key=lambda bound: float(bound.comparator.squared_loss[-1]))
    return Bounds(least_loss, min(bounds, key=lambda bound: bound.rate))


def bounds_of(run: Run, comparators: list[Comparator]) -> list[Bound]:
    """Return a finished run's bound for each comparator, all measured on its stream."""
    steps = comparators[0].steps
    trace = run.trace
    pieces = np.split(trace.record.loss, steps[:-1])
    squared_loss = np.cumsum([np.square(piece, dtype=np.float64).sum() for piece in pieces])
    bounds = []
    for g in comparators:
        t1 = np.full(len(steps), g.radius * np.sqrt(2 * g.squared_norm))
        t2 = 2 * np.sqrt(g.squared_loss)
        t3 = 2 * g.radius * np.sqrt(np.sqrt(g.squared_norm) * trace.total_error[steps])
        bounds.append(Bound(steps, trace.mistakes[steps], squared_loss, (t1, t2, t3), g))
    return bounds
