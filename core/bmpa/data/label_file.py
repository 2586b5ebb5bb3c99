"""Labels that come apart from the features, in a text file with one label a line."""

import re
from dataclasses import replace
from pathlib import Path, PurePosixPath

import numpy as np

from bmpa.data.labels import is_label_name
from bmpa.data.read_options import ReadOptions
from bmpa.data.readers.table import FileTable, ReadState, column_names, text_column, tidy
from bmpa.data.readers.text import to_utf8
from bmpa.data.readers.unpack import read_bytes, read_member, unpack
from bmpa.data.wording import counted, listed, quoted
from bmpa.errors import BmpaError, within

_NAMED_LIKE_LABELS = re.compile(r"(?i)label|target|class|(^|[_.-])y($|[_.-])")


def with_label_file(table: FileTable, state: ReadState) -> FileTable:
    """Return the table with the labels of a second file as its last column, if there is one.

    That is the file that the user named, or one in the same archive that plainly holds the labels.
    """
    if state.options.label_file is not None:
        path = Path(state.options.label_file).expanduser()
        with within(path.name):
            content, fingerprint = read_bytes(path, ReadState(ReadOptions()))
        state.files[state.options.label_file] = fingerprint
        return _with_labels(table, path.name, content, state)
    member = _named_member(table, state) or _guessed_member(table, state)
    if member is None:
        return table
    return _with_labels(table, member, read_member(state.archive, member), state)


def _other_members(state: ReadState) -> list[str]:
    return [name for name in state.layout.sheets if state.archive and name != state.layout.sheet]


def _named_member(table: FileTable, state: ReadState) -> str | None:
    """Return the file in the archive that `label` names, unless a column has that name."""
    wanted = state.options.label
    if any(column.name == wanted for column in table.columns):
        return None
    members = _other_members(state)
    named = [name for name in members if name == wanted]
    named = named or [name for name in members if PurePosixPath(name).name == wanted]
    return _only(named)


def _guessed_member(table: FileTable, state: ReadState) -> str | None:
    """Return the file in the archive that is named like labels and has a line for each row."""
    has_label = table.label is not None or any(is_label_name(c.name) for c in table.columns)
    if has_label or state.options.label is not None or state.known_columns:
        return None
    fitting = []
    for name in _other_members(state):
        if _NAMED_LIKE_LABELS.search(PurePosixPath(name).name):
            try:
                _labels_in(read_member(state.archive, name), len(table.lines), state)
            except BmpaError:
                continue  # such as a list of the classes, or the labels of another file
            fitting.append(name)
    if member := _only(fitting):
        state.notes.append(f"Took the labels from {quoted(member)} (--label overrules that).")
    return member


def _only(members: list[str]) -> str | None:
    if len(members) > 1:
        raise BmpaError(f"{listed(members)} could each hold the labels; choose one (--label)")
    return members[0] if members else None


def _with_labels(table: FileTable, name: str, content: bytes, state: ReadState) -> FileTable:
    if table.sparse:
        raise BmpaError(f"a LIBSVM file has labels of its own, so it cannot take {quoted(name)}")
    with within(name):
        labels = _labels_in(content, len(table.lines), state)
    unique_name = column_names([*(column.name for column in table.columns), name])[-1]
    column = text_column(unique_name, np.arange(len(labels)), labels)
    state.options = replace(state.options, label=unique_name)
    return replace(table, columns=[*table.columns, column], label=len(table.columns), sample=())


def _labels_in(content: bytes, rows: int, state: ReadState) -> list[str]:
    """Return a label for each row. A blank line is a missing label, and a heading is skipped."""
    own_state = ReadState(ReadOptions(encoding=state.options.encoding))
    text = to_utf8(unpack(content, own_state), own_state).rstrip()
    lines = text.count(b"\n") + 1
    if lines in (rows, rows + 1):
        labels = [tidy(line).strip('"') for line in text.decode().split("\n")]
        # A heading that passed for a label would move each label to the row below its own.
        has_heading = labels.count(labels[0]) == 1 and (lines > rows or is_label_name(labels[0]))
        if lines - has_heading == rows:
            return labels[-rows:]
        if has_heading:
            raise BmpaError(f"it has {lines - 1:,} labels below its heading, for {rows:,} rows")
    raise BmpaError(f"it has {counted(lines, 'line')}, but the data has {counted(rows, 'row')}")
