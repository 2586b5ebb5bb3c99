"""One run of a study, and the function that carries it out."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from bmpa.data.dataset import Dataset
from bmpa.errors import BmpaError, Cancelled
from bmpa.learners.registry import spec_of
from bmpa.run.experiment import Experiment
from bmpa.run.memory import DoesNotFitError
from bmpa.run.results import Summary, summarise
from bmpa.run.run import Run
from bmpa.run.scores import count_classes
from bmpa.run.stream import Stream, open_stream
from bmpa.run.trace import Trace
from bmpa.study.background_runs import advance_to
from bmpa.study.measures import Measure
from bmpa.types import Ints, Progress, Value

CURVE_POINTS = 40


@dataclass(frozen=True, eq=False)
class TrialData:
    """The examples of some trials. They are read once, so a file may change while a study runs."""

    dataset: Dataset | None  # None for a generator: it depends on the seed
    test: Dataset | None
    rows: Ints | None  # the only rows of the data set that are used, or None for all
    unscored: int  # the first steps, which are learned but not scored, since γ was tuned on them
    digest: str  # a hash of all this


@dataclass(frozen=True, eq=False)
class Trial:
    """One run of a study: one learner, one choice of parameters and one seed."""

    experiment: Experiment  # has one lane, and every default filled in
    data_title: str  # what tables call its data set
    classes: tuple[str, ...]  # the names of that data set's classes
    params: dict[str, Value]  # those that affect the run, defaults and any memory included
    key: str  # equal for two trials that must give the same result
    dataset: TrialData = field(repr=False)
    plugin: bytes | None = field(repr=False)  # a user's learner, pickled for another process
    has_random_stream: bool  # whether another seed would give other examples, or another order

    @property
    def learner(self) -> str:
        return self.experiment.lanes[0].learner

    @property
    def kernel_gamma(self) -> float | None:
        """The kernel's γ, if it has any effect. A learner of River's may have another `gamma`."""
        has_one = "gamma" in self.params and spec_of(self.learner).shares("gamma")
        return float(self.params["gamma"]) if has_one else None

    @property
    def is_random(self) -> bool:
        """Return whether another seed could give another result."""
        return self.has_random_stream or spec_of(self.learner).is_random(self.params)

    def setting_key(self, is_tuned: bool = False) -> tuple[object, ...]:
        """Return a value that is equal for trials that differ only in seed, order and tuned γ."""
        params = dict(self.params)
        if is_tuned and self.kernel_gamma:
            del params["gamma"]
        # A lane's own budget ignores an event that changes the shared one.
        has_own_budget = "budget" in self.experiment.lanes[0].params
        return self.data_title, self.learner, has_own_budget, *sorted(params.items())


@dataclass(frozen=True)
class RunMetrics:
    """What a finished trial measured. The store's files use these field names."""

    examples: int  # those that were scored
    mistakes: int
    seconds: float  # spent in learning alone
    support_size: int
    memory_bytes: int
    projection_error: float | None  # a black box does not tell it
    holdout_error: float | None
    curve: list[int]  # the number of mistakes so far, at each of curve_steps(examples)
    kappa: float | None = None
    balanced_accuracy: float | None = None
    recall: list[float | None] | None = None  # in the order of the classes
    turnover: float | None = None
    budget: int | None = None  # the B that fitted a budget in bytes
    over_memory_at: int | None = None
    no_change_rate: float | None = None  # on the same examples, if their labels persist

    @property
    def mistake_rate(self) -> float:
        return self.mistakes / max(self.examples, 1)

    def value(self, measure: Measure, classes: Sequence[str]) -> float | None:
        """Return one measure of the run, or None if it has none. `classes` are its data's."""
        if measure.class_name is None:
            value: float | None = getattr(self, measure.name)
            return value
        if self.recall is None or measure.class_name not in classes:
            return None
        return self.recall[classes.index(measure.class_name)]


class TooLargeToRun(str):
    """The reason for a failure that counts as being over the memory."""


Outcome = RunMetrics | str
"""What a trial measured, or the reason why it failed."""


def curve_steps(examples: int) -> Ints:
    """Return CURVE_POINTS evenly spaced steps, of which the last is the end of the stream."""
    steps = np.arange(1, CURVE_POINTS + 1) * examples / CURVE_POINTS
    return np.ceil(steps).astype(int)


def run_trial(
    experiment: Experiment,
    data: TrialData,
    progress: Progress | None = None,
    in_background: bool = False,
) -> Outcome:
    """Run the experiment's only lane to its end, in this process.

    `in_background` calls `progress` every few milliseconds, so that the run can give way at once.
    """
    try:
        stream = open_stream(experiment, data.dataset, test=data.test, rows=data.rows)
        run = Run(stream, stream.experiment.plan(experiment.lanes[0]))
        if in_background and progress:
            advance_to(run, len(stream), progress)
        else:
            run.finish(progress)
        summary = scored_after(data.unscored, summarise(run), stream, run.trace)
    except Cancelled:
        raise
    except DoesNotFitError as error:
        return TooLargeToRun(error)
    except Exception as error:
        return failure_reason(error)
    budget = summary.params.get("budget")
    mistakes = run.trace.mistakes[data.unscored :]
    return RunMetrics(
        examples=summary.examples,
        mistakes=summary.mistakes,
        seconds=summary.seconds,
        support_size=summary.support_size,
        memory_bytes=summary.memory_bytes,
        projection_error=None if run.spec.is_black_box else summary.projection_error,
        holdout_error=summary.holdout_error,
        curve=(mistakes[curve_steps(summary.examples)] - mistakes[0]).tolist(),
        kappa=summary.kappa,
        balanced_accuracy=summary.balanced_accuracy,
        recall=list(summary.recall.values()),
        turnover=_turnover(run),
        budget=None if experiment.memory is None or budget is None else int(budget),
        over_memory_at=summary.over_memory_at,
        no_change_rate=_no_change_rate(stream, data.unscored),
    )


def _no_change_rate(stream: Stream, unscored: int) -> float | None:
    if not stream.labels_persist:
        return None
    mistakes = stream.no_change_mistakes
    return int(mistakes[-1] - mistakes[unscored]) / (len(stream) - unscored)


def scored_after(unscored: int, summary: Summary, stream: Stream, trace: Trace) -> Summary:
    """Return the summary of a finished run with scores that leave its first steps out."""
    if not unscored:
        return summary
    end = len(stream)
    examples = end - unscored
    mistakes = int(trace.mistakes[end] - trace.mistakes[unscored])
    predicted = trace.record.prediction[unscored:end]
    counts = count_classes(stream.y[unscored:], predicted, len(stream.classes))
    recall = map(_none_if_nan, counts.recall().tolist())
    return replace(
        summary,
        examples=examples,
        mistakes=mistakes,
        mistake_rate=mistakes / examples,
        kappa=_none_if_nan(float(counts.kappa())),
        balanced_accuracy=_none_if_nan(float(counts.balanced_accuracy())),
        recall=dict(zip(stream.classes, recall, strict=True)),
    )


def _none_if_nan(score: float) -> float | None:
    return None if np.isnan(score) else score


def _turnover(run: Run) -> float | None:
    """Return the share of the steps that removed a stored example, and not the newcomer itself."""
    if run.spec.is_black_box and run.learner.stored_ids() is None:
        return None
    removed = run.trace.record.removed
    replaced = (removed >= 0) & (removed != np.arange(len(removed)))
    return int(replaced.sum()) / max(len(removed), 1)


def failure_reason(error: BaseException) -> str:
    """Return one line that says why a trial failed."""
    if isinstance(error, MemoryError):
        return "out of memory"
    text = " ".join(str(error).split())
    return text if isinstance(error, BmpaError) else f"{type(error).__name__}: {text}"
