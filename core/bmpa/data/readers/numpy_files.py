"""Read NumPy's .npz and .npy files, and find the features and labels in them."""

import io
import math
import re
import zipfile
from typing import IO, Any

import numpy as np
from numpy.lib import format as npy
from numpy.typing import NDArray

from bmpa.data import limits
from bmpa.data.labels import is_label_name
from bmpa.data.readers import saved_arrays
from bmpa.data.readers.table import (
    Column,
    FileTable,
    ReadState,
    column_names,
    pick,
    text_column,
    tidy,
)
from bmpa.data.readers.unpack import reporting_damage
from bmpa.data.wording import listed, quoted
from bmpa.errors import BmpaError

Array = NDArray[Any]

_FEATURES = re.compile(r"^x|x$|data|fea|image|input|sample|instance", re.IGNORECASE)
_LABELS = re.compile(r"^y|y$|label|target|class|gnd", re.IGNORECASE)
_HELD_OUT = re.compile(r"test|val", re.IGNORECASE)
_WHY_UNREADABLE = {
    "NumPy arrays": "holds Python objects, which are unsafe to load; save it with .astype(str)",
    "MATLAB file": "may be the labels, but is neither numbers nor plain text; save it with cellstr",
}


def read(content: bytes, state: ReadState, format_name: str = "NumPy arrays") -> FileTable:
    """Return the table in a NumPy file. MATLAB files come here too, once converted."""
    state.record_layout(format=format_name)
    arrays, object_arrays = _load(content, state)
    if saved_arrays.DESCRIPTION in arrays:
        return saved_arrays.table_from(arrays, state)
    name = _choose_features(arrays, state)
    x = arrays.pop(name)
    label = None if x.dtype.names else _choose_labels(arrays, name, x, state)
    lost = [other for other in object_arrays if _LABELS.search(other) or is_label_name(other)]
    if label is None and lost and state.options.label in (None, *lost):
        raise BmpaError(f"the array {quoted(lost[0])} {_WHY_UNREADABLE[format_name]}")
    y = None if label is None else _label_vector(arrays.pop(label), label, x)
    if y is not None and len(y) != len(x):
        x = np.moveaxis(x, -1, 0)
        state.notes.append(f"The examples of {quoted(name)} run along its last axis.")
    limits.check_shape(len(x), math.prod(x.shape[1:]))

    given = arrays.pop("feature_names", np.array([]))
    if x.dtype.names:
        headings = list(x.dtype.names)
        vectors = [x[field] for field in x.dtype.names]
    else:
        vectors = list(np.ascontiguousarray(x.reshape(len(x), -1).T))
        headings = given.astype(str).tolist() if given.shape == (len(vectors),) else []
    named = bool(headings)
    headings = headings or [""] * len(vectors)
    if label is not None and y is not None:
        headings.append(label)
        vectors.append(y)
        state.notes.append(f"The features are the array {quoted(name)}.")
    if unused := [*arrays, *object_arrays]:
        state.notes.append(f"Arrays that were not used: {listed(unused)}.")
    columns = list(map(_column, column_names(headings), vectors))
    image_sides = [size for size in x.shape[1:] if size > 1]
    return FileTable(
        columns,
        np.arange(1, len(x) + 1),
        label=None if label is None else len(columns) - 1,
        named=named,
        image_shape=(image_sides[0], image_sides[1])
        if len(image_sides) == 2 and min(image_sides) > 4
        else None,
    )


def _load(content: bytes, state: ReadState) -> tuple[dict[str, Array], list[str]]:
    """Return the arrays by name, and the names of those that only unpickling could read."""
    found: dict[str, Array | None] = {}
    with reporting_damage("NumPy file"):
        if content.startswith(npy.MAGIC_PREFIX):
            found["array"] = _load_one(io.BytesIO(content))
        else:
            with zipfile.ZipFile(io.BytesIO(content)) as archive:
                for member in archive.namelist():
                    if member == f"{saved_arrays.DESCRIPTION}.npy":
                        saved_arrays.check_description(archive.getinfo(member).file_size)
                    with archive.open(member) as stream:
                        found[member.removesuffix(".npy")] = _load_one(stream)
                    state.advance(len(found) / len(archive.namelist()))
    arrays = {name: array for name, array in found.items() if array is not None}
    if {"indptr", "indices", "data"} <= arrays.keys():
        raise BmpaError("this is a SciPy sparse matrix without labels; save it in LIBSVM format")
    return arrays, [name for name in found if name not in arrays]


def _load_one(stream: IO[bytes]) -> Array | None:
    """Return one array, or None if it holds Python objects.

    Its size is checked before it is read.
    """
    old = npy.read_magic(stream) == (1, 0)
    shape, _, dtype = (npy.read_array_header_1_0 if old else npy.read_array_header_2_0)(stream)
    if dtype.hasobject:
        return None
    limits.check_bytes(math.prod(shape) * max(dtype.itemsize, 1))
    stream.seek(0)
    array: Array = npy.read_array(stream, allow_pickle=False)
    for part in [array[field] for field in dtype.names] if dtype.names else [array]:
        if part.dtype.kind == "U":  # NumPy accepts invalid characters, but decoding them raises
            part.astype(part.dtype.newbyteorder("<")).tobytes().decode("utf-32-le")
    return array


def _choose_features(arrays: dict[str, Array], state: ReadState) -> str:
    """Return the name of the array of features: the user's choice, or else the likeliest."""
    names = [n for n, a in arrays.items() if a.size > 1 and (a.ndim > 1 or a.dtype.names)]
    names = [name for name in names if arrays[name].size > len(arrays[name]) or len(names) == 1]
    names = names or [n for n, a in arrays.items() if a.size > 1 and _FEATURES.search(n)]
    if not names:
        raise BmpaError("no array in it is a matrix of numbers with a row for each example")
    choosable = not state.layout.sheets  # in an archive, --sheet has chosen the file already
    if choosable:
        state.record_layout(sheets=tuple(names))
    if state.options.sheet is not None:
        name = names[pick(state.options.sheet, names, "matrix")]
    else:
        testing = state.label_hint is not None
        name = max(
            names,
            key=lambda n: (
                bool(_FEATURES.search(n)) and not is_label_name(n),
                bool(_HELD_OUT.search(n)) == testing,
                arrays[n].size,
            ),
        )
    if choosable:
        state.record_layout(sheet=name)
    return name


def _choose_labels(
    arrays: dict[str, Array], features: str, x: Array, state: ReadState
) -> str | None:
    """Return the name of the array of labels, or None if they are a column of `x`."""
    if state.options.label in arrays:
        return state.options.label
    sizes = (len(x), x.shape[-1])
    named = [n for n, a in arrays.items() if a.ndim and _LABELS.search(n) and "name" not in n]
    vectors = [n for n, a in arrays.items() if a.size == len(x) and "name" not in n]
    # Each filter below applies only if it leaves a candidate.
    fitting = [n for n in named if set(arrays[n].shape) & set(sizes)] or vectors
    held_out = bool(_HELD_OUT.search(features))
    fitting = [n for n in fitting if bool(_HELD_OUT.search(n)) == held_out] or fitting
    fitting = [n for n in fitting if len(x) in arrays[n].shape] or fitting
    fitting = [n for n in fitting if is_label_name(n)] or fitting
    if len(fitting) > 1:
        state.record_layout(names=tuple(fitting))
        raise BmpaError(f"several arrays could be the label ({listed(fitting)}); choose one")
    return next(iter(fitting or named), None)


def _label_vector(y: Array, name: str, x: Array) -> Array:
    """Return the labels as a vector, undoing any one-hot encoding."""
    y = np.atleast_1d(y.squeeze())
    if y.ndim == 2 and y.dtype.kind in "biuf":
        one_hot = [matrix for matrix in (y, y.T) if _is_one_hot(matrix)]
        fitting = (
            matrix for size in (len(x), x.shape[-1]) for matrix in one_hot if len(matrix) == size
        )
        if one_hot:
            y = next(fitting, one_hot[0]).argmax(axis=1)
    if y.ndim > 1:
        raise BmpaError(f"the array {quoted(name)} has several labels a row; each row needs one")
    if len(y) not in (len(x), x.shape[-1]):
        raise BmpaError(f"there are {len(x):,} rows, but {len(y):,} labels in {quoted(name)}")
    return y


def _is_one_hot(y: Array) -> bool:
    return bool(np.isin(y, (-1, 0, 1)).all() and ((y == 1).sum(axis=1) == 1).all())


def _column(name: str, vector: Array) -> Column:
    if vector.ndim == 1 and vector.dtype.kind in "biuf":
        return Column(name, vector.astype(np.float64, copy=False))
    if vector.ndim > 1 or vector.dtype.kind not in "SU":
        raise BmpaError(f"{quoted(name)} holds {vector.dtype.name} values, not numbers or text")
    texts, codes = np.unique(vector, return_inverse=True)
    decoded = [t.decode(errors="replace") if isinstance(t, bytes) else t for t in texts.tolist()]
    return text_column(name, codes, map(tidy, decoded))
