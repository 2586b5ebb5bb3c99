"""The JSON of a model file. docs/formats.md has the format."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import msgspec
import numpy as np
from msgspec import Meta, Struct

from bmpa.data import limits
from bmpa.data.scaling import SCALINGS
from bmpa.data.wording import counted
from bmpa.errors import BmpaError, within
from bmpa.json_files import json_bytes, read_json
from bmpa.learners.operations.kernels import KERNEL_NAMES
from bmpa.learners.predictor import FOURIER
from bmpa.types import StrPath, Value
from bmpa.validation import validate

FORMAT = "bmpa-model"
VERSION = 2
_TABLES = ("columns", "feature_map", "points", "weights")  # each of their rows gets a line
_LONGEST_LISTS = {
    "classes": limits.MAX_CLASSES,
    "columns": 2 * limits.MAX_FEATURES,  # some are left out
    "feature_map": limits.MAX_FEATURES,
}

_Number = Annotated[float, Meta(gt=-1e308, lt=1e308, description="a finite number")]
_Positive = Annotated[float, Meta(gt=0, lt=1e308, description="a number above 0")]
_Label = Annotated[Value, Meta(description="text, a number, true or false")]
if TYPE_CHECKING:  # mypy cannot follow a Literal that is made from a table
    _ScalingName = str
    _KernelName = str
    _DecimalMark = str
else:
    _ScalingName = Literal[*SCALINGS]
    _KernelName = Literal[*KERNEL_NAMES, FOURIER]
    _DecimalMark = Literal[".", ","]


class ModelColumnSchema(Struct, forbid_unknown_fields=True, omit_defaults=True):
    """What became of one column of the training data."""

    name: str
    role: Literal["label", "number", "category", "left out"]
    fill: _Number | None = None
    categories: list[str] = []


class ModelScalingSchema(Struct, forbid_unknown_fields=True):
    """The scaling. A single number applies to every feature."""

    name: _ScalingName
    centre: _Number | list[_Number]
    width: _Positive | list[_Positive]


class ModelKernelSchema(Struct, forbid_unknown_fields=True):
    """The kernel and its parameters."""

    name: _KernelName
    gamma: _Positive
    degree: Annotated[int, Meta(ge=1, le=1000)]


class ModelSchema(Struct):
    """A model file, apart from its format and version."""

    learner: str
    params: dict[str, _Label]
    examples: int
    classes: list[_Label]
    columns: list[ModelColumnSchema]
    scaling: ModelScalingSchema
    feature_map: _Number | list[_Number | list[_Number]]
    kernel: ModelKernelSchema
    points: list[list[_Number]]
    weights: list[list[_Number]]
    decimal: _DecimalMark | None = None  # since version 2


def model_bytes(model: ModelSchema, path: StrPath) -> bytes:
    """Return a model's file, with a line for each point. Refuse one that would not open again."""
    content = {"format": FORMAT, "version": VERSION, **msgspec.to_builtins(model)}
    try:
        fields = [f'  "{name}": {_field_text(name, value)}' for name, value in content.items()]
    except ValueError:
        raise BmpaError(f"{model.learner} has diverged: its weights are not finite") from None
    _model_in(content, path)
    return json_bytes(path, FORMAT, "{\n" + ",\n".join(fields) + "\n}")


def _field_text(name: str, value: Any) -> str:
    if name not in _TABLES or not isinstance(value, list):
        return json.dumps(value, allow_nan=False)
    rows = ",\n".join(f"    {json.dumps(row, allow_nan=False)}" for row in value)
    return f"[\n{rows}\n  ]"


def read_model(path: StrPath) -> ModelSchema:
    """Return what a model file holds, or raise a BmpaError that names the wrong field."""
    return _model_in(read_json(path, FORMAT, VERSION), path)


def _model_in(content: dict[str, Any], path: StrPath) -> ModelSchema:
    with within(Path(path).name):
        _check_lengths(content)
        model = validate(content, ModelSchema, "the model")
        _check_columns(model)
        _check_shapes(model)
    return model


def _check_lengths(content: dict[str, Any]) -> None:
    """Refuse lists that are too long, before any time goes into their entries."""
    for name, most in _LONGEST_LISTS.items():
        entries = content.get(name)
        if isinstance(entries, list) and len(entries) > most:
            raise BmpaError(f"{name} has {len(entries):,} entries, over the limit of {most:,}")


def _check_columns(model: ModelSchema) -> None:
    if len({column.name for column in model.columns}) < len(model.columns):
        raise BmpaError("two of its columns have the same name")
    for number, column in enumerate(model.columns, 1):
        if column.role == "number" and column.fill is None:
            raise BmpaError(f"column {number} holds numbers, so it needs a fill")
        if column.role != "category" and column.categories:
            raise BmpaError(f"column {number} has categories, so its role must be category")


def _check_shapes(model: ModelSchema) -> None:
    features = sum(len(column.categories) + (column.role == "number") for column in model.columns)
    points = len(model.points)
    if not (features and points and model.classes):
        raise BmpaError("a model needs at least one feature, one point and one class")
    limits.check_shape(points, features)
    _check_shape("centre", model.scaling.centre, (features,), ())
    _check_shape("width", model.scaling.width, (features,), ())
    rows = model.feature_map if isinstance(model.feature_map, list) else []
    if any(isinstance(row, list) for row in rows):
        _check_shape("feature_map", rows, (len(rows), features))
        features = len(rows)
    else:
        _check_shape("feature_map", model.feature_map, (features,), ())
    _check_shape("points", model.points, (points, features))
    kernel_values = 2 * points if model.kernel.name == FOURIER else points
    _check_shape("weights", model.weights, (kernel_values, len(model.classes)))


def _check_shape(name: str, value: Any, *allowed: tuple[int, ...]) -> None:
    """Raise BmpaError unless nested lists have an allowed shape. The message names the first."""
    try:
        fits = np.shape(value) in allowed
    except ValueError:  # its rows differ in length
        fits = False
    if not fits:
        *rows, numbers = allowed[0]
        in_rows = f"{counted(rows[0], 'row')} of " if rows else ""
        raise BmpaError(f"{name} must have {in_rows}{counted(numbers, 'number')}")
