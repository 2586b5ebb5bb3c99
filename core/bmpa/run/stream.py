"""An experiment's stream: its examples, split, scaled, ordered and changed by events."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from bmpa.data import loading
from bmpa.data.dataset import Dataset
from bmpa.data.generators import fresh_points
from bmpa.data.scaling import Scaling, fit_scaling
from bmpa.errors import BmpaError
from bmpa.learners.registry import MAJORITY, NO_CHANGE, baseline_guesses
from bmpa.run.events import BaseStream, apply_events, events_within
from bmpa.run.experiment import Experiment
from bmpa.types import Floats, Ints, Progress

MOST_FRESH_POINTS = 2_000
_MOST_CELLS = 1_000_000_000
_SPLIT = 1  # goes into the seed, so that the split has random numbers of its own


@dataclass(frozen=True, eq=False)
class Stream:
    """The examples of an experiment, in the order in which learners meet them."""

    experiment: Experiment  # with its defaults filled in; its lanes may be out of date
    dataset: Dataset
    x: Floats
    y: Ints
    # Learners take their defaults from these, so that an event cannot change the steps before it.
    x_without_events: Floats
    y_without_events: Ints
    pass_length: int  # how many examples go by before any comes again, events aside
    scaling: Scaling
    fixed_held_out: tuple[Floats, Ints] | None
    test_notes: tuple[str, ...]  # on how the test file was read
    test_files: Mapping[str, str]  # as the test data's `files`

    def __len__(self) -> int:
        return len(self.y)

    @property
    def classes(self) -> tuple[str, ...]:
        return self.dataset.classes

    @property
    def class_titles(self) -> tuple[str, ...]:
        return self.dataset.class_titles

    @property
    def fingerprints(self) -> dict[str, str]:
        """The fingerprint of each file that it was read from, by the file's path."""
        return {**self.dataset.files, **self.test_files}

    @property
    def holds_out_last_rows(self) -> bool:
        """Whether the held-out examples are the data's last rows."""
        has_share = bool(self.experiment.holdout) and self.experiment.test is None
        return has_share and holds_out_last_rows(self.experiment, self.dataset)

    def held_out(self, step: int) -> tuple[Floats, Ints] | None:
        """Return examples that no learner has seen. On a drifting stream they are as at `step`."""
        experiment = self.experiment
        if self.fixed_held_out is None:
            return None
        x, y = self.fixed_held_out
        if experiment.drifts and not experiment.test:
            length = len(self.dataset.y)
            position = self._step_without_events(max(step - 1, 0)) % length  # within its pass
            x, y = fresh_points(experiment.data.name, len(y), experiment.seed, position / length)
            x = self.scaling(x)
        return x, (y + self.label_shift(step)) % len(self.classes)

    def label_shift(self, step: int | Ints) -> int | Ints:
        """Return by how many classes drift events have moved the label of example number `step`."""
        drifts = [event for event in self.experiment.events if event.kind == "drift"]
        return sum(event.amount % len(self.classes) * (event.step < step) for event in drifts)

    def _step_without_events(self, step: int) -> int:
        """Return `step`, not counting the examples that events inserted."""
        for event in reversed(self.experiment.stream_events):
            step -= min(event.inserted, max(0, step - event.step))
        return step

    def seen_before(self, step: int) -> int:
        """Return how many of the first `step` examples had gone by already, in an earlier pass."""
        if self.experiment.passes == 1:
            return 0
        return max(0, self._step_without_events(step) - self.pass_length)

    @cached_property
    def majority_mistakes(self) -> Ints:
        """Return the running count of the mistakes of the learner `majority`."""
        return _running_count(self.y != self._majority_guesses[:-1])

    def majority_holdout_errors(self, steps: Ints) -> Floats | None:
        """Return that learner's held-out error at these steps, or None if nothing is held out."""
        if self.fixed_held_out is None:
            return None
        _, y = self.fixed_held_out
        shares = np.bincount(y, minlength=len(self.classes)) / len(y)
        guesses = self._majority_guesses[steps] - self.label_shift(steps)
        errors: Floats = 1 - shares[guesses % len(self.classes)]
        return errors

    @cached_property
    def _majority_guesses(self) -> Ints:
        return baseline_guesses(MAJORITY, self.y, len(self.classes))

    @cached_property
    def no_change_mistakes(self) -> Ints:
        """Return the running count of the mistakes of the learner `no-change`."""
        return _running_count(self.y != baseline_guesses(NO_CHANGE, self.y, len(self.classes))[:-1])

    @property
    def labels_persist(self) -> bool:
        """Whether no-change beats the majority guess clearly: by a tenth, and beyond chance."""
        majority, no_change = int(self.majority_mistakes[-1]), int(self.no_change_mistakes[-1])
        return majority - no_change > max(majority / 10, 3 * math.sqrt(majority + no_change))

    def with_events(self, experiment: Experiment) -> "Stream":
        """Return this stream with the events of an experiment that has the same `stream_key`."""
        base = BaseStream(self.x_without_events, self.y_without_events, len(self.classes))
        events = events_within(experiment.stream_events, len(base.y))
        _check_size(len(base.y) + sum(event.inserted for event in events), base.x.shape[1])
        x, y = apply_events(base, events, experiment.seed)
        return replace(self, experiment=experiment, x=x, y=y)


def open_stream(
    experiment: Experiment,
    dataset: Dataset | None = None,
    progress: Progress | None = None,
    *,
    test: Dataset | None = None,
    rows: Ints | None = None,
) -> Stream:
    """Build the stream, from `dataset` and `test` if the experiment's data is loaded already.

    A `test` takes the place of a held-out share. `rows` are those of the data set to stream and
    hold out from, if not all.
    """
    if dataset is None:
        dataset = loading.load(experiment.data, experiment.seed, progress)
    if test is None and experiment.test is not None:
        test = loading.load_test(experiment.test, dataset, progress)
    experiment = experiment.with_defaults_of(dataset)
    scaling = fit_scaling(str(experiment.scale), dataset.x)
    splitting = experiment if test is None else replace(experiment, holdout=0.0)
    rows, held_out_rows = split_rows(splitting, dataset, rows)

    held_out = None
    if test is not None:
        held_out = scaling(test.x), test.y
    elif experiment.holdout and experiment.is_generated:
        count = min(MOST_FRESH_POINTS, max(1, round(experiment.holdout * len(rows))))
        x, y = fresh_points(experiment.data.name, count, experiment.seed, 0.0)
        held_out = scaling(x), y
    elif len(held_out_rows):
        held_out = scaling(dataset.x[held_out_rows]), dataset.y[held_out_rows]

    if experiment.order != "file":
        rows = np.random.RandomState(experiment.seed).permutation(rows)
    if experiment.order == "class":
        rows = rows[np.argsort(dataset.y[rows], kind="stable")]
    length = len(rows) * experiment.passes
    if experiment.limit is not None:
        length = min(length, experiment.limit)
    _check_size(length, dataset.x.shape[1])
    streamed = np.resize(rows, length)  # repeats them, as far as is needed
    x = scaling(dataset.x[streamed])
    y = dataset.y[streamed]
    stream = Stream(
        experiment=experiment,
        dataset=dataset,
        x=x,
        y=y,
        x_without_events=x,
        y_without_events=y,
        pass_length=len(rows),
        scaling=scaling,
        fixed_held_out=held_out,
        test_notes=tuple(f"In {test.name}: {note}" for note in test.notes) if test else (),
        test_files=test.files if test else {},
    )
    return stream.with_events(experiment)


def split_rows(
    experiment: Experiment, dataset: Dataset, rows: Ints | None = None
) -> tuple[Ints, Ints]:
    """Return the rows to stream and the rows to hold out, each in file order."""
    if rows is None:
        rows = np.arange(len(dataset.y))
    if not experiment.holdout or experiment.test or experiment.is_generated or len(rows) < 2:
        return rows, rows[:0]
    count = min(len(rows) - 1, max(1, round(experiment.holdout * len(rows))))
    if holds_out_last_rows(experiment, dataset):
        return rows[:-count], rows[-count:]
    drawn = np.random.RandomState([experiment.seed, _SPLIT]).permutation(rows)
    return np.sort(drawn[count:]), np.sort(drawn[:count])


def holds_out_last_rows(experiment: Experiment, dataset: Dataset) -> bool:
    """Return whether a held-out share would be the last rows, and not a random draw.

    In time order, a row drawn at random has near twins among those that are learned.
    """
    keeps_order = (experiment.order or dataset.order) == "file"
    split = experiment.split or ("last" if keeps_order else "random")
    return dataset.sorted_by == "time" and split == "last"


def _check_size(rows: int, features: int) -> None:
    if rows * features > _MOST_CELLS:
        raise BmpaError(f"a stream of {rows:,} × {features:,} numbers is too large to hold")


def _running_count(flags: Ints) -> Ints:
    """Return an array whose entry t counts the true flags among the first t."""
    counts = np.zeros(len(flags) + 1, np.int32)
    np.cumsum(flags, out=counts[1:])
    return counts
