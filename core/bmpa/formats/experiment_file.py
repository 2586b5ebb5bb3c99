"""This module saves experiments as JSON files and opens them. docs/formats.md has the format."""

import json
import os
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from msgspec import Struct

from bmpa.data.dataset import DataSource
from bmpa.data.loading import load
from bmpa.errors import check_path, check_type, within
from bmpa.files import check_writable, replacing
from bmpa.formats.experiment_json import (
    PathSchema,
    experiment_from_json,
    experiment_to_json,
    path_from_json,
    path_to_json,
    version_needed,
)
from bmpa.json_files import json_text, read_json
from bmpa.learners.registry import LEARNERS
from bmpa.learners.user.user_models import refuse_objects
from bmpa.run.experiment import LARGEST_STEP, Experiment, is_file
from bmpa.types import StrPath
from bmpa.validation import validate

FORMAT = "bmpa-experiment"
STUDY_FORMAT = "bmpa-study"
NEWEST_VERSION = 2
SUFFIX = ".bmpa.json"
_PEEKED_BYTES = 1 << 16


@dataclass(frozen=True)
class Document:
    """A Document is an experiment together with what else its file holds."""

    experiment: Experiment
    step: int = 0  # where the timeline stood
    fingerprint: str = ""  # of the data file, to notice that it changed
    # Each plugin's file, by the name of its learner. Opening a document never runs them.
    plugins: Mapping[str, str] = field(default_factory=dict)


class _DocumentSchema(Struct):
    """This schema describes the top level of an experiment's file."""

    version: int
    experiment: dict[str, Any]
    step: int = 0
    fingerprint: str = ""
    plugins: dict[str, Any] = {}


def save_experiment(experiment: Experiment, path: StrPath) -> None:
    """Write an experiment to a file that the window and `bmpa run` can open.

    This loads the data, to spell out its defaults and to notice later if its file changes.
    Arrays are written to a file beside it, such as race.data.npz for race.json.
    """
    check_type(experiment, Experiment, "the experiment", "an Experiment")
    check_path(path)
    dataset = load(experiment.data, experiment.seed)
    experiment = experiment.with_defaults_of(dataset)
    # Neither of these may fail once the arrays have been written.
    check_writable(path)
    refuse_objects((lane.learner for lane in experiment.lanes), "a file")
    save_document(Document(_with_arrays_beside(experiment, path), 0, dataset.fingerprint), path)


def _with_arrays_beside(experiment: Experiment, path: StrPath) -> Experiment:
    """Write the experiment's arrays to files beside `path`, and return it with those files."""
    file = Path(path).expanduser()
    stem = file.name.removesuffix(".json")
    sources: dict[str, Any] = {}
    for keyword, source in (("data", experiment.data), ("test", experiment.test)):
        if source and source.arrays is not None:
            sources[keyword] = save_arrays(source, file.with_name(f"{stem}.{keyword}.npz"))
    return replace(experiment, **sources)


def save_arrays(source: DataSource, file: Path) -> DataSource:
    """Write the arrays that a source holds, and return a source that names their file."""
    with replacing(file) as draft:
        draft.write_bytes(source.arrays)
    return replace(source, name=str(file.absolute()), arrays=None)


def open_experiment(path: StrPath) -> Experiment:
    """Return the experiment that a file holds.

    This loads no data and runs no code, so a lane that uses a plugin needs `load_plugin` first.
    """
    return open_document(path).experiment


def save_document(document: Document, path: StrPath) -> None:
    """Write a document in the oldest version that can hold it, so that older releases open it."""
    refuse_objects((lane.learner for lane in document.experiment.lanes), "a file")
    content = document_to_json(document, Path(path).expanduser().absolute().parent)
    with replacing(path) as draft:
        draft.write_text(json_text(content) + "\n", encoding="utf-8")


def document_to_json(document: Document, folder: Path) -> dict[str, Any]:
    """Return the content of a document's file, which will be in `folder`."""
    experiment = document.experiment
    plugins = dict(document.plugins)
    for lane in experiment.lanes:
        spec = LEARNERS.get(lane.learner)
        if spec and spec.plugin:
            plugins[spec.name] = spec.plugin
    return {
        "format": FORMAT,
        "version": version_needed(experiment),
        "experiment": experiment_to_json(experiment, folder),
        "step": document.step,
        "fingerprint": document.fingerprint,
        "plugins": {name: path_to_json(file, folder) for name, file in plugins.items()},
    }


def open_document(path: StrPath) -> Document:
    """Return the document that a file holds, or raise a BmpaError that names the wrong field."""
    content = read_json(path, FORMAT, NEWEST_VERSION)
    folder = Path(path).expanduser().absolute().parent
    with within(Path(path).name):
        return document_from_json(content, folder)


def document_from_json(content: dict[str, Any], folder: Path) -> Document:
    """Return the document that the content of a file in `folder` describes."""
    stored = validate(content, _DocumentSchema, "the file")
    experiment = experiment_from_json(stored.experiment, folder, stored.version)
    plugins = {}
    for name, file in stored.plugins.items():
        if not isinstance(file, str):
            file = validate(file, PathSchema, f"the plugin {name!r}")
        plugins[name] = path_from_json(file, folder)
    step = min(max(0, stored.step), LARGEST_STEP)
    return Document(experiment, step, stored.fingerprint, plugins)


def why_cannot_run(document: Document) -> str:
    """Return why the experiment cannot run without asking the user, or "" if it can."""
    for name, file in document.plugins.items():
        if name not in LEARNERS:
            return f"the lane {name} is Python code; to let it run, add --plugin {file}"
    for source in (document.experiment.data, document.experiment.test):
        if source and is_file(source) and not os.path.exists(source.name):
            return f"the data is no longer at {source.name}; bmpa-gui can ask where it went"
    return ""


def stored_format(path: StrPath) -> str | None:
    """Return the format of a file that looks like a lesson, a study or an experiment, or None."""
    if not os.path.isfile(os.path.expanduser(path)):
        return None  # looking into a pipe would use it up
    with suppress(OSError, ValueError), Path(path).expanduser().open("rb") as file:
        first_bytes = file.read(_PEEKED_BYTES)
        start = first_bytes.decode(json.detect_encoding(first_bytes), errors="ignore")
        if start.lstrip().startswith("{") or os.fspath(path).lower().endswith(SUFFIX):
            others = [name for name in ("bmpa-lesson", STUDY_FORMAT) if f'"{name}"' in start]
            return others[0] if others else FORMAT
    return None
