"""One run of a study: all that decides it, and what is measured."""

import functools
import hashlib
import json
import pickle
from collections.abc import Iterable, Mapping
from dataclasses import astuple, dataclass, field, replace
from importlib import metadata
from pathlib import Path

import numpy as np

from bmpa.data import loading
from bmpa.data.dataset import Dataset, DataSource
from bmpa.errors import BmpaError, Cancelled
from bmpa.learners.registry import spec_of
from bmpa.run.experiment import Experiment, Lane
from bmpa.run.results import summarise
from bmpa.run.run import Run
from bmpa.run.stream import open_stream
from bmpa.types import Ints, Progress, Value

CURVE_POINTS = 40


@dataclass(frozen=True, eq=False)
class Trial:
    experiment: Experiment  # settled, with one lane
    data: str  # what tables call its data set
    params: dict[str, Value]  # those that matter, defaults included
    key: str  # equal for two trials that must give the same result
    dataset: Dataset | None = field(repr=False)  # None for a generator: it depends on the seed
    plugin: bytes | None = field(repr=False)  # a user's learner, pickled for another process

    @property
    def learner(self) -> str:
        return self.experiment.lanes[0].learner

    @property
    def setting(self) -> tuple[object, ...]:
        """Equal for two trials that differ only in their seed."""
        return self.data, self.learner, *sorted(self.params.items())


@dataclass(frozen=True)
class Measures:
    examples: int
    mistakes: int
    seconds: float  # of learning alone
    support_size: int
    memory_bytes: int
    projection_error: float
    holdout_error: float | None
    curve: list[int]  # the mistakes so far, at curve_steps(examples)

    @property
    def rate(self) -> float:
        return self.mistakes / max(self.examples, 1)


Outcome = Measures | str
"""What a trial measured, or why it failed."""


def curve_steps(examples: int) -> Ints:
    return -(-np.arange(1, CURVE_POINTS + 1) * examples // CURVE_POINTS)


def perform(
    experiment: Experiment, dataset: Dataset | None, progress: Progress | None = None
) -> Outcome:
    try:
        stream = open_stream(experiment, dataset)
        run = Run(stream, stream.experiment.plan(experiment.lanes[0]))
        run.finish(progress)
        s = summarise(run)
    except Cancelled:
        raise
    except Exception as error:
        return explain(error)
    curve = run.trace.mistakes[curve_steps(s.examples)].tolist()
    sizes = s.support_size, s.memory_bytes
    return Measures(
        s.examples, s.mistakes, s.seconds, *sizes, s.projection_error, s.holdout_error, curve
    )


def explain(error: BaseException) -> str:
    if isinstance(error, MemoryError):
        return "out of memory"
    text = " ".join(str(error).split())
    return text if isinstance(error, BmpaError) else f"{type(error).__name__}: {text}"


class Planner:
    """Turns experiments into trials, loading each data set once."""

    def __init__(self, titles: Mapping[DataSource, str] | None = None) -> None:
        self._titles = dict(titles or {})
        self.datasets: dict[DataSource, Dataset] = {}
        self._digests: dict[tuple[DataSource, DataSource | None], str] = {}

    def trials(
        self, experiments: Iterable[Experiment], progress: Progress | None = None
    ) -> list[Trial]:
        """In the same order, less those that repeat an earlier one."""
        trials: dict[tuple[str, str], Trial] = {}
        for experiment in experiments:
            trial = self.trial(experiment, progress)
            trials.setdefault((trial.data, trial.key), trial)
            if progress:
                progress(1.0)  # a chance to cancel
        return list(trials.values())

    def trial(self, experiment: Experiment, progress: Progress | None = None) -> Trial:
        dataset = self.dataset(experiment.data, progress)
        title, digest = self._titles[experiment.data], self._digest(experiment, dataset)
        experiment = experiment.settled(dataset)
        (lane,) = experiment.lanes
        spec, plan = spec_of(lane.learner), experiment.plan(lane)
        idle = {p.name for p in spec.params if p.when and spec.has(p.when[0])}
        idle = {name for name in idle if not spec.param(name).applies(plan.params)}
        params = {name: value for name, value in plan.params.items() if name not in idle}
        own = {name: params[name] for name in lane.params if name in params}
        experiment = replace(experiment, lanes=(Lane(lane.learner, own),))
        plugin = pickle.dumps(spec) if spec.plugin else None
        e = experiment
        decisive = (
            code_digest(), digest, e.scale, e.order, int(e.seed), e.limit, e.passes, e.holdout,
            list(map(astuple, e.events)), plan.budgets, spec.name, params,
        )  # fmt: skip
        text = json.dumps(decisive, sort_keys=True, default=str)
        key = hashlib.sha256(text.encode() + (plugin or b"")).hexdigest()[:40]
        return Trial(e, title, params, key, None if e.is_generated else dataset, plugin)

    def dataset(self, source: DataSource, progress: Progress | None = None) -> Dataset:
        if source not in self.datasets:
            dataset = self.datasets[source] = loading.load(source, 0, progress)
            names = (dataset.name, source.name, f"{dataset.name} ({len(self.datasets)})")
            self._titles.setdefault(
                source, next(n for n in names if n not in self._titles.values())
            )
        return self.datasets[source]

    def _digest(self, experiment: Experiment, dataset: Dataset) -> str:
        """Of the numbers as read: a file may move, and a change in it or its reading shows."""
        sources = experiment.data, experiment.test
        if sources not in self._digests:
            tests = [loading.load_test(experiment.test, dataset)] if experiment.test else []
            digest = hashlib.sha256()
            if experiment.is_generated:  # other seeds may differ where this one does not
                digest.update(repr((experiment.data.name, experiment.data.noise)).encode())
            for part in (dataset, *tests):
                digest.update(repr((part.x.shape, len(part.classes))).encode())
                digest.update(np.ascontiguousarray(part.x).data)
                digest.update(np.ascontiguousarray(part.y).data)
            self._digests[sources] = digest.hexdigest()
        return self._digests[sources]


@functools.cache
def code_digest() -> str:
    """Of the code that computes a run, so that an edit or an upgrade never serves old results."""
    root = Path(__file__).parents[1]
    digest = hashlib.sha256(metadata.version("bmpa-studio").encode())
    for pattern in ("learners/**/*.py", "run/*.py", "data/generators.py", "data/scaling.py"):
        for source in sorted(root.glob(pattern)):
            digest.update(source.read_bytes().replace(b"\r\n", b"\n"))
    return digest.hexdigest()
