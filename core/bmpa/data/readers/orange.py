"""Orange's headers: rows of names, types and flags, or names with a prefix as in `cD#species`."""

import re
from dataclasses import replace

from bmpa.data.readers.cells import is_number
from bmpa.data.readers.head import Head, Row
from bmpa.data.readers.table import Kind, Reading, Table, column_names, with_labels

_TYPES: dict[str, Kind] = {
    **dict.fromkeys(("c", "continuous", "n", "numeric"), "number"),
    **dict.fromkeys(("d", "discrete", "categorical"), "category"),
    **dict.fromkeys(("s", "string", "text", "t", "time"), "ignored"),
}
_CLASS_FLAGS = {"c", "class"}
_IGNORE_FLAGS = {"m", "meta", "i", "ignore", "w", "weight"}
_FLAG = re.compile(r"[^=]+=.*|" + "|".join(_CLASS_FLAGS | _IGNORE_FLAGS))
_PREFIXED = re.compile(r"([cmi]?)([CDST]?)(?<=.)#(.+)")


def find_head(rows: list[Row]) -> Head | None:
    """The rows of names, types and flags, if they are among the first."""
    at = _types_row(rows)
    if at is None:
        return None
    names = rows[at - 1].cells[: rows[at - 1].extent]
    kinds = [_kind(cell.strip()) for cell in rows[at].cells]
    texts = frozenset(i for i, kind in enumerate(kinds) if kind in ("category", "ignored"))
    start = at + 1 + bool(_flags(rows[at + 1]))
    titles = [row for row in rows[: at - 1] if not row.is_comment]
    return Head(names, start, len(names), texts, titles)


def apply_declarations(table: Table, rows: list[Row] | None, reading: Reading) -> Table:
    """Apply the header in `rows` that `find_head` found or, without one, any prefixes."""
    names = [column.name for column in table.columns]
    if rows and (at := _types_row(rows)):
        types, flags = [cell.strip() for cell in rows[at].cells], _flags(rows[at + 1])
    else:
        found = [_PREFIXED.fullmatch(name) for name in names]
        if not any(match and match[1] == "c" for match in found):
            return table
        flags = [[match[1]] if match else [] for match in found]
        types = [match[2].lower() if match else "" for match in found]
        names = column_names([m[3] if m else name for m, name in zip(found, names, strict=True)])
    reading.found(format="Orange table")
    columns, labels = [], []
    for i, (name, column) in enumerate(zip(names, table.columns, strict=True)):
        words = set(flags[i] if i < len(flags) else ())
        kind = "ignored" if words & _IGNORE_FLAGS else _kind(types[i] if i < len(types) else "")
        columns.append(replace(column, name=name, kind=kind))
        if words & _CLASS_FLAGS:
            labels.append(i)
    return with_labels(replace(table, columns=columns), labels, reading)


def _kind(declared: str) -> Kind:
    return _TYPES.get(declared, "category" if declared else "unknown")


def _types_row(rows: list[Row]) -> int | None:
    for at in range(1, min(len(rows) - 1, 10)):
        types = [cell.strip() for cell in rows[at].cells if cell.strip()]
        # Any other type is the list of a category's values.
        known = sum(cell in _TYPES for cell in types) >= len(types) / 2
        spelled_out = "continuous" in types or "discrete" in types
        flagged = any("class" in words for words in _flags(rows[at + 1]))
        if known and (flagged or (spelled_out and not any(map(is_number, types)))):
            return at
    return None


def _flags(row: Row) -> list[list[str]]:
    """The words in each cell; none if the row of flags was blank, and this is one of data."""
    flags = [re.split(r"(?<!\\) +", cell.strip()) if cell.strip() else [] for cell in row.cells]
    declares = ["class"] in flags and not any(map(is_number, row.cells))
    return flags if declares or all(_FLAG.fullmatch(w) for words in flags for w in words) else []
