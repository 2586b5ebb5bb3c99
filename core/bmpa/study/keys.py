"""The key of a finished run in the store: a hash of all that decides the run."""

import functools
import hashlib
import json
from collections.abc import Mapping
from dataclasses import astuple
from pathlib import Path

import numpy as np

from bmpa.data.dataset import Dataset
from bmpa.run.experiment import FIELDS, SHARED_PARAMS, Experiment
from bmpa.source_digest import digest_of_sources
from bmpa.types import Value

_KEY_LENGTH = 40


def run_key(
    experiment: Experiment,
    data: str,
    params: Mapping[str, Value],
    budget_changes: Mapping[int, int],
    plugin: bytes | None,
) -> str:
    """Return the key of an experiment that has one lane and every default filled in.

    `data` is its data_digest(), and `params` are those in effect for the lane.
    """
    # The shared parameters count through `params`, so a γ that the learner ignores changes nothing.
    shared = {param.name for param in SHARED_PARAMS}
    settings = {name: getattr(experiment, name) for name in FIELDS if name not in shared}
    events = [astuple(event) for event in experiment.events]
    learner = experiment.lanes[0].learner
    description = [code_digest(), data, settings, events, budget_changes, learner, params]
    text = json.dumps(description, sort_keys=True, default=str)
    return hashlib.sha256(text.encode() + (plugin or b"")).hexdigest()[:_KEY_LENGTH]


def data_digest(experiment: Experiment, dataset: Dataset, test: Dataset | None) -> str:
    """Return a hash of the examples as they were read, with those of the test file if there is one.

    So a file may be moved or renamed, but a change in it or in how it is read gives another key.
    """
    parts = [dataset] if test is None else [dataset, test]
    digest = hashlib.sha256()
    if experiment.is_generated:
        # `dataset` is that of seed 0, and two noise levels may agree there but not at other seeds.
        digest.update(repr((experiment.data.name, experiment.data.noise)).encode())
    digest.update(repr(dataset.feature_names).encode())  # a River pipeline may pick some by name
    for part in parts:
        digest.update(repr((part.x.shape, len(part.classes), part.sorted_by)).encode())
        digest.update(np.ascontiguousarray(part.x).data)
        digest.update(np.ascontiguousarray(part.y).data)
    return digest.hexdigest()


@functools.cache
def code_digest() -> str:
    """Return a hash of the whole package's code, so that no file that decides a run is missed."""
    return digest_of_sources(sorted(Path(__file__).parents[1].rglob("*.py"), key=Path.as_posix))
