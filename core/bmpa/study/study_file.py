"""The set-up of a study as a JSON file.

docs/formats.md has the format. The file holds no results: those are in the RunStore.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from msgspec import Struct

from bmpa.errors import BmpaError, within
from bmpa.formats.experiment_file import STUDY_FORMAT
from bmpa.formats.session_file import SavedStudy, StudySchema, study_from_json, study_to_json
from bmpa.formats.stored_paths import PathSchema, folder_of, path_from_json, path_to_json
from bmpa.json_files import read_json, write_json
from bmpa.learners.user.user_models import refuse_objects
from bmpa.run.experiment import input_files, plugin_files
from bmpa.types import StrPath
from bmpa.validation import validate

STUDY_VERSION = 2
STUDY_SUFFIX = ".bmpa-study.json"
_MOST_DATA_SETS = 1000
_MOST_RANGES = 100
_LONGEST_RANGE = 100_000  # characters
_MOST_PLUGINS = 1000


@dataclass(frozen=True)
class StudyDocument:
    """What a study's file holds. Opening one never runs its plugins."""

    study: SavedStudy
    plugins: Mapping[str, str]  # each plugin's file, by the name of its learner

    @property
    def files(self) -> list[str]:
        """Every file that it names."""
        data_files = [file for base in self.study.bases for file in input_files(base)]
        return [*data_files, *self.plugins.values()]


class _StudyFileSchema(Struct, forbid_unknown_fields=True):
    """The top level of a study's file."""

    format: str
    version: int
    study: StudySchema
    plugins: dict[str, str | PathSchema] = {}


def save_study(study: SavedStudy, path: StrPath) -> None:
    """Write a study, whole or not at all."""
    lanes = [lane for base in study.bases for lane in base.lanes]
    refuse_objects((lane.learner for lane in lanes), "a file")
    folder = folder_of(path)
    plugins = plugin_files(lanes)
    _check_limits(len(study.bases), study.ranges, len(plugins))
    content: dict[str, Any] = {
        "format": STUDY_FORMAT,
        "version": STUDY_VERSION,
        "study": study_to_json(study, folder),
        "plugins": {name: path_to_json(file, folder) for name, file in plugins.items()},
    }
    write_json(path, content)


def open_study(path: StrPath, allow_shares: bool = False) -> StudyDocument:
    """Return what a study's file holds, or raise a BmpaError that names the wrong field.

    Without `allow_shares`, one that needs a file on another network share is refused.
    """
    content = read_json(path, STUDY_FORMAT, STUDY_VERSION)
    folder = folder_of(path)
    with within(Path(path).name):
        stored = validate(content, _StudyFileSchema, "the file")
        _check_limits(len(stored.study.bases), stored.study.ranges, len(stored.plugins))
        plugins = {
            name: path_from_json(file, folder, allow_shares)
            for name, file in stored.plugins.items()
        }
        return StudyDocument(study_from_json(stored.study, folder, allow_shares), plugins)


def _check_limits(data_sets: int, ranges: Mapping[str, str], plugins: int) -> None:
    for count, limit, noun in (
        (data_sets, _MOST_DATA_SETS, "data sets"),
        (len(ranges), _MOST_RANGES, "ranges"),
        (max(map(len, ranges.values()), default=0), _LONGEST_RANGE, "characters in a range"),
        (plugins, _MOST_PLUGINS, "plugins"),
    ):
        if count > limit:
            raise BmpaError(f"a study's file is limited to {limit:,} {noun}, not {count:,}")
