"""This module converts an Experiment to and from the JSON object that files and lessons hold."""

import os
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import asdict, replace
from pathlib import Path
from typing import Annotated, Any

from msgspec import Meta, Struct, structs

from bmpa.data.dataset import DRAWING_CLASSES, DataSource, ReadOptions
from bmpa.data.generators import MAX_LENGTH
from bmpa.errors import BmpaError
from bmpa.run.experiment import Event, EventSchema, Experiment, Lane, is_file
from bmpa.types import Value
from bmpa.validation import validate

# JSON's true and false have always been accepted for 1 and 0 in a point.
_DrawnCoordinate = Annotated[float, Meta(gt=-1e9, lt=1e9)] | bool
_DrawnClass = Annotated[int, Meta(ge=0, lt=len(DRAWING_CLASSES))] | bool
_DrawnPoint = Annotated[
    tuple[_DrawnCoordinate, _DrawnCoordinate, _DrawnClass],
    Meta(description=f"[x, y, class] with a class from 0 to {len(DRAWING_CLASSES) - 1}"),
]
_ParamValue = Annotated[Value, Meta(description="a number, text, true or false")]
_Noise = Annotated[
    Annotated[int, Meta(ge=0, le=1)] | Annotated[float, Meta(ge=0, le=1)] | None,
    Meta(description="a number from 0 to 1"),
]
_NULL_DEPTH = 3  # deep enough for the fields of a lane, an event and a source's `reading`


class PathSchema(Struct):
    """This schema describes a file's path, stored in up to two ways."""

    relative: str | None = None
    absolute: str | None = None


class _ReadOptionsSchema(Struct, forbid_unknown_fields=True):
    """This schema describes a data file's `reading`."""

    label: str | None = None
    separator: str | None = None
    header: bool | None = None
    sheet: str | None = None
    encoding: str | None = None  # since version 2, as are the next two
    keep: list[str] = []
    ignore: list[str] = []


class _DataSourceSchema(Struct, forbid_unknown_fields=True):
    """This schema describes `data` and `test`, when they are more than a name."""

    name: str | PathSchema
    length: Annotated[int, Meta(ge=1, le=MAX_LENGTH)] | None = None
    noise: _Noise = None
    reading: _ReadOptionsSchema | None = None
    points: list[_DrawnPoint] = []


class _LaneSchema(Struct, forbid_unknown_fields=True):
    """This schema describes one of the `lanes`."""

    learner: str
    params: dict[str, _ParamValue] = {}


class _ExperimentSchema(Struct, forbid_unknown_fields=True):
    """This schema describes an experiment. Experiment itself checks the fields of type Any."""

    data: str | _DataSourceSchema
    lanes: list[_LaneSchema] | None = None
    budget: Any = None
    gamma: Any = None
    kernel: Any = None
    scale: Any = None
    order: Any = None
    seed: Any = None
    limit: Any = None
    passes: Any = None
    holdout: Any = None
    test: str | _DataSourceSchema | None = None
    events: list[EventSchema] = []
    memory: Any = None  # since version 2


def version_needed(experiment: Experiment) -> int:
    """Return the oldest version of the experiment and lesson formats that can hold `experiment`."""
    if experiment.memory is not None:
        return 2
    if any(event.kind == "remove" for event in experiment.events):
        return 2
    for source in filter(None, (experiment.data, experiment.test)):
        if source.reading.encoding is not None or source.reading.keep or source.reading.ignore:
            return 2
    return 1


def experiment_to_json(experiment: Experiment, folder: Path) -> dict[str, Any]:
    """Return the JSON object for an experiment whose file will be in `folder`."""
    content = dict(vars(experiment))
    content["data"] = _source_to_json(experiment.data, folder)
    if experiment.test:
        content["test"] = _source_to_json(experiment.test, folder)
    content["lanes"] = [
        {"learner": lane.learner, "params": dict(lane.params)} for lane in experiment.lanes
    ]
    content["events"] = [_without_empty_fields(asdict(event)) for event in experiment.events]
    return _without_empty_fields(content)


def experiment_from_json(content: dict[str, Any], folder: Path, version: int) -> Experiment:
    """Return the experiment that a JSON object describes.

    Relative paths start at `folder`, and `version` is the one that the file states.
    """
    stored = validate(_without_nulls(content, _NULL_DEPTH), _ExperimentSchema, "the experiment")
    given = {name: value for name, value in structs.asdict(stored).items() if value is not None}
    given["data"] = _source_from_json(stored.data, folder)
    if stored.test is not None:
        given["test"] = _source_from_json(stored.test, folder)
    if stored.lanes is not None:
        given["lanes"] = [Lane(lane.learner, lane.params) for lane in stored.lanes]
    given["events"] = [
        Event(event.kind, event.step, event.amount, tuple(event.point)) for event in stored.events
    ]
    experiment = Experiment(**given)
    if version < version_needed(experiment):
        raise BmpaError(
            'an encoding needs "version": 2 at the top of the file, '
            "as do keep, ignore, memory and remove events"
        )
    return experiment


def path_to_json(path: str, folder: Path) -> dict[str, str]:
    """Return a path both absolute and relative to `folder`.

    So the file is found whether it is moved along with the experiment or stays where it is.
    """
    absolute = Path(path).expanduser().absolute()
    content = {"absolute": absolute.as_posix()}
    with suppress(ValueError):  # there is no relative path to another drive
        content["relative"] = Path(os.path.relpath(absolute, folder)).as_posix()
    return content


def path_from_json(stored: str | PathSchema, folder: Path) -> str:
    """Return the relative path if a file is there, and otherwise the absolute one."""
    if isinstance(stored, str):
        stored = PathSchema(relative=stored)
    given = [path for path in (stored.relative, stored.absolute) if path is not None]
    if not given:
        raise BmpaError('a file\'s name lacks "relative" or "absolute"')
    paths = [os.path.normpath(folder / path) for path in given]
    return paths[0] if os.path.exists(paths[0]) else paths[-1]


def _source_to_json(source: DataSource, folder: Path) -> dict[str, Any]:
    content = dict(vars(source))
    content["reading"] = _without_empty_fields(asdict(source.reading)) or None
    if is_file(source):
        content["name"] = path_to_json(source.name, folder)
    return _without_empty_fields(content)


def _source_from_json(stored: str | _DataSourceSchema, folder: Path) -> DataSource:
    if isinstance(stored, str):
        stored = _DataSourceSchema(name=stored)
    source = DataSource(
        name=stored.name if isinstance(stored.name, str) else "",
        length=stored.length,
        noise=stored.noise,
        reading=ReadOptions(**structs.asdict(stored.reading or _ReadOptionsSchema())),
        points=tuple((float(x), float(y), label) for x, y, label in stored.points),
    )
    if is_file(source):
        return replace(source, name=path_from_json(stored.name, folder))
    return source


def _without_nulls(content: Any, depth: int) -> Any:
    """Return JSON content without the fields that are null, which stands for the default."""
    if depth > 0 and isinstance(content, list):
        return [_without_nulls(item, depth - 1) for item in content]
    if depth > 0 and isinstance(content, dict):
        return {
            key: _without_nulls(value, depth - 1)
            for key, value in content.items()
            if value is not None
        }
    return content


def _without_empty_fields(content: Mapping[str, Any]) -> dict[str, Any]:
    """Return the fields that are worth saving: those that are neither None nor an empty list."""
    kept = {}
    for key, value in content.items():
        is_empty_list = isinstance(value, tuple | list) and not value
        if value is not None and not is_empty_list:
            kept[key] = value
    return kept
