"""Carrying an experiment over to its own data file, read with other import choices."""

from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from bmpa.data.dataset import Dataset, DataSource
from bmpa.data.loading import load_test
from bmpa.errors import BmpaError, error_message
from bmpa.run.experiment import Experiment
from bmpa.types import Progress


class Reimported(NamedTuple):
    """The experiment on the data as it is read now, and notes on what it lost."""

    experiment: Experiment
    notes: list[str]


def reimported(
    experiment: Experiment,
    old_dataset: Dataset,
    source: DataSource,
    dataset: Dataset,
    progress: Progress | None = None,
) -> Reimported:
    """Return the experiment on `source`, which holds `dataset`, with all that still applies."""
    notes = []
    has_same_features = dataset.x.shape[1] == old_dataset.x.shape[1]

    events = experiment.events
    if not has_same_features or dataset.classes != old_dataset.classes:
        events = tuple(event for event in events if event.kind != "point")
        if events != experiment.events:
            notes.append("The points that you added do not fit these columns, and are left out.")

    test = experiment.test
    if test is not None:
        if test.reading == experiment.data.reading:
            test = replace(test, reading=source.reading)
        try:
            load_test(test, dataset, progress)
        except BmpaError as error:
            notes.append(f"{Path(test.name).name} is no longer held out. {error_message(error)}")
            test = None

    # A γ suits one set of features. For another set, the data's own default is a better start.
    gamma = experiment.gamma if has_same_features else None
    edited = replace(experiment, data=source, events=events, test=test, gamma=gamma)
    return Reimported(edited, notes)
