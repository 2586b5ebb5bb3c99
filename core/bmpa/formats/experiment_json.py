"""An Experiment as the JSON object that experiment files, lessons, studies and sessions hold."""

from collections.abc import Mapping
from dataclasses import fields, replace
from pathlib import Path
from typing import Annotated, Any

from msgspec import Meta, structs

from bmpa.data.dataset import DRAWING_CLASSES, DataSource
from bmpa.data.generators import MAX_LENGTH
from bmpa.data.read_options import ReadOptions
from bmpa.formats.stored_paths import PathSchema, path_from_json, path_to_json
from bmpa.run.events import Event
from bmpa.run.experiment import FIELDS, Experiment, Lane, check_count, is_file
from bmpa.types import Value
from bmpa.validation import schema_of, validate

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

# Each schema has its dataclass's fields. Only those that a file holds in another form are named.
_READING: Any = schema_of(ReadOptions, label_file=str | PathSchema | None)
_SOURCE: Any = schema_of(
    DataSource,
    name=str | PathSchema,
    length=Annotated[int, Meta(ge=1, le=MAX_LENGTH)] | None,
    noise=_Noise,
    reading=_READING,
    points=tuple[_DrawnPoint, ...],
    arrays=None,
)
_LANE: Any = schema_of(Lane, params=dict[str, _ParamValue])
_EVENT: Any = schema_of(Event)
_EXPERIMENT = schema_of(
    Experiment,
    data=str | _SOURCE,
    test=str | _SOURCE | None,
    lanes=list[_LANE],
    events=list[_EVENT],
    **dict.fromkeys(FIELDS, Any),  # Experiment parses these, from values or from text
)


def experiment_to_json(experiment: Experiment, folder: Path) -> dict[str, Any]:
    """Return the JSON object for an experiment whose file will be in `folder`."""
    content = {field.name: getattr(experiment, field.name) for field in fields(experiment)}
    content["data"] = _source_to_json(experiment.data, folder)
    if experiment.test:
        content["test"] = _source_to_json(experiment.test, folder)
    content["lanes"] = [
        {"learner": lane.learner, "params": dict(lane.params)} for lane in experiment.lanes
    ]
    content["events"] = [_without_empty_fields(vars(event)) for event in experiment.events]
    return _without_empty_fields(content)


def experiment_from_json(
    content: dict[str, Any], folder: Path, *, allow_shares: bool = False
) -> Experiment:
    """Return the experiment that a JSON object of any version describes.

    Relative paths start at `folder`. `allow_shares` is for the user's own files, such as sessions:
    without it, a file on another network share is refused.
    """
    for name in ("lanes", "events"):
        if isinstance(content.get(name), list):
            check_count(name, len(content[name]))  # before any time is spent on them
    content = _without_nulls(content, _NULL_DEPTH)
    stored = validate(content, _EXPERIMENT, "the experiment")
    given = {name: getattr(stored, name) for name in content}
    for name in given.keys() & {"data", "test"}:
        given[name] = _source_from_json(given[name], folder, allow_shares)
    if "lanes" in given:
        given["lanes"] = [Lane(**structs.asdict(lane)) for lane in stored.lanes]
    given["events"] = [Event(**structs.asdict(event)) for event in stored.events]
    return Experiment(**given)


def _source_to_json(source: DataSource, folder: Path) -> dict[str, Any]:
    content = dict(vars(source))
    reading = _without_empty_fields(vars(source.reading))
    if source.reading.label_file is not None:
        reading["label_file"] = path_to_json(source.reading.label_file, folder)
    content["reading"] = reading or None
    if is_file(source):
        content["name"] = path_to_json(source.name, folder)
    return _without_empty_fields(content)


def _source_from_json(stored: Any, folder: Path, allow_shares: bool) -> DataSource:
    if isinstance(stored, str):
        stored = _SOURCE(name=stored)
    reading = {name: getattr(stored.reading, name) for name in _READING.__struct_fields__}
    if reading["label_file"] is not None:
        reading["label_file"] = path_from_json(reading["label_file"], folder, allow_shares)
    source = DataSource(
        name=stored.name if isinstance(stored.name, str) else "",
        length=stored.length,
        noise=stored.noise,
        reading=ReadOptions(**reading),
        points=tuple((float(x), float(y), label) for x, y, label in stored.points),
    )
    if is_file(source):
        return replace(source, name=path_from_json(stored.name, folder, allow_shares))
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
