"""The making of trials from experiments, with each file read only once."""

import hashlib
import pickle
from collections.abc import Iterable, Mapping
from dataclasses import replace

from bmpa.data import loading
from bmpa.data.dataset import Dataset, DataSource
from bmpa.learners.base import LearnerSpec
from bmpa.learners.registry import spec_of
from bmpa.run.experiment import Experiment, Lane
from bmpa.run.stream import holds_out_last_rows
from bmpa.study.keys import data_digest, run_key
from bmpa.study.trials import Trial, TrialData
from bmpa.types import Ints, Progress, Value


class TrialPlanner:
    """A maker of trials, which keeps the data sets that it has loaded.

    `titles` says what to call some data sets. The others are called by their own names.
    """

    def __init__(self, titles: Mapping[DataSource, str] | None = None) -> None:
        self.datasets: dict[DataSource, Dataset] = {}
        self._titles = dict(titles or {})
        self._data: dict[tuple[DataSource, DataSource | None], TrialData] = {}

    def trials(
        self, experiments: Iterable[Experiment], progress: Progress | None = None
    ) -> list[Trial]:
        """Return a trial for each experiment, in order, without repeating an earlier one."""
        return distinct(self.trial(experiment, progress=progress) for experiment in experiments)

    def trial(
        self,
        experiment: Experiment,
        data: TrialData | None = None,
        progress: Progress | None = None,
    ) -> Trial:
        """Return the trial for an experiment that has one lane, by default on all its data."""
        if progress:
            progress(1.0)  # gives the caller a chance to cancel
        data = data or self.data(experiment, progress)
        dataset = self.dataset(experiment.data)
        title = self._titles[experiment.data]
        experiment = experiment.with_defaults_of(dataset)
        (lane,) = experiment.lanes
        spec = spec_of(lane.learner)
        plan = experiment.plan(lane)
        params = _params_in_effect(spec, plan.params)
        lane_params = {name: params[name] for name in lane.params if name in params}
        experiment = replace(experiment, lanes=(Lane(lane.learner, lane_params),))

        plugin = pickle.dumps(spec) if spec.is_external else None
        has_random_stream = _has_random_stream(experiment, dataset)
        # If nothing is random, all seeds make the same run.
        is_random = has_random_stream or spec.is_random(params)
        keyed = experiment if is_random else replace(experiment, seed=0)
        key = run_key(keyed, data.digest, params, plan.budgets, plugin)
        if experiment.memory is not None:
            params = {**params, "memory": experiment.memory}
        return Trial(
            experiment=experiment,
            data_title=title,
            classes=dataset.classes,
            params=params,
            key=key,
            dataset=data,
            plugin=plugin,
            has_random_stream=has_random_stream,
        )

    def data(self, experiment: Experiment, progress: Progress | None = None) -> TrialData:
        """Return all the examples of an experiment, with those of its test file."""
        sources = (experiment.data, experiment.test)
        if sources not in self._data:
            dataset = self.dataset(experiment.data, progress)
            test = None
            if experiment.test:
                test = loading.load_test(experiment.test, dataset, progress)
            digest = data_digest(experiment, dataset, test)
            shared = None if experiment.is_generated else dataset
            self._data[sources] = TrialData(shared, test, rows=None, unscored=0, digest=digest)
        return self._data[sources]

    def dataset(self, source: DataSource, progress: Progress | None = None) -> Dataset:
        """Return the data set, which is loaded when it is first asked for."""
        if source not in self.datasets:
            self.add(source, loading.load(source, seed=0, progress=progress))
        return self.datasets[source]

    def add(self, source: DataSource, dataset: Dataset) -> None:
        """Use a data set that is loaded already."""
        self.datasets[source] = dataset
        if source not in self._titles:
            self._titles[source] = self._unused_title(source, dataset)

    def _unused_title(self, source: DataSource, dataset: Dataset) -> str:
        for title in (dataset.name, source.name):
            if title not in self._titles.values():
                return title
        return f"{dataset.name} ({len(self.datasets)})"


def distinct(trials: Iterable[Trial]) -> list[Trial]:
    """Return the trials, in order, without those that repeat an earlier one."""
    first: dict[tuple[str, str], Trial] = {}
    for trial in trials:
        first.setdefault((trial.data_title, trial.key), trial)
    return list(first.values())


def only_rows(data: TrialData, rows: Ints) -> TrialData:
    """Return the data with only these rows in use."""
    rows_digest = hashlib.sha256(rows.tobytes()).hexdigest()
    return replace(data, rows=rows, digest=f"{data.digest}, rows {rows_digest}")


def with_unscored_start(data: TrialData, steps: int) -> TrialData:
    """Return the data with so many steps at its start left out of the scores."""
    return replace(data, unscored=steps, digest=f"{data.digest}, scored after {steps}")


def _has_random_stream(experiment: Experiment, dataset: Dataset) -> bool:
    """Return whether the seed decides any of the examples, their labels or their order."""
    if experiment.is_generated or experiment.order != "file":
        return True
    splits = experiment.holdout and experiment.test is None
    if splits and not holds_out_last_rows(experiment, dataset):
        return True
    return any(event.rules.is_random(len(dataset.classes)) for event in experiment.events)


def _params_in_effect(spec: LearnerSpec, params: Mapping[str, Value]) -> dict[str, Value]:
    """Return the parameters without those that another turns off, as a linear kernel does γ."""
    unused = set()
    for param in spec.params:
        if param.when:
            depends_on, _ = param.when
            if spec.has(depends_on) and not param.applies(params):
                unused.add(param.name)
    return {name: value for name, value in params.items() if name not in unused}
