"""One step of a run, taken again on a copy of its learner to show what happened."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from bmpa.errors import BmpaError
from bmpa.learners.base import Learner, Support
from bmpa.learners.stages import Costs, ExampleScores, Removal, ShowsStages, Update, example_scores
from bmpa.run.run import Run
from bmpa.types import Floats, Ints


class Changes(NamedTuple):
    """How far weights moved, the furthest first: by stored example, or by class."""

    owners: Ints
    sizes: Floats


@dataclass(frozen=True, eq=False)
class StepExplanation:
    """All that is known about one step. It can be pickled.

    The last four fields are the stages of a learner that offers them, and otherwise None.
    """

    step: int  # from 1; the example's id is one less
    label: int
    prediction: int
    before: Learner
    after: Learner  # a cut in the budget at this step comes later still
    scores: ExampleScores
    scores_after: ExampleScores
    stored: bool
    removed: int | None  # the example itself, if it was learned from without being stored
    error: float
    changes: Changes
    shifted: Ints  # the stored examples whose points were moved, as merging does
    evicted: int  # how many a cut in the budget removed, once the step was over
    update: Update | None = None
    projects: bool | None = None
    costs: Costs | None = None
    removal: Removal | None = None

    @property
    def example(self) -> int:
        """The id of the step's example."""
        return self.step - 1


def explain_step(run: Run, step: int) -> StepExplanation:
    """Return the explanation of a step, counted from 1. The run stays where it is."""
    if not 1 <= step <= len(run.stream):
        raise BmpaError(f"there is no step {step:,}: the stream has {len(run.stream):,} examples")
    if step > run.trace.length:
        run.learner_at(step)  # extends the trace
    example = step - 1
    before = run.learner_at(example)
    after = before.copy()
    record = after.learn(run.stream.x[example:step], run.stream.y[example:step])
    prediction = int(record.prediction[0])
    removed = int(record.removed[0])
    known = run.trace.record
    if prediction != known.prediction[example] or removed != known.removed[example]:
        raise BmpaError("this step cannot be explained: the rule chooses differently each time")

    x = run.stream.x[example]
    label = int(run.stream.y[example])
    cut = run.trace.budget_cuts.get(step)
    explanation = StepExplanation(
        step,
        label,
        prediction,
        before,
        after,
        example_scores(before, x, label),
        example_scores(after, x, label),
        stored=bool(record.slot[0] >= 0),
        removed=removed if removed >= 0 else None,
        error=float(record.error[0]),
        changes=_changes(before, after),
        shifted=_shifted(before.support(), after.support()),
        evicted=len(cut.evictions) if cut else 0,
    )
    if not isinstance(before, ShowsStages):
        return explanation
    stages = before.stages(x, label, after, record)
    return replace(
        explanation,
        update=stages.update,
        projects=stages.projects,
        costs=stages.costs,
        removal=stages.removal,
    )


def _changes(before: Learner, after: Learner) -> Changes:
    old_support = before.support()
    new_support = after.support()
    old_matrix = before.weight_matrix()
    new_matrix = after.weight_matrix()
    if old_support is not None and new_support is not None:
        owners = np.union1d(old_support.ids, new_support.ids)
        moves = _weights_of(new_support, owners) - _weights_of(old_support, owners)
    elif old_matrix is not None and new_matrix is not None:
        owners = np.arange(len(new_matrix))
        moves = new_matrix - old_matrix
    else:
        return Changes(np.zeros(0, np.int64), np.zeros(0))
    sizes = np.linalg.norm(moves, axis=1)
    order = np.argsort(-sizes, kind="stable")[: np.count_nonzero(sizes)]
    return Changes(owners[order], sizes[order])


def _shifted(old: Support | None, new: Support | None) -> Ints:
    """Return the ids that are in both support sets, but at different points."""
    if old is None or new is None:
        return np.zeros(0, np.int64)
    ids, old_slots, new_slots = np.intersect1d(old.ids, new.ids, return_indices=True)
    shifted: Ints = ids[(old.points[old_slots] != new.points[new_slots]).any(axis=1)]
    return shifted


def _weights_of(support: Support, ids: Ints) -> Floats:
    """Return a row of weights for each of `ids`, with zeros for one that is not stored."""
    rows = np.zeros((len(ids), support.weights.shape[1]))
    _, wanted, slots = np.intersect1d(ids, support.ids, return_indices=True)
    rows[wanted] = support.weights[slots]
    return rows
