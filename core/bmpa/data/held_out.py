"""A separate test file, read in the terms of the training set."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from bmpa.data import features
from bmpa.data.dataset import Dataset, ReadOptions
from bmpa.data.importing import filled_in, labelled_rows, read_file, refusals
from bmpa.data.labels import choose_label
from bmpa.data.readers.cells import as_text
from bmpa.data.readers.table import Column, Reading, Table
from bmpa.data.report import ColumnUse, ImportReport
from bmpa.data.wording import counted, listed, quoted
from bmpa.errors import BmpaError
from bmpa.types import Floats, Progress


def import_test_file(
    path: Path, options: ReadOptions, like: Dataset, progress: Progress | None
) -> Dataset:
    reading = Reading(options, progress, label_hint=like.label_name)
    uses = _uses(like)
    with refusals(path, reading):
        table, fingerprint = read_file(path, reading)
        label = _label(table, uses, reading)
        reading.found(label=table.columns[label].name)
        y = _class_indices(table, table.columns[label], like.classes)
        table = labelled_rows(table, np.isfinite(y), reading)
        used, start = [], 0
        for column, use in _matched(table, label, uses, reading):
            used.append((column, _for_test(table, column, use, like.x[:, start], reading)))
            start += len(use.feature_names)
        x = features.encode(table, used, reading)
    reading.advance(1.0)
    test_uses = tuple(use for _, use in used)
    return replace(
        like,
        name=path.name,
        x=x,
        y=y[np.isfinite(y)].astype(np.int32),
        notes=(*reading.notes, *filled_in(test_uses, "the training set's median")),
        fingerprint=fingerprint,
        report=ImportReport(reading.layout, test_uses),
    )


def _uses(like: Dataset) -> tuple[ColumnUse, ...]:
    if like.report:
        return like.report.columns
    numbers = (ColumnUse(name, "number") for name in like.feature_names)
    return (*numbers, ColumnUse(like.label_name, "label"))


def _label(table: Table, uses: tuple[ColumnUse, ...], reading: Reading) -> int:
    at = next(i for i, use in enumerate(uses) if use.role == "label")
    names = [column.name.casefold() for column in table.columns]
    wanted = uses[at].name.casefold()
    if reading.options.label is not None and reading.options.label.casefold() != wanted:
        return choose_label(table, reading)
    if wanted in names:
        return names.index(wanted)
    if table.label is not None:
        return table.label
    if len(names) == len(uses):
        return at
    if len(names) < len(uses):
        raise BmpaError(f"the training set's label column, {quoted(uses[at].name)}, is not in it")
    return choose_label(table, reading)


def _class_indices(table: Table, label: Column, classes: tuple[str, ...]) -> Floats:
    """Each row's index into the training set's classes, or NaN where it has no label."""
    label = as_text(label) if label.levels is None else label
    loose = {features.loosely(name): i for i, name in enumerate(classes) if len(name) > 2}
    exact = {name: i for i, name in enumerate(classes)}
    index = []
    for code, name in enumerate(label.levels or ()):
        found = exact.get(
            name, exact.get(name.removesuffix("."), loose.get(features.loosely(name)))
        )
        if found is None:
            place = table.place(int(np.argmax(label.values == code)), label)
            raise BmpaError(
                f"{place}: {quoted(name)} is no class of the training set ({listed(classes)})"
            )
        index.append(found)
    if not index:
        raise BmpaError(f"the label column {quoted(label.name)} is empty")
    y: Floats = np.array([*index, np.nan])[np.nan_to_num(label.values, nan=-1).astype(int)]
    return y


def _matched(
    table: Table, label: int, uses: tuple[ColumnUse, ...], reading: Reading
) -> list[tuple[Column, ColumnUse]]:
    """The test file's column for each that training used: by name, or else by position."""
    columns = [column for i, column in enumerate(table.columns) if i != label]
    uses = tuple(use for use in uses if use.role != "label")
    used = [use for use in uses if use.feature_names]
    by_name = {c.name.casefold(): c for c in columns} | {c.name: c for c in columns}
    found = [by_name.get(use.name, by_name.get(use.name.casefold())) for use in used]
    if table.sparse:
        return list(
            zip(_sparse_columns(columns, used, len(table.lines), reading), used, strict=True)
        )
    if all(found):
        known = {use.name.casefold() for use in uses}
        if extra := [column.name for column in columns if column.name.casefold() not in known]:
            reading.notes.append(f"Left out {listed(extra)}: not in the training set.")
        return [(column, use) for column, use in zip(found, used, strict=True) if column]
    nameless = not table.named or all(u.name.removeprefix("column ").isdecimal() for u in used)
    if not nameless and any(found):
        absent = [use.name for column, use in zip(found, used, strict=True) if not column]
        raise BmpaError(f"it lacks the training set's {listed(absent)}")
    if len(columns) not in (len(uses), len(used)):
        raise BmpaError(
            f"it has {counted(len(columns), 'column')} beside the label, "
            f"but the training set has {len(uses):,}"
        )
    reading.notes.append("Matched the columns to the training set's by position.")
    pairs = zip(columns, uses if len(columns) == len(uses) else used, strict=True)
    return [(column, use) for column, use in pairs if use.feature_names]


def _sparse_columns(
    columns: list[Column], used: list[ColumnUse], rows: int, reading: Reading
) -> list[Column]:
    """LIBSVM leaves out zeros, so a file's own width and lowest index say little."""
    if any(use.categories for use in used):
        raise BmpaError("a LIBSVM file cannot supply the training set's columns of categories")
    by_index = {int(column.name): column for column in columns}
    indexed = [use.name for use in used] in (
        [str(base + i) for i in range(len(used))] for base in (0, 1)
    )
    base = int(used[0].name) if indexed else min([1, *by_index])
    if base == 1 and 0 in by_index:
        raise BmpaError("its feature indices count from 0, but the training set's from 1")
    if beyond := sum(index >= base + len(used) for index in by_index):
        reading.notes.append(f"Left out {counted(beyond, 'feature')} past the training set's last.")
    zeros = Column("", np.zeros(rows))
    return [by_index.get(base + i, zeros) for i in range(len(used))]


def _for_test(
    table: Table, column: Column, use: ColumnUse, trained: Floats, reading: Reading
) -> ColumnUse:
    """The training set's use of a column, with this file's gaps."""
    if use.role == "number":
        missing = int((~np.isfinite(features.numbers_of(table, column))).sum())
        fill = float(np.median(trained)) if missing and use.fill is None else use.fill
        return replace(use, missing=missing, fill=fill)
    text = as_text(column) if column.levels is None else column
    if unseen := sorted(set(text.levels or ()).difference(use.categories)):
        reading.notes.append(
            f"Put 0 in all features of {quoted(use.name)} for {listed(unseen)}: "
            "not in the training set."
        )
    return replace(use, missing=int(np.isnan(text.values).sum()))
