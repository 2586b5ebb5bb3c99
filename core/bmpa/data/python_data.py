"""Turn the arrays and DataFrames of a Python program into the table of a file.

From there on they are treated as a file is: text is one-hot encoded, and gaps are filled in.
"""

from dataclasses import replace
from numbers import Real
from typing import Any

import narwhals.stable.v2 as nw
import numpy as np
import pandas as pd

from bmpa.data import features, limits
from bmpa.data.readers import saved_arrays
from bmpa.data.readers.cells import shortest_spelling
from bmpa.data.readers.table import Column, FileTable, column_names, text_column, tidy
from bmpa.data.wording import counted, number_name, quoted
from bmpa.errors import BmpaError, type_name
from bmpa.types import Value

_MOST_FRACTIONAL_CLASSES = 10
_MISSING_LABELS = ("", "?", "<null>")  # what the readers take for a missing category


def feature_table(X: object) -> FileTable:
    """Return a DataFrame, an array or a list of rows as a table. Anything odd in it is text."""
    return _table_of(_as_frame(X))


def file_content(X: object, y: object) -> bytes:
    """Check the examples, and return the bytes of a data file that holds them."""
    frame = _as_frame(X)
    labels = _as_series(y)
    if len(labels) != len(frame):
        raise BmpaError(f"X has {counted(len(frame), 'row')}, but y has {len(labels):,}")
    if frame.empty:
        raise BmpaError(f"X has no examples: its shape is {frame.shape}")
    if isinstance(labels.name, str) and labels.name in frame.columns:
        raise BmpaError(f"X has the label column {quoted(labels.name)} too; drop it from X")
    table = _table_of(frame)
    columns = list(map(_checked_feature, table.columns, frame.dtypes))
    wanted_name = labels.name if isinstance(labels.name, str) else "label"
    name = column_names([*(column.name for column in columns), wanted_name])[-1]
    label_column, python_labels = _label_column(name, labels)
    table = replace(table, columns=[*columns, label_column], python_labels=python_labels)
    try:
        return saved_arrays.to_bytes(table)
    except UnicodeEncodeError:
        raise BmpaError("X or y holds text with an invalid Unicode character") from None


def _as_array(given: Any) -> Any:
    """Return a NumPy array in which a list's numbers and texts stay what they are."""
    if hasattr(given, "toarray"):  # a SciPy sparse matrix
        limits.check_shape(given.shape[0], given.shape[-1])
        return given.toarray()
    try:
        return np.asarray(given, dtype=object if isinstance(given, list | tuple) else None)
    except (TypeError, ValueError):
        return np.empty((), dtype=object)  # the caller refuses an array of this shape


def _as_frame(X: object) -> Any:
    if isinstance(X, pd.DataFrame):
        return X
    try:
        table = nw.from_native(X, eager_only=True, pass_through=True)
    except nw.exceptions.DuplicateError:
        raise BmpaError("two columns of X have the same name") from None
    if isinstance(table, nw.DataFrame):  # of polars or Arrow, say
        limits.check_shape(*table.shape)
        return pd.DataFrame({name: _pandas_series(table[name]) for name in table.columns})
    array = _as_array(X)
    if array.ndim != 2:
        shape = f" of shape {array.shape}" if array.ndim else ""
        raise BmpaError(
            "X must be a DataFrame, or an array with a row for each example and a column for "
            f"each feature, not {type_name(X)}{shape}"
        )
    return pd.DataFrame(array, columns=getattr(X, "columns", None))


def _as_series(y: object) -> Any:
    if isinstance(y, pd.DataFrame) and y.shape[1] == 1:
        return y.iloc[:, 0]
    if isinstance(y, pd.Series):
        return y
    given = nw.from_native(y, eager_only=True, allow_series=True, pass_through=True)
    if isinstance(given, nw.DataFrame) and given.shape[1] == 1:
        given = given[given.columns[0]]
    if isinstance(given, nw.Series):
        return _pandas_series(given)
    array = _as_array(y)
    if array.ndim == 0 or array.shape[1:] not in ((), (1,)):
        shape = f" of shape {array.shape}" if array.ndim else ""
        raise BmpaError(f"y must have one label for each example, not be {type_name(y)}{shape}")
    return pd.Series(array.ravel(), name=getattr(y, "name", None))


def _pandas_series(series: nw.Series[Any]) -> Any:
    """Convert a column without `to_pandas`, for which polars would need pyarrow."""
    if series.dtype in (nw.Categorical, nw.Enum):
        return pd.Series(series.to_list(), name=series.name or None, dtype="category")
    cells = series.to_list() if series.dtype.is_nested() else series.to_numpy()
    return pd.Series(cells, name=series.name or None)


def _table_of(frame: Any) -> FileTable:
    limits.check_shape(*frame.shape)
    named = not isinstance(frame.columns, pd.RangeIndex)
    names = column_names([str(name) if named else "" for name in frame.columns])
    columns = [_column(name, cells) for name, (_, cells) in zip(names, frame.items(), strict=True)]
    return FileTable(columns, np.arange(1, len(frame) + 1), named=named)


def _column(name: str, cells: Any) -> Column:
    """Return numbers as numbers, and all else as text, even True and False."""
    is_declared = isinstance(cells.dtype, pd.CategoricalDtype)
    cells = cells.infer_objects()
    if cells.dtype.kind in "iuf":
        return Column(name, cells.to_numpy(float, na_value=np.nan), kind="number")
    try:
        codes, distinct = pd.factorize(cells)
    except TypeError:  # a cell is a list, say
        raise BmpaError(f"the column {quoted(name)} must hold one value in each cell") from None
    column = text_column(name, codes, (tidy(_text_of(value)) for value in distinct.tolist()))
    return replace(column, kind="category" if is_declared else "unknown")


def _text_of(value: object) -> str:
    if isinstance(value, bytes):
        return value.decode(errors="replace")
    return number_name(float(value)) if isinstance(value, float) else str(value)


def _checked_feature(column: Column, dtype: Any) -> Column:
    """Return a column to learn from, or raise BmpaError if it cannot be made into features."""
    name = quoted(column.name)
    if dtype.kind in "mMc":
        raise BmpaError(f"X's column {name} holds {dtype} values; make them numbers, or drop it")
    if dtype.kind == "b":
        return features.truth_values_as_numbers(column)
    count = len(features.infer_type(column, ".").levels or ())
    if count > limits.MAX_CATEGORIES:
        raise BmpaError(
            f"X's column {name} has {count:,} different texts, such as {quoted(column.cell(0))}, "
            f"and categories are limited to {limits.MAX_CATEGORIES}; make it numbers, or drop it"
        )
    return column


def _label_column(name: str, labels: Any) -> tuple[Column, dict[str, Value]]:
    """Return the labels as a column of class names, and the label that each name stands for."""
    try:
        codes, found = pd.factorize(labels)
    except TypeError:
        raise BmpaError("each label in y must be one text or number") from None
    distinct = [
        label.item() if isinstance(label, np.generic) else label for label in found.tolist()
    ]
    if not all(isinstance(label, int | float) for label in distinct):
        distinct = list(map(_text_of, distinct))
    names = [shortest_spelling(_text_of(label)) for label in distinct]
    missing = [
        -1,
        *(i for i, each in enumerate(names) if each in (*_MISSING_LABELS, "inf", "-inf")),
    ]
    if (rows := np.flatnonzero(np.isin(codes, missing))).size:
        raise BmpaError(f"y has no label at position {rows[0]:,}; drop the rows that have none")
    has_fractions = any(isinstance(label, Real) and label % 1 for label in distinct)
    if len(names) > (_MOST_FRACTIONAL_CLASSES if has_fractions else limits.MAX_CLASSES):
        raise BmpaError(f"y has {len(names):,} different values, but classes are needed")
    column = replace(text_column(name, codes, names), kind="category")
    return column, dict(zip(names, distinct, strict=True))
