"""Orange's headers: rows of names, types and flags, or prefixed names."""

import re
from dataclasses import replace

from bmpa.data.readers.cells import is_number
from bmpa.data.readers.head import TableHead, TextRow
from bmpa.data.readers.table import FileTable, Kind, ReadState, column_names, with_labels

_TYPES: dict[str, Kind] = {
    **dict.fromkeys(("c", "continuous", "n", "numeric"), "number"),
    **dict.fromkeys(("d", "discrete", "categorical"), "category"),
    **dict.fromkeys(("s", "string", "text", "t", "time"), "ignored"),
}
_CLASS_FLAGS = {"c", "class"}
_IGNORE_FLAGS = {"m", "meta", "i", "ignore", "w", "weight"}
_FLAG = re.compile(r"[^=]+=.*|" + "|".join(_CLASS_FLAGS | _IGNORE_FLAGS))
_PREFIXED = re.compile(r"([cmi]?)([CDST]?)(?<=.)#(.+)")  # flag, type and name, as in cD#species


def find_head(rows: list[TextRow]) -> TableHead | None:
    """Return the head that rows of names, types and flags make, or None if there are none."""
    at = _types_row(rows)
    if at is None:
        return None
    names = rows[at - 1].cells[: rows[at - 1].extent]
    kinds = [_kind(cell.strip()) for cell in rows[at].cells]
    texts = frozenset(i for i, kind in enumerate(kinds) if kind in ("category", "ignored"))
    start = at + 2 if _flags(rows[at + 1]) else at + 1
    titles = [row for row in rows[: at - 1] if not row.is_comment]
    return TableHead(names, start, len(names), texts, titles)


def apply_declarations(table: FileTable, rows: list[TextRow] | None, state: ReadState) -> FileTable:
    """Return the table with the types and flags that its header declares.

    `rows` holds the header that `find_head` found. Without one, prefixes of the names are used.
    """
    names = [column.name for column in table.columns]
    if rows and (at := _types_row(rows)):
        types = [cell.strip() for cell in rows[at].cells]
        flags = _flags(rows[at + 1])
    else:
        found = [_PREFIXED.fullmatch(name) for name in names]
        if not any(match and match[1] == "c" for match in found):
            return table
        flags = [[match[1]] if match else [] for match in found]
        types = [match[2].lower() if match else "" for match in found]
        names = column_names([m[3] if m else name for m, name in zip(found, names, strict=True)])
    state.record_layout(format="Orange table")
    columns = []
    labels = []
    for i, (name, column) in enumerate(zip(names, table.columns, strict=True)):
        words = set(flags[i] if i < len(flags) else ())
        kind = "ignored" if words & _IGNORE_FLAGS else _kind(types[i] if i < len(types) else "")
        columns.append(replace(column, name=name, kind=kind))
        if words & _CLASS_FLAGS:
            labels.append(i)
    return with_labels(replace(table, columns=columns), labels, state)


def _kind(declared: str) -> Kind:
    return _TYPES.get(declared, "category" if declared else "unknown")


def _types_row(rows: list[TextRow]) -> int | None:
    """Return the index of the row of types, or None if the first rows have none."""
    for at in range(1, min(len(rows) - 1, 10)):
        types = [cell.strip() for cell in rows[at].cells if cell.strip()]
        # Any other type is the list of a category's values.
        known = sum(cell in _TYPES for cell in types) >= len(types) / 2
        spelled_out = "continuous" in types or "discrete" in types
        flagged = any("class" in words for words in _flags(rows[at + 1]))
        if known and (flagged or (spelled_out and not any(map(is_number, types)))):
            return at
    return None


def _flags(row: TextRow) -> list[list[str]]:
    """Return the flags in each cell of a row, or an empty list if it is a row of data."""
    flags = [re.split(r"(?<!\\) +", cell.strip()) if cell.strip() else [] for cell in row.cells]
    declares = ["class"] in flags and not any(map(is_number, row.cells))
    return flags if declares or all(_FLAG.fullmatch(w) for words in flags for w in words) else []
