"""Saving experiments as JSON files, and opening them. docs/formats.md has the format."""

import json
import os
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from msgspec import Struct

from bmpa.data.dataset import DataSource
from bmpa.data.loading import load, source_fingerprint
from bmpa.errors import check_path, check_type, warn, within
from bmpa.files import check_writable, refuse_to_overwrite, replacing
from bmpa.formats.experiment_json import experiment_from_json, experiment_to_json
from bmpa.formats.plugin_lanes import is_moved, unloaded_plugins, with_loaded_names
from bmpa.formats.stored_paths import (
    PathSchema,
    files_on_other_shares,
    folder_of,
    path_from_json,
    path_to_json,
)
from bmpa.json_files import json_text, read_json, write_json
from bmpa.learners.user.user_models import refuse_objects
from bmpa.run.experiment import Experiment, files_of, input_files, plugin_files
from bmpa.run.fields import LARGEST_STEP
from bmpa.run.notes import changed_data_note
from bmpa.types import StrPath
from bmpa.validation import validate

FORMAT = "bmpa-experiment"
STUDY_FORMAT = "bmpa-study"
NEWEST_VERSION = 3
SUFFIX = ".bmpa.json"
_PEEKED_BYTES = 1 << 16


@dataclass(frozen=True)
class Document:
    """An experiment together with what else its file holds."""

    experiment: Experiment
    step: int = 0  # where the timeline stood
    fingerprint: str = ""  # of the data file, to notice that it changed
    # Each plugin's file, by the name of its learner. Opening a document never runs them.
    plugins: Mapping[str, str] = field(default_factory=dict)

    @property
    def files(self) -> list[str]:
        """Every file that it names, which no output may overwrite."""
        return [*input_files(self.experiment), *self.plugins.values()]


class _DocumentSchema(Struct):
    """The top level of an experiment's file."""

    experiment: dict[str, Any]
    step: int = 0
    fingerprint: str = ""
    plugins: dict[str, Any] = {}


def save_experiment(experiment: Experiment, path: StrPath) -> None:
    """Write an experiment to a file that the window and `bmpa run` can open.

    This loads the data, to spell out its defaults and to notice later if its file changes.

    Parameters
    ----------
    experiment
        What to save. Its files are named by their paths from `path`'s folder, so move them along
        with it. Arrays are written to a file beside it, such as race.data.npz for race.json.
    path
        The file to write. The window lists names that end in .bmpa.json.

    Examples
    --------
    >>> from bmpa import Experiment, open_experiment, save_experiment
    >>> save_experiment(Experiment("banana", budget=20), "race.bmpa.json")
    >>> open_experiment("race.bmpa.json").scale
    'minmax'
    """
    check_type(experiment, Experiment, "the experiment", "an Experiment")
    check_path(path)
    dataset = load(experiment.data, experiment.seed)
    experiment = experiment.with_defaults_of(dataset)
    # None of these may fail once the arrays have been written.
    refuse_to_overwrite(os.fspath(path), input_files(experiment))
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
    A BmpaWarning says if the data file has changed since, or is on a network share, which only
    running the experiment would contact.

    Parameters
    ----------
    path
        A file from `save_experiment` or from the window, of this release or an earlier one.

    Examples
    --------
    >>> from bmpa import Experiment, open_experiment, save_experiment
    >>> save_experiment(Experiment("moons", ["bmpa-o", "rbp"]), "race.bmpa.json")
    >>> [lane.learner for lane in open_experiment("race.bmpa.json").lanes]
    ['bmpa-o', 'rbp']
    """
    document = open_document(path, allow_shares=True)
    experiment = document.experiment
    remote = files_on_other_shares(document.files, path)
    for file in remote:
        warn(f"{file} is on a network share, which running this experiment will contact.")
    if document.fingerprint and not remote:
        fingerprint = source_fingerprint(experiment.data)
        if fingerprint and fingerprint != document.fingerprint:
            warn(changed_data_note(Path(experiment.data.name).name))
    nearby = {name: file for name, file in document.plugins.items() if file not in remote}
    return with_loaded_names(experiment, nearby)


def save_document(document: Document, path: StrPath) -> None:
    """Write a document, whole or not at all. Refuse one that would not open again."""
    refuse_objects((lane.learner for lane in document.experiment.lanes), "a file")
    refuse_to_overwrite(os.fspath(path), document.files)
    folder = folder_of(path)
    content = document_to_json(document, folder)
    text = json_text(content)
    document_from_json(json.loads(text), folder, allow_shares=True)
    write_json(path, content, text)


def document_to_json(document: Document, folder: Path) -> dict[str, Any]:
    """Return the content of a document's file, which will be in `folder`."""
    experiment = document.experiment
    plugins = {**document.plugins, **plugin_files(experiment.lanes)}
    return {
        "format": FORMAT,
        "version": NEWEST_VERSION,
        "experiment": experiment_to_json(experiment, folder),
        "step": document.step,
        "fingerprint": document.fingerprint,
        "plugins": {name: path_to_json(file, folder) for name, file in plugins.items()},
    }


def open_document(path: StrPath, allow_shares: bool = False) -> Document:
    """Return the document that a file holds, or raise a BmpaError that names the wrong field.

    Without `allow_shares`, one that needs a file on another network share is refused.
    """
    content = read_json(path, FORMAT, NEWEST_VERSION)
    with within(Path(path).name):
        return document_from_json(content, folder_of(path), allow_shares)


def document_from_json(
    content: dict[str, Any], folder: Path, allow_shares: bool = False
) -> Document:
    """Return the document that the content of a file in `folder` describes."""
    stored = validate(content, _DocumentSchema, "the file")
    experiment = experiment_from_json(stored.experiment, folder, allow_shares=allow_shares)
    plugins = {}
    for name, file in stored.plugins.items():
        if not isinstance(file, str):
            file = validate(file, PathSchema, f"the plugin {name!r}")
        plugins[name] = path_from_json(file, folder, allow_shares)
    step = min(max(0, stored.step), LARGEST_STEP)
    return Document(experiment, step, stored.fingerprint, plugins)


def why_cannot_run(document: Document) -> str:
    """Return why the experiment cannot run without asking the user, or "" if it can."""
    for name, file in unloaded_plugins(document.plugins).items():
        if not is_moved(name, file):
            return f"the lane {name} is Python code; to let it run, add --plugin {file}"
    for source in filter(None, (document.experiment.data, document.experiment.test)):
        for file in files_of(source):
            if not os.path.exists(file):
                return f"the data is no longer at {file}; bmpa-gui can ask where it went"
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
