"""What a claim can measure of a lane. docs/lessons.md lists the measures.

Each takes a run and a step `after`. It measures either the steps from there up to the run's current
step, or the learner as it is now.
"""

from collections.abc import Callable

import numpy as np

from bmpa.errors import BmpaError
from bmpa.learners.base import Support
from bmpa.run.run import Run
from bmpa.types import Floats, Ints

_MOST_EXPLAINED_STEPS = 50  # each is replayed from a checkpoint


def _mistakes(run: Run, after: int) -> float:
    return float(run.trace.mistakes[run.step] - run.trace.mistakes[after])


def _rate(run: Run, after: int) -> float:
    return _mistakes(run, after) / (run.step - after)


def _loss(run: Run, after: int) -> float:
    return float(run.trace.record.loss[after : run.step].sum())


def _update_share(run: Run, after: int) -> float:
    return float(np.mean(run.trace.record.loss[after : run.step] > 0))


def _projection_error(run: Run, after: int) -> float:
    return float(run.trace.total_error[run.step] - run.trace.total_error[after])


def _holdout(run: Run, _: int) -> float:
    if (error := run.holdout_error(run.learner)) is None:
        raise BmpaError("the experiment has no holdout")
    return error


def _margin(run: Run, _: int) -> float:
    scores = run.learner.scores(run.stream.x[run.step - 1 : run.step])[0]
    label = run.stream.y[run.step - 1]
    return float(scores[label] - np.delete(scores, label).max(initial=-np.inf))


def _support(run: Run) -> Support:
    support = run.learner.support()
    if support is None or not len(support.ids):
        raise BmpaError("the lane stores no examples")
    return support


def _weight_norms(run: Run) -> Floats:
    norms: Floats = np.linalg.norm(_support(run).weights, axis=1)
    return norms


def _median_spacing(run: Run, _: int) -> float:
    """Return the median distance from a stored example to the nearest other one."""
    points = _support(run).points
    nearest = [np.sort(np.linalg.norm(points - point, axis=1))[:2].max() for point in points]
    return float(np.median(nearest))


def _median_move(run: Run, _: int) -> float:
    """Return the median distance of a stored example from where it arrived."""
    support = _support(run)
    return float(np.median(np.linalg.norm(support.points - run.stream.x[support.ids], axis=1)))


def _elongation(run: Run, _: int) -> float:
    """Return the ratio of the longest axis of a learned kernel to its shortest."""
    metric = _support(run).feature_map
    if metric is None:
        raise BmpaError("the lane does not learn its kernel")
    stretches = np.linalg.svd(metric, compute_uv=False) if metric.ndim == 2 else metric
    return float(stretches.max() / stretches.min()) if stretches.all() else np.inf


def _top_feature(run: Run, _: int) -> float:
    """Return the number, from 1, of the feature that counts most in a learned kernel."""
    importance = run.learner.importance()
    if importance is None:
        raise BmpaError("the lane does not learn its kernel")
    return float(importance.argmax() + 1)


def _removal_steps(run: Run, after: int) -> Ints:
    """Return the steps, counted from 0, in which an example was removed."""
    steps = after + np.flatnonzero(run.trace.record.removed[after : run.step] >= 0)
    if not len(steps):
        raise BmpaError("the lane removes no example in these steps")
    return steps


def _median_steps_stored(run: Run, after: int) -> float:
    steps = _removal_steps(run, after)
    return float(np.median(steps - run.trace.record.removed[steps]))


def _same_class_share(run: Run, after: int) -> float:
    """Return the share of removals whose weight went mostly to an example of the same class."""
    from bmpa.explain.step_explanation import explain_step

    same_class = []
    labels = run.stream.y
    for step in _removal_steps(run, after)[-_MOST_EXPLAINED_STEPS:]:
        if (removal := explain_step(run, int(step) + 1).removal) is None:
            raise BmpaError("the lane does not remove examples as BMPA does")
        same_class.append(
            labels[removal.remaining_ids[0]] == labels[run.trace.record.removed[step]]
        )
    return float(np.mean(same_class))


MEASURES: dict[str, Callable[[Run, int], float]] = {
    "rate": _rate,
    "mistakes": _mistakes,
    "loss": _loss,
    "updates": _update_share,
    "error": _projection_error,
    "forgetting": lambda run, after: float(run.trace.record.gauge[after : run.step].mean()),
    "stay": _median_steps_stored,
    "kin": _same_class_share,
    "recent": lambda run, after: float(np.mean(_support(run).ids >= after)),
    "holdout": _holdout,
    "margin": _margin,
    "stored": lambda run, _: run.learner.support_size,
    "bytes": lambda run, _: run.learner.memory_bytes(),
    "age": lambda run, _: float(np.median(run.step - _support(run).ids)),
    "weight": lambda run, _: float(_weight_norms(run).max()),
    "spacing": _median_spacing,
    "moved": _median_move,
    "elongation": _elongation,
    "top_feature": _top_feature,
    "classes": lambda run, _: len(np.unique(run.stream.y[_support(run).ids])),
}
