"""This module saves the set-up of a study as a JSON file, and opens it again.

docs/formats.md has the format. The file holds no results: those are in the RunStore.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from msgspec import Struct

from bmpa.errors import within
from bmpa.files import replacing
from bmpa.formats.experiment_file import STUDY_FORMAT
from bmpa.formats.experiment_json import PathSchema, path_from_json, path_to_json
from bmpa.formats.session_file import SavedStudy, StudySchema, study_from_json, study_to_json
from bmpa.json_files import json_text, read_json
from bmpa.learners.registry import LEARNERS
from bmpa.learners.user.user_models import refuse_objects
from bmpa.types import StrPath
from bmpa.validation import validate

STUDY_VERSION = 1
STUDY_SUFFIX = ".bmpa-study.json"


@dataclass(frozen=True)
class StudyDocument:
    """A StudyDocument is what a study's file holds. Opening one never runs its plugins."""

    study: SavedStudy
    plugins: Mapping[str, str]  # each plugin's file, by the name of its learner


class _StudyFileSchema(Struct):
    """This schema describes the top level of a study's file."""

    study: StudySchema
    plugins: dict[str, str | PathSchema] = {}


def save_study(study: SavedStudy, path: StrPath) -> None:
    """Write a study, whole or not at all."""
    learners = [lane.learner for base in study.bases for lane in base.lanes]
    refuse_objects(learners, "a file")
    folder = Path(path).expanduser().absolute().parent
    specs = [LEARNERS.get(learner) for learner in learners]
    plugins = {spec.name: spec.plugin for spec in specs if spec and spec.plugin}
    content: dict[str, Any] = {
        "format": STUDY_FORMAT,
        "version": STUDY_VERSION,
        "study": study_to_json(study, folder),
        "plugins": {name: path_to_json(file, folder) for name, file in plugins.items()},
    }
    with replacing(path) as draft:
        draft.write_text(json_text(content) + "\n", encoding="utf-8")


def open_study(path: StrPath) -> StudyDocument:
    """Return what a study's file holds, or raise a BmpaError that names the wrong field."""
    content = read_json(path, STUDY_FORMAT, STUDY_VERSION)
    folder = Path(path).expanduser().absolute().parent
    with within(Path(path).name):
        stored = validate(content, _StudyFileSchema, "the file")
        plugins = {name: path_from_json(file, folder) for name, file in stored.plugins.items()}
        return StudyDocument(study_from_json(stored.study, folder), plugins)
