"""The file that holds the (X, y) of an experiment made in Python.

It is a NumPy .npz file with two arrays. `values` has a column for each of X's, and then one for y.
`bmpa_data` is JSON text that describes those columns. docs/formats.md has the format.
"""

import io
from collections.abc import Mapping
from typing import Any, Literal

import msgspec
import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from bmpa.data import limits
from bmpa.data.readers.table import Column, FileTable, ReadState
from bmpa.errors import BmpaError
from bmpa.types import Value

DESCRIPTION = "bmpa_data"
VERSION = 1
LARGEST_DESCRIPTION_BYTES = 100_000_000
_DAMAGED = "this file of saved arrays is damaged"


class _SavedVersionSchema(Struct):
    """The version alone, since a later one may change all the rest."""

    version: int


class _SavedColumnSchema(Struct, omit_defaults=True, forbid_unknown_fields=True):
    """One column. If it has `texts`, its values are indices into them."""

    name: str
    kind: Literal["unknown", "number", "category"]
    texts: list[str] | None = None


class _SavedArraysSchema(_SavedVersionSchema, forbid_unknown_fields=True):
    """The JSON text. It has no field of free form, so it nests four levels deep at most."""

    named: bool
    columns: list[_SavedColumnSchema]
    labels: dict[str, Value]


def to_bytes(table: FileTable) -> bytes:
    """Return the file for a table whose last column is the label. Equal tables give equal bytes."""
    columns = [
        {"name": column.name, "kind": column.kind, "texts": column.levels}
        for column in table.columns
    ]
    description = {
        "version": VERSION,
        "named": table.named,
        "columns": columns,
        "labels": table.python_labels,
    }
    arrays: dict[str, Any] = {
        DESCRIPTION: np.bytes_(msgspec.json.encode(description)),
        "values": np.array([column.values for column in table.columns]).T,
    }
    file = io.BytesIO()
    np.savez(file, **arrays)
    return file.getvalue()


def check_description(size: int) -> None:
    """Raise BmpaError if a description of `size` bytes is too large."""
    if size > LARGEST_DESCRIPTION_BYTES:
        raise BmpaError(
            "the arrays' names and texts are over the limit of "
            f"{LARGEST_DESCRIPTION_BYTES // 10**6} MB"
        )


def table_from(arrays: Mapping[str, NDArray[Any]], state: ReadState) -> FileTable:
    """Return the table that the arrays of such a file hold."""
    state.record_layout(format="arrays saved from Python")
    text = arrays[DESCRIPTION].tobytes()
    try:
        if msgspec.json.decode(text, type=_SavedVersionSchema).version > VERSION:
            raise BmpaError("these saved arrays need a newer BMPA Studio")
        described = msgspec.json.decode(text, type=_SavedArraysSchema)
    except (msgspec.MsgspecError, UnicodeDecodeError, RecursionError):
        raise BmpaError(_DAMAGED) from None
    values = arrays.get("values", np.zeros(0))
    if values.dtype != float or not values.size or values.shape[1:] != (len(described.columns),):
        raise BmpaError(_DAMAGED)
    limits.check_shape(len(values), len(described.columns) - 1)
    return FileTable(
        list(map(_column, described.columns, values.T)),
        np.arange(1, len(values) + 1),
        label=len(described.columns) - 1,
        named=described.named,
        python_labels=described.labels,
    )


def _column(described: _SavedColumnSchema, values: NDArray[Any]) -> Column:
    if described.texts is None:
        return Column(described.name, values, kind=described.kind)
    if not np.isin(values[~np.isnan(values)], range(len(described.texts))).all():
        raise BmpaError(_DAMAGED)
    return Column(described.name, values, tuple(described.texts), described.kind)
