"""The check of a lesson's claims, by running its experiments."""

import math
import operator
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from itertools import pairwise
from typing import NamedTuple

from bmpa.errors import BmpaError
from bmpa.lessons.claim_measures import MEASURES
from bmpa.lessons.comparisons import Comparison, Term
from bmpa.lessons.lesson import Claim, Lesson, Page
from bmpa.lessons.sandbox_pages import SANDBOX_MEASURES, measure_sandbox
from bmpa.run.experiment import Experiment
from bmpa.run.run import Run
from bmpa.run.stream import open_stream
from bmpa.types import Progress

_SIGNS: dict[str, Callable[[float, float], bool]] = {
    "<": operator.lt,
    ">": operator.gt,
    "=": partial(math.isclose, abs_tol=1e-6),
}
_CHECKPOINT_BYTES = 4_000_000
_SECONDS_BETWEEN_REPORTS = 0.1  # of progress, which is also the chance to cancel


class ClaimResult(NamedTuple):
    """Whether one comparison of a claim holds, and what was measured."""

    page: int  # from 1
    says: str
    holds: bool
    detail: str

    def __str__(self) -> str:
        return f"Page {self.page}, “{self.says}”: {self.detail}"


def check_claims(
    lesson: Lesson, seed: int | None = None, progress: Progress | None = None
) -> list[ClaimResult]:
    """Return a result for each comparison in the lesson.

    With a `seed`, the experiments run on that one, and claims about one particular example are
    skipped. If a lane uses a plugin, the experiments run in a child process.
    """
    from bmpa.learners.user.plugin import call_isolated

    experiments = [experiment for page in lesson.pages for experiment in page.experiments]
    learners = [lane.learner for experiment in experiments for lane in experiment.lanes]
    return call_isolated(learners, partial(_check_claims, lesson, seed), progress)


def _check_claims(lesson: Lesson, seed: int | None, progress: Progress) -> list[ClaimResult]:
    results = []
    checker = _ClaimChecker(seed, progress)
    for number, page in enumerate(lesson.pages, 1):
        checker.fraction_done = (number - 1) / len(lesson.pages)
        for claim in page.claims:
            if claim.says not in page.words:
                results.append(ClaimResult(number, claim.says, False, "the page does not say this"))
            elif seed is None or claim.any_seed:
                for comparison in claim.checks:
                    holds, detail = checker.check(comparison, claim, page.at_end)
                    results.append(ClaimResult(number, claim.says, holds, detail))
    return results


class _ClaimChecker:
    """A checker that keeps each experiment's runs, because most are measured more than once."""

    def __init__(self, seed: int | None, progress: Progress) -> None:
        self._seed = seed
        self._progress = progress
        self._runs: dict[str, list[Run]] = {}
        self.fraction_done = 0.0

    def check(self, comparison: Comparison, claim: Claim, page: Page) -> tuple[bool, str]:
        """Return whether the comparison holds, and a sentence with the measured values."""
        try:
            values = [self._value(term, claim, page) for term in comparison.terms]
        except BmpaError as error:
            return False, f"{comparison.text} cannot be measured: {error}"
        holds = True
        measured = f"{values[0]:.4g}"
        for sign, (left, right) in zip(comparison.signs, pairwise(values), strict=True):
            holds = holds and bool(_SIGNS[sign](left, right))
            measured += f" {sign} {right:.4g}"
        return holds, f"{comparison.text} comes to {measured}"

    def _value(self, term: Term, claim: Claim, page: Page) -> float:
        if not term.measure:
            return term.factor
        if term.measure in SANDBOX_MEASURES:
            return term.factor * measure_sandbox(term.measure, page.sandbox, example=term.lane)
        runs = self._runs_of(claim.other if term.of_other and claim.other else page.experiment)
        if term.lane >= len(runs):
            raise BmpaError(f"there is no lane {term.lane + 1}")
        run = runs[term.lane]
        until = min(page.stop, len(run.stream)) if term.until is None else term.until
        if not term.after < until <= len(run.stream):
            raise BmpaError(f"step {until:,} is not among the stream's 1 to {len(run.stream):,}")
        run.approach(until)
        while run.step < until:
            run.advance(min(until - run.step, run.steps_in(_SECONDS_BETWEEN_REPORTS)))
            self._progress(self.fraction_done)
        return term.factor * MEASURES[term.measure](run, term.after)

    def _runs_of(self, experiment: Experiment) -> list[Run]:
        if self._seed is not None:
            experiment = replace(experiment, seed=self._seed)
        key = repr(experiment)  # an Experiment holds dicts, so it cannot be hashed
        if key not in self._runs:
            stream = open_stream(experiment)
            plans = map(stream.experiment.plan, experiment.lanes)
            self._runs[key] = [Run(stream, plan, _CHECKPOINT_BYTES) for plan in plans]
        return self._runs[key]
