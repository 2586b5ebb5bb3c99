"""Read examples whose labels are to be predicted, from a file or from Python."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from bmpa.data import features, loading, matching
from bmpa.data.catalogue import CATALOGUE
from bmpa.data.dataset import DataSource
from bmpa.data.import_report import ColumnUse
from bmpa.data.importing import naming_the_file, notes_on_missing, read_file
from bmpa.data.python_data import feature_table
from bmpa.data.read_options import ReadOptions
from bmpa.data.readers.table import Column, FileTable, ReadState
from bmpa.data.wording import listed, quoted
from bmpa.errors import BmpaError, within
from bmpa.types import Floats


def features_of_source(
    source: DataSource, uses: Sequence[ColumnUse], decimal: str | None
) -> tuple[Floats, list[str]]:
    """Return the unscaled features of a file or a built-in set, and notes on how they were read.

    `uses` says how training used its columns, with a `fill` for each column of numbers, and
    `decimal` is its decimal mark.
    """
    label_name = next((use.name for use in uses if use.role == "label"), "label")
    state = ReadState(
        source.reading, label_hint=label_name, known_columns=tuple(uses), known_decimal=decimal
    )
    if source.name in CATALOGUE:
        dataset = loading.load(source)
        columns = list(map(Column, dataset.feature_names, dataset.x.T))
        with within(source.name):
            x = _encode(FileTable(columns, np.arange(1, len(dataset.x) + 1)), uses, state)
    else:
        path = loading.path_of(source)
        with naming_the_file(path, state):
            table, _ = read_file(path, state)
            x = _encode(_without_label(table, uses, state), uses, state)
    return x, state.notes


def features_of(
    X: object, uses: Sequence[ColumnUse], decimal: str | None
) -> tuple[Floats, list[str]]:
    """Return the unscaled features of a DataFrame, an array or a list of rows, and notes."""
    table = replace(feature_table(X), decimal=decimal or ".")
    state = ReadState(ReadOptions())
    with within("X"):
        x = _encode(table, uses, state)
    # An array can be matched in no other way, so that is no news.
    return x, [note for note in state.notes if table.named or note != matching.BY_POSITION]


def _without_label(table: FileTable, uses: Sequence[ColumnUse], state: ReadState) -> FileTable:
    """Return a table that will be matched by position without its labels, if it has any."""
    if not table.sparse:
        is_matched_by_name = bool(matching.find_by_name(table, uses))
        if is_matched_by_name or len(table.columns) != len(uses):
            return table
    label = table.label
    if label is None:
        label = next((i for i, use in enumerate(uses) if use.role == "label"), None)
        if label is not None:
            state.notes.append(f"Took {quoted(table.columns[label].name)} for the label.")
    return replace(table, columns=[c for i, c in enumerate(table.columns) if i != label])


def _encode(table: FileTable, uses: Sequence[ColumnUse], state: ReadState) -> Floats:
    names = [column.name for column in table.columns]
    is_numbered = names == list(map(str, range(len(names)))) and not table.sparse
    if is_numbered and matching.has_own_names(uses):
        state.notes.append("Took the first row for a header that only numbers the columns.")
        table = replace(table, named=False)
    both_have_names = table.named and not table.sparse and matching.has_own_names(uses)
    if both_have_names and not matching.find_by_name(table, uses):
        needed = [use.name for use in uses if use.feature_names]
        raise BmpaError(
            f"it lacks the training set's {listed(needed)}; its own columns are {listed(names)}"
        )
    pairs = matching.match_columns(table, uses, state)
    if not len(table.lines):
        return np.zeros((0, sum(len(use.feature_names) for use in uses)))
    columns = [matching.as_in_training(table, column, use, state) for column, use in pairs]
    state.notes += notes_on_missing([use for _, use in columns], "the training set's median")
    return features.encode(table, columns, state)
