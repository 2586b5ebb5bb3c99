"""Read a separate test file, with the columns and classes of the training set."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from bmpa.data import features, matching
from bmpa.data.dataset import Dataset
from bmpa.data.import_report import ColumnUse, ImportReport
from bmpa.data.importing import labelled_rows, naming_the_file, notes_on_missing, read_file
from bmpa.data.labels import choose_label
from bmpa.data.read_options import ReadOptions
from bmpa.data.readers.cells import as_text
from bmpa.data.readers.table import Column, FileTable, ReadState, look_up
from bmpa.data.wording import listed, quoted
from bmpa.errors import BmpaError
from bmpa.types import Floats, Progress


def import_test_file(
    path: Path,
    options: ReadOptions,
    training: Dataset,
    progress: Progress | None,
    content: bytes | None = None,
) -> Dataset:
    """Return the examples of a test file, encoded as those of `training` are."""
    if options.label_file in training.files:  # --test takes over the training set's options
        options = replace(options, label_file=None)
    state = ReadState(
        options, progress, content, label_hint=training.label_name, known_decimal=training.decimal
    )
    uses = matching.filled_uses(training)
    with naming_the_file(path, state):
        table, fingerprint = read_file(path, state)
        label = _label_index(table, uses, state)
        state.record_layout(label=table.columns[label].name)
        y = _class_indices(table, table.columns[label], training.classes)
        table = labelled_rows(table, np.isfinite(y), state)
        unlabelled = replace(
            table,
            columns=[column for i, column in enumerate(table.columns) if i != label],
            # Where both files have their labels, even made-up names mean the same column.
            named=table.named or not matching.has_own_names(uses),
        )
        used = [
            matching.as_in_training(table, column, use, state)
            for column, use in matching.match_columns(unlabelled, uses, state)
        ]
        x = features.encode(table, used, state)
    state.advance(1.0)
    test_uses = tuple(use for _, use in used)
    return replace(
        training,
        name=path.name,
        x=x,
        y=y[np.isfinite(y)].astype(np.int32),
        notes=(*state.notes, *notes_on_missing(test_uses, "the training set's median")),
        fingerprint=fingerprint + "".join(state.files.values()),
        files={str(path): fingerprint, **state.files},
        report=ImportReport(state.layout, test_uses),
    )


def _label_index(table: FileTable, uses: tuple[ColumnUse, ...], state: ReadState) -> int:
    """Return which column holds the labels: by name, else as declared, else by position."""
    at = next(i for i, use in enumerate(uses) if use.role == "label")
    names = [column.name.casefold() for column in table.columns]
    wanted = uses[at].name.casefold()
    if state.options.label is not None and state.options.label.casefold() != wanted:
        return choose_label(table, state)
    if wanted in names:
        return names.index(wanted)
    if table.label is not None:
        return table.label
    if len(names) == len(uses):
        return at
    if len(names) < len(uses):
        raise BmpaError(f"the training set's label column, {quoted(uses[at].name)}, is not in it")
    return choose_label(table, state)


def _class_indices(table: FileTable, label: Column, classes: tuple[str, ...]) -> Floats:
    """Return each row's index into the training set's classes, or NaN where it has no label."""
    label = as_text(label) if label.levels is None else label
    loose = {matching.spelling_key(name): i for i, name in enumerate(classes)}
    exact = {name: i for i, name in enumerate(classes)}
    index = []
    for code, name in enumerate(label.levels or ()):
        found = exact.get(name, exact.get(name.removesuffix(".")))
        if found is None:
            found = loose.get(matching.spelling_key(name))
        if found is None:
            place = table.place(int(np.argmax(label.values == code)), label)
            raise BmpaError(
                f"{place}: {quoted(name)} is no class of the training set ({listed(classes)})"
            )
        index.append(found)
    if not index:
        raise BmpaError(f"the label column {quoted(label.name)} is empty")
    return look_up(index, label.values)
