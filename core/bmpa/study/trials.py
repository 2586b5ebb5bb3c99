"""This module defines a trial, which is one run of a study, and carries it out."""

import pickle
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from bmpa.data import loading
from bmpa.data.dataset import Dataset, DataSource
from bmpa.errors import BmpaError, Cancelled
from bmpa.learners.base import LearnerSpec
from bmpa.learners.registry import spec_of
from bmpa.run.experiment import Experiment, Lane
from bmpa.run.results import summarise
from bmpa.run.run import Run
from bmpa.run.stream import open_stream
from bmpa.study.keys import data_digest, run_key
from bmpa.study.measures import Measure
from bmpa.types import Ints, Progress, Value

CURVE_POINTS = 40


@dataclass(frozen=True, eq=False)
class Trial:
    """A Trial is one run of a study: one learner, one choice of parameters and one seed."""

    experiment: Experiment  # has one lane, and every default filled in
    data_title: str  # what tables call its data set
    classes: tuple[str, ...]  # the names of that data set's classes
    params: dict[str, Value]  # those that affect the run, defaults and any memory included
    key: str  # equal for two trials that must give the same result
    older_keys: tuple[str, ...]  # the keys under which earlier releases stored the same result
    dataset: Dataset | None = field(repr=False)  # None for a generator: it depends on the seed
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

    @property
    def setting_key(self) -> tuple[object, ...]:
        """Return a value that is equal for two trials that differ only in their seed."""
        # A lane's own budget ignores an event that changes the shared one.
        has_own_budget = "budget" in self.experiment.lanes[0].params
        return self.data_title, self.learner, has_own_budget, *sorted(self.params.items())


@dataclass(frozen=True)
class RunMetrics:
    """RunMetrics are what a finished trial measured. The store's files use these field names."""

    examples: int
    mistakes: int
    seconds: float  # spent in learning alone
    support_size: int
    memory_bytes: int
    projection_error: float | None  # a black box does not tell it
    holdout_error: float | None
    curve: list[int]  # the number of mistakes so far, at each of curve_steps(examples)
    # Release 0.1.0 did not store the rest.
    kappa: float | None = None
    balanced_accuracy: float | None = None
    recall: list[float | None] | None = None  # in the order of the classes
    turnover: float | None = None
    budget: int | None = None  # the B that fitted a budget in bytes
    over_memory_at: int | None = None

    @property
    def mistake_rate(self) -> float:
        return self.mistakes / max(self.examples, 1)

    @property
    def has_every_measure(self) -> bool:
        """Whether it has the measures that release 0.1.0 did not store."""
        return self.recall is not None

    def value(self, measure: Measure, classes: Sequence[str]) -> float | None:
        """Return one measure of the run, or None if it has none. `classes` are its data's."""
        if measure.class_name is None:
            value: float | None = getattr(self, measure.name)
            return value
        if self.recall is None or measure.class_name not in classes:
            return None
        return self.recall[classes.index(measure.class_name)]


Outcome = RunMetrics | str
"""An Outcome is what a trial measured, or the reason why it failed."""


def curve_steps(examples: int) -> Ints:
    """Return CURVE_POINTS evenly spaced steps, of which the last is the end of the stream."""
    steps = np.arange(1, CURVE_POINTS + 1) * examples / CURVE_POINTS
    return np.ceil(steps).astype(int)


def run_trial(
    experiment: Experiment, dataset: Dataset | None, progress: Progress | None = None
) -> Outcome:
    """Run the experiment's only lane to its end, in this process."""
    try:
        stream = open_stream(experiment, dataset)
        run = Run(stream, stream.experiment.plan(experiment.lanes[0]))
        run.finish(progress)
        summary = summarise(run)
    except Cancelled:
        raise
    except Exception as error:
        return failure_reason(error)
    budget = summary.params.get("budget")
    return RunMetrics(
        examples=summary.examples,
        mistakes=summary.mistakes,
        seconds=summary.seconds,
        support_size=summary.support_size,
        memory_bytes=summary.memory_bytes,
        projection_error=None if run.spec.is_black_box else summary.projection_error,
        holdout_error=summary.holdout_error,
        curve=run.trace.mistakes[curve_steps(summary.examples)].tolist(),
        kappa=summary.kappa,
        balanced_accuracy=summary.balanced_accuracy,
        recall=list(summary.recall.values()),
        turnover=_turnover(run),
        budget=None if experiment.memory is None or budget is None else int(budget),
        over_memory_at=summary.over_memory_at,
    )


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


class TrialPlanner:
    """A TrialPlanner turns experiments into trials, and loads each data set only once.

    `titles` says what to call some data sets. The others are called by their own names.
    """

    def __init__(self, titles: Mapping[DataSource, str] | None = None) -> None:
        self.datasets: dict[DataSource, Dataset] = {}
        self._titles = dict(titles or {})
        self._digests: dict[tuple[DataSource, DataSource | None], str] = {}

    def trials(
        self, experiments: Iterable[Experiment], progress: Progress | None = None
    ) -> list[Trial]:
        """Return a trial for each experiment, in order, without repeating an earlier one.

        If nothing in a trial is random, another seed repeats it too.
        """
        trials: dict[tuple[str, str], Trial] = {}
        for experiment in experiments:
            trial = self.trial(experiment, progress)
            key = trial.key if trial.is_random else self.trial(replace(experiment, seed=0)).key
            trials.setdefault((trial.data_title, key), trial)
            if progress:
                progress(1.0)  # gives the caller a chance to cancel
        return list(trials.values())

    def trial(self, experiment: Experiment, progress: Progress | None = None) -> Trial:
        """Return the trial for an experiment that has one lane."""
        dataset = self.dataset(experiment.data, progress)
        title = self._titles[experiment.data]
        digest = self._data_digest(experiment, dataset)

        experiment = experiment.with_defaults_of(dataset)
        (lane,) = experiment.lanes
        spec = spec_of(lane.learner)
        plan = experiment.plan(lane)
        params = _params_in_effect(spec, plan.params)
        lane_params = {name: params[name] for name in lane.params if name in params}
        experiment = replace(experiment, lanes=(Lane(lane.learner, lane_params),))

        plugin = pickle.dumps(spec) if spec.is_external else None
        key = run_key(experiment, digest, params, plan.budgets, plugin)
        shared_data = None if experiment.is_generated else dataset
        is_random = _has_random_stream(experiment, dataset)
        if experiment.memory is not None:
            params = {**params, "memory": experiment.memory}
        return Trial(
            experiment=experiment,
            data_title=title,
            classes=dataset.classes,
            params=params,
            key=key,
            older_keys=(),
            dataset=shared_data,
            plugin=plugin,
            has_random_stream=is_random,
        )

    def dataset(self, source: DataSource, progress: Progress | None = None) -> Dataset:
        """Return the data set, which is loaded when it is first asked for."""
        if source not in self.datasets:
            dataset = loading.load(source, seed=0, progress=progress)
            self.datasets[source] = dataset
            if source not in self._titles:
                self._titles[source] = self._unused_title(source, dataset)
        return self.datasets[source]

    def _unused_title(self, source: DataSource, dataset: Dataset) -> str:
        for title in (dataset.name, source.name):
            if title not in self._titles.values():
                return title
        return f"{dataset.name} ({len(self.datasets)})"

    def _data_digest(self, experiment: Experiment, dataset: Dataset) -> str:
        sources = (experiment.data, experiment.test)
        if sources not in self._digests:
            test = loading.load_test(experiment.test, dataset) if experiment.test else None
            self._digests[sources] = data_digest(experiment, dataset, test)
        return self._digests[sources]


def _has_random_stream(experiment: Experiment, dataset: Dataset) -> bool:
    """Return whether the seed decides any of the examples, their labels or their order."""
    if experiment.is_generated or experiment.order != "file":
        return True
    if experiment.holdout and experiment.test is None:
        return True
    kinds = {event.kind for event in experiment.events}
    # With two classes, a flipped label can become only the other one.
    return "outliers" in kinds or ("flip" in kinds and len(dataset.classes) > 2)


def _params_in_effect(spec: LearnerSpec, params: Mapping[str, Value]) -> dict[str, Value]:
    """Return the parameters without those that another turns off, as a linear kernel does γ."""
    unused = set()
    for param in spec.params:
        if param.when:
            depends_on, _ = param.when
            if spec.has(depends_on) and not param.applies(params):
                unused.add(param.name)
    return {name: value for name, value in params.items() if name not in unused}
