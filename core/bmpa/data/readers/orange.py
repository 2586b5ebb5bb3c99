"""Orange's headers: rows of names, types and flags, or names with a prefix as in `cD#species`."""

import re
from dataclasses import replace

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
    """The three-row header, if the rows begin with one."""
    if len(rows) < 3 or len(rows[0].cells) < len(rows[1].cells):
        return None
    names, types = rows[0].cells[: rows[0].extent], [cell.strip() for cell in rows[1].cells]
    # A type may also be the list of a category's values.
    if not all(cell in _TYPES or " " in cell or not cell for cell in types):
        return None
    flags = _flags(rows)
    spelled_out = any(cell in ("continuous", "discrete") for cell in types)
    if not (spelled_out or any("class" in words for words in flags)):
        return None
    texts = frozenset(i for i, cell in enumerate(types) if _kind(cell) in ("category", "ignored"))
    return Head(names, 3 if flags else 2, len(names), texts, [])


def apply_declarations(table: Table, rows: list[Row] | None, reading: Reading) -> Table:
    """Apply the header in `rows` that `find_head` found or, without one, any prefixes."""
    names = [column.name for column in table.columns]
    if rows:
        types, flags = [cell.strip() for cell in rows[1].cells], _flags(rows)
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


def _flags(rows: list[Row]) -> list[list[str]]:
    """The words in each cell of the third row; none if that row was blank, and this is data."""
    flags = [re.split(r"(?<!\\) +", cell.strip()) if cell.strip() else [] for cell in rows[2].cells]
    return flags if all(_FLAG.fullmatch(word) for words in flags for word in words) else []
