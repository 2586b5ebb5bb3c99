"""This module computes the key under which a finished run is stored.

A key is a hash of all that decides the run. What is hashed, and in which order, is part of the
store's format: change it, and the runs that users have stored are no longer found.
"""

import functools
import hashlib
import json
from collections.abc import Mapping
from importlib import metadata
from pathlib import Path

import numpy as np

from bmpa.data import loading
from bmpa.data.dataset import Dataset
from bmpa.run.experiment import Experiment
from bmpa.source_digest import digest_of_sources
from bmpa.types import Value

# The code_digest() of each earlier release whose runs give the same numbers as this code.
# tests/study/test_store.py checks that they do. Remove a release from here when they no longer do.
COMPATIBLE_RELEASES = {
    "0.1.0": "9d31ae6f7932953cf7daf2479fb3c069d81ed4a8728f6bd4a5589b97ba2240bb",
}
_CODE_OF_A_RUN = ("learners/**/*.py", "run/*.py", "data/generators.py", "data/scaling.py")
_KEY_LENGTH = 40


def run_keys(
    experiment: Experiment,
    data: str,
    params: Mapping[str, Value],
    budget_changes: Mapping[int, int],
    plugin: bytes | None,
) -> list[str]:
    """Return the run's key for this code, followed by its key in each compatible release.

    `experiment` has one lane and every default filled in, and `data` is its data_digest().
    """
    events = [(event.kind, event.step, event.amount, event.point) for event in experiment.events]
    description = [
        data,
        experiment.scale,
        experiment.order,
        int(experiment.seed),
        experiment.limit,
        experiment.passes,
        experiment.holdout,
        events,
        budget_changes,
        experiment.lanes[0].learner,
        params,
    ]
    if experiment.memory is not None:
        description.append(experiment.memory)
    keys = []
    for code in (code_digest(), *COMPATIBLE_RELEASES.values()):
        text = json.dumps([code, *description], sort_keys=True, default=str)
        keys.append(hashlib.sha256(text.encode() + (plugin or b"")).hexdigest()[:_KEY_LENGTH])
    return keys


def data_digest(experiment: Experiment, dataset: Dataset) -> str:
    """Return a hash of the examples as they were read, with those of the test file if there is one.

    So a file may be moved or renamed, but a change in it or in how it is read gives another key.
    """
    parts = [dataset]
    if experiment.test:
        parts.append(loading.load_test(experiment.test, dataset))
    digest = hashlib.sha256()
    if experiment.is_generated:
        # `dataset` is that of seed 0, and two noise levels may agree there but not at other seeds.
        digest.update(repr((experiment.data.name, experiment.data.noise)).encode())
    for part in parts:
        digest.update(repr((part.x.shape, len(part.classes))).encode())
        digest.update(np.ascontiguousarray(part.x).data)
        digest.update(np.ascontiguousarray(part.y).data)
    return digest.hexdigest()


@functools.cache
def code_digest() -> str:
    """Return a hash of the code that computes a run, so that editing a learner changes the keys."""
    package = Path(__file__).parents[1]
    files = [file for pattern in _CODE_OF_A_RUN for file in sorted(package.glob(pattern))]
    version = metadata.version("bmpa-studio")
    return hashlib.sha256((version + digest_of_sources(files)).encode()).hexdigest()
