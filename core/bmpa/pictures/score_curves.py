"""Kappa, balanced accuracy or one class's recall, sampled along a time axis."""

import numpy as np

from bmpa.pictures.curves import sampled_steps
from bmpa.pictures.frames import Curve, RenderOptions
from bmpa.run.scores import ClassCounts, count_classes
from bmpa.run.trace import Trace
from bmpa.types import Ints

_RECALL = "recall:"


def recall_metric(label: int) -> str:
    """Return the name of the metric that is the recall of the class with this index."""
    return f"{_RECALL}{label}"


def recalled_class(metric: str) -> int | None:
    """Return the index of the class whose recall the metric is, or None for another metric."""
    return int(metric.removeprefix(_RECALL)) if metric.startswith(_RECALL) else None


def is_score(metric: str) -> bool:
    """Return whether the metric is one of this module's, for which higher is better."""
    return metric in ("kappa", "balanced_accuracy") or metric.startswith(_RECALL)


def score_steps(step: int, options: RenderOptions) -> Ints:
    """Return the steps at which to sample a score: more densely where the user has zoomed in."""
    steps = sampled_steps(step, options.axis_end)
    if options.time_range is None:
        return steps
    start, stop = options.time_range
    return np.union1d(steps, sampled_steps(min(step, stop), stop, axis_start=start))


class ScoreCurves:
    """The scores of one run, from the start of its stream up to each step.

    The counts behind the last curve are kept, so the next one counts only the steps that are new.
    """

    def __init__(self, trace: Trace, classes: int) -> None:
        self._trace = trace
        self._classes = classes
        self._counts: dict[int, Ints] = {}  # by step; the rows are the fields of ClassCounts

    def curve(self, metric: str, steps: Ints) -> Curve:
        """Return a score at those of the rising `steps` at which it is defined."""
        label = recalled_class(metric)
        if not len(steps) or (label is not None and label >= self._classes):
            return Curve(steps[:0], np.zeros(0))
        counts = self._counts_at(steps.tolist())
        if label is not None:
            values = counts.recall()[:, label]
        elif metric == "kappa":
            values = counts.kappa()
        else:
            values = counts.balanced_accuracy()
        defined = ~np.isnan(values)
        return Curve(steps[defined], values[defined])

    def _counts_at(self, steps: list[int]) -> ClassCounts:
        known = self._counts
        old_end = max(known, default=0)
        known[0] = np.zeros((len(ClassCounts._fields), self._classes), np.int64)
        previous = 0
        for step in steps:
            if step not in known:
                start = old_end if previous < old_end < step else previous
                known[step] = known[start] + self._count(start, step)
            previous = step
        self._counts = {step: known[step] for step in steps}
        by_step = np.array(list(self._counts.values()))
        return ClassCounts(*by_step.swapaxes(0, 1))

    def _count(self, start: int, stop: int) -> Ints:
        labels = self._trace.labels[start:stop]
        predictions = self._trace.record.prediction[start:stop]
        return np.array(count_classes(labels, predictions, self._classes))
