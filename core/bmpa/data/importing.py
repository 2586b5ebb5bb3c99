"""Turn a file into a Dataset, with a note on all that was guessed, dropped or filled in."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import numpy as np

from bmpa.data import features, limits
from bmpa.data.dataset import Dataset
from bmpa.data.defaults import with_defaults
from bmpa.data.import_report import (
    AS_ASKED,
    EMPTY,
    ENCODING_TITLES,
    PREVIEW_ROWS,
    ColumnUse,
    ImportReport,
    UnreadableFile,
    preview_columns,
)
from bmpa.data.label_file import with_label_file
from bmpa.data.labels import choose_label, read_classes
from bmpa.data.leaving_out import repeats_label
from bmpa.data.read_options import ReadOptions
from bmpa.data.readers.detection import read_content
from bmpa.data.readers.table import Column, FileTable, ReadState, pick, rows_of
from bmpa.data.readers.unpack import read_bytes
from bmpa.data.wording import MOST_NAMES, counted, listed, quoted
from bmpa.errors import BmpaError
from bmpa.types import Bools, Progress

_TOTAL = re.compile(r"((grand )?totals?|sum|mean):?", re.IGNORECASE)


def import_file(
    path: Path, options: ReadOptions, progress: Progress | None, content: bytes | None = None
) -> Dataset:
    """Return the data set in a file, or raise UnreadableFile. `content` stands in for the file."""
    state = ReadState(options, progress, content)
    with naming_the_file(path, state):
        table, fingerprint = read_file(path, state)
        wanted = _wanted_columns(table, options)
        label = choose_label(table, state, excluded=wanted)
        state.record_layout(label=table.columns[label].name)
        if label in wanted:
            raise BmpaError(
                f"{quoted(table.columns[label].name)} is the label, so it cannot be kept as a "
                "feature or ignored"
            )
        python_labels = table.python_labels if label == table.label else None
        if table.python_labels is not None:  # a program chose X's columns, so none is guessed
            wanted = dict.fromkeys(range(len(table.columns)), True) | wanted
        classes = read_classes(table, label, state)
        table.columns[label] = classes
        labelled = np.isfinite(classes.values)
        table = labelled_rows(table, labelled, state)
        uses = [
            ColumnUse(column.name, "label", missing=int((~labelled).sum()))
            if i == label
            else features.plan_use(table, i, label, wanted.get(i))
            for i, column in enumerate(table.columns)
        ]
        if table.python_labels is not None:
            _note_copies_of_label(table, label, state)
        if not any(use.feature_names for use in uses):
            uses = _with_copies_of_label(table, label, uses, state)
        used = [(c, use) for c, use in zip(table.columns, uses, strict=True) if use.feature_names]
        if not used:
            reasons = [f"; {quoted(use.name)}: {use.reason}" for use in uses if use.reason]
            raise BmpaError(
                f"no column is left to serve as a feature{''.join(reasons[:2])} (see --keep)"
            )
        dataset = Dataset(
            path.name,
            features.encode(table, used, state),
            table.columns[label].values.astype(np.int32),
            classes.levels or (),
            tuple(name for use in uses for name in use.feature_names),
            label_name=classes.name,
            image_shape=table.image_shape if len(used) == len(uses) - 1 else None,
            notes=(
                *state.notes,
                *_notes_on_left_out(uses),
                *_notes_on_one_hot(uses),
                *notes_on_missing(uses),
            ),
            fingerprint=fingerprint + "".join(state.files.values()),
            files={str(path): fingerprint, **state.files},
            report=ImportReport(state.layout, tuple(uses)),
            python_labels=python_labels or {},
        )
        dataset = with_defaults(dataset)
    state.advance(1.0)
    return dataset


def _wanted_columns(table: FileTable, options: ReadOptions) -> dict[int, bool]:
    """Return, by its index, whether each column that the user named is to be a feature."""
    names = [column.name for column in table.columns]
    wanted = {pick(name, names, "column"): True for name in options.keep}
    for name in options.ignore:
        index = pick(name, names, "column")
        if wanted.setdefault(index, False):
            raise BmpaError(f"{quoted(names[index])} cannot be both kept and ignored")
    return wanted


def _note_copies_of_label(table: FileTable, label: int, state: ReadState) -> None:
    """Note the columns of a program's X that give y away. A y without a name is not refused."""
    labels = table.columns[label]
    others = (column for column in table.columns if column is not labels)
    if copies := [c.name for c in others if repeats_label(c.values, labels.values)]:
        state.notes.append(f"X holds a copy of the label, {listed(copies)}; drop it from X.")


def _with_copies_of_label(
    table: FileTable, label: int, uses: list[ColumnUse], state: ReadState
) -> list[ColumnUse]:
    """Return the uses with the label's copies as features, for a toy table that has no others."""
    copies = [i for i, use in enumerate(uses) if use.reason == features.COPY_OF_LABEL]
    names = listed([uses[i].name for i in copies])
    if copies:
        state.notes.append(f"Each class has one value of {names}, so there is little to learn.")
    return [
        features.plan_use(table, i, label, wanted=True) if i in copies else use
        for i, use in enumerate(uses)
    ]


@contextmanager
def naming_the_file(path: Path, state: ReadState) -> Iterator[None]:
    """Turn a BmpaError inside into an UnreadableFile, with the file's name and layout so far."""
    try:
        yield
    except BmpaError as error:
        message = f"{path.name}: {error}"
        if state.encoding_is_uncertain and "--encoding" not in message:
            title = ENCODING_TITLES[state.layout.encoding or ""]
            message += f" (the text was read as {title}; --encoding overrules that)"
        raise UnreadableFile(message, state.layout) from error
    except MemoryError:
        raise UnreadableFile(
            f"{path.name}: there is not enough memory for it", state.layout
        ) from None


def read_file(path: Path, state: ReadState) -> tuple[FileTable, str]:
    """Return the file's table, with each column as numbers or categories, and its fingerprint."""
    state.begin_stage(until=0.05)
    content, fingerprint = read_bytes(path, state)
    table = read_content(content, state)
    if table.python_labels is None:
        table = _without_totals(table, state)
    table = with_label_file(table, state)
    if state.options.sheet is not None and not state.layout.sheets:
        state.notes.append("The file has no sheets to choose from.")
    if state.options.encoding is not None and state.layout.encoding is None:
        state.notes.append("The file is not text, so the encoding was ignored.")
    shown = preview_columns(table.columns)
    rows = range(min(len(table.lines), PREVIEW_ROWS))
    state.record_layout(
        names=tuple(column.name for column in table.columns),
        first_rows=tuple(tuple(column.cell(row) for column in shown) for row in rows),
    )
    state.begin_stage(until=0.92)
    for i, column in enumerate(table.columns):
        typed = features.merge_misspellings(features.infer_type(column, table.decimal), state)
        may_be_classes = 0 < len(column.levels or ()) <= limits.MAX_CLASSES
        if (typed.levels is not None or may_be_classes) and column.kind != "category":
            typed = replace(typed, as_written=column)
        table.columns[i] = typed
        state.advance(i / len(table.columns))
    state.begin_stage(until=1.0)
    return table, fingerprint


def labelled_rows(table: FileTable, labelled: Bools, state: ReadState) -> FileTable:
    """Return the table without the rows that have no label, and note how many those were."""
    if labelled.all():
        return table
    lost = table.lines[~labelled]
    where = f"row {lost[0]}" if len(lost) == 1 else f"the first is row {lost[0]}"
    state.notes.append(f"Left out {counted(len(lost), 'row')} without a label ({where}).")
    columns = [_kept_rows(column, labelled, table.decimal) for column in table.columns]
    return replace(table, columns=columns, lines=table.lines[labelled])


def _kept_rows(column: Column, kept: Bools, decimal: str) -> Column:
    """Return the kept rows of a column.

    It turns into numbers if only the dropped rows, such as a footnote, held text.
    """
    if column.as_written is None:
        return replace(column, values=column.values[kept])
    again = features.infer_type(rows_of(column.as_written, kept), decimal)
    if again.levels is None:
        return again
    return replace(rows_of(column, kept), as_written=None)


def _without_totals(table: FileTable, state: ReadState) -> FileTable:
    """Return the table without last rows that say "Total" or the like where no other row does."""
    texts = [column for column in table.columns if column.levels and column.kind == "unknown"]
    end = len(table.lines)
    while end > 5:
        totals = (c for c in texts if _TOTAL.fullmatch(c.cell(end - 1)))
        column = next((c for c in totals if (c.values == c.values[end - 1]).sum() == 1), None)
        if column is None:
            break
        end -= 1
        word = quoted(column.cell(end))
        state.notes.append(f"Skipped row {table.lines[end]} ({word}): it sums up the others.")
    if end == len(table.lines):
        return table
    kept = np.arange(len(table.lines)) < end
    return replace(
        table, columns=[rows_of(c, kept) for c in table.columns], lines=table.lines[kept]
    )


def notes_on_missing(
    uses: Sequence[ColumnUse], median: str = "the column's median"
) -> Iterator[str]:
    """Yield the notes that say what was put in place of missing values."""
    for role, noun, remedy in (
        ("number", "missing or infinite number", f"Put {median} in place of"),
        ("category", "missing category value", "Put 0 in all features of the column for"),
    ):
        if gaps := [use for use in uses if use.role == role and use.missing]:
            count = counted(sum(use.missing for use in gaps), noun)
            yield f"{remedy} {count}, in {listed([use.name for use in gaps])}."


def _notes_on_left_out(uses: Sequence[ColumnUse]) -> Iterator[str]:
    for reason in dict.fromkeys(use.reason for use in uses if use.reason):
        names = listed([use.name for use in uses if use.reason == reason], MOST_NAMES)
        remedy = "" if reason in (AS_ASKED, EMPTY) else " (--keep overrules that)"
        yield f"Left out {names}: {reason}{remedy}."


def _notes_on_one_hot(uses: Sequence[ColumnUse]) -> Iterator[str]:
    if encoded := [use for use in uses if use.categories]:
        count = counted(sum(len(use.categories) for use in encoded), "feature")
        yield f"One-hot encoded {listed([use.name for use in encoded])} as {count}."
