"""The reader of Weka's ARFF, dense and sparse, and of the variants that MOA and KEEL write."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

import numpy as np

from bmpa.data import limits
from bmpa.data.readers.cells import as_text, shortest_spelling
from bmpa.data.readers.head import TextRow
from bmpa.data.readers.rows import Dialect, read_rows
from bmpa.data.readers.table import (
    Column,
    FileTable,
    Kind,
    ReadState,
    column_names,
    pick,
    tidy,
    with_labels,
)
from bmpa.data.readers.text import lines_from, split_first_word
from bmpa.data.wording import listed, quoted
from bmpa.errors import BmpaError

_QUOTED = r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+\""""
_DECLARATION = re.compile(rb"^[ \t]*@(relation|attribute)\s", re.IGNORECASE | re.MULTILINE)
_ATTRIBUTE = re.compile(rf"({_QUOTED}|[^\s{{]+)\s*(.*)")
_CELL = re.compile(rf"\s*+({_QUOTED}|[^,]*+)\s*+,")
_SPACED_CELL = re.compile(rf"{_QUOTED}|\S+")
_ENTRY = re.compile(rf"\s*+(\d{{1,9}})\s++({_QUOTED}|[^,\s]++)\s*+,")
_BEFORE_COMMENT = re.compile(rf"(?:{_QUOTED}|\S%|[^%])*+")
_WEIGHT = re.compile(r",\s*\{\s*[\d.eE+-]+\s*\}$")
_KINDS: dict[str, Kind] = {
    **dict.fromkeys(("numeric", "real", "integer"), "number"),
    "string": "unknown",
    "date": "ignored",
}


@dataclass(frozen=True)
class _ArffAttribute:
    """One @attribute line. `values` are those of a nominal attribute."""

    name: str
    kind: Kind
    values: tuple[str, ...] = ()

    @property
    def sparse_default(self) -> str:
        """Return the value that a sparse row leaves out: 0, or a nominal attribute's first."""
        if self.values:
            return self.values[0]
        return "0" if self.kind == "number" else ""


def recognises(text: bytes) -> bool:
    """Return whether the text declares a relation or an attribute near its start."""
    return bool(_DECLARATION.search(text, 0, 1 << 18))


def read(text: bytes, state: ReadState) -> FileTable:
    """Return the table in an ARFF file."""
    state.record_layout(format="ARFF")
    attributes, roles, line = _read_header(text)
    names = column_names([attribute.name for attribute in attributes])
    state.record_layout(names=tuple(names))
    if b"\n{" in text:  # a sparse row is far longer in memory than in the file
        limits.check_shape(text.count(b"\n{"), len(names) - 1)
    splitter = _ArffSplitter(attributes)
    texts = frozenset(i for i, attribute in enumerate(attributes) if attribute.kind != "number")
    separator = "," if text.find(b",", text.rfind(b"\n@") + 1) >= 0 else " "
    dialect = Dialect(names, texts, separator, splitter, irregular=(b"'", b"{", b"%", b"\\"))
    table = FileTable(*read_rows(text, line, dialect, state))
    if splitter.weighted:
        state.notes.append("The rows' weights were ignored.")

    labels = [pick(name, names, "attribute") for name in roles.get("output", ())]
    inputs = {pick(name, names, "attribute") for name in roles.get("input", ())}
    for i, attribute in enumerate(attributes):
        unused = inputs and labels and i not in inputs and i not in labels
        column = replace(table.columns[i], kind="ignored" if unused else attribute.kind)
        if attribute.kind == "category":
            _check_declared(column, attribute, table)
        table.columns[i] = column
    return with_labels(table, labels, state)


def _read_header(text: bytes) -> tuple[list[_ArffAttribute], dict[str, list[str]], int]:
    """Return the attributes, KEEL's inputs and outputs, and the number of the line after @data."""
    attributes: list[_ArffAttribute] = []
    roles: dict[str, list[str]] = {}
    lines = enumerate(map(_uncommented, lines_from(text)), 1)
    for number, line in lines:
        keyword, rest = split_first_word(line)
        keyword = keyword.lower().partition("%")[0]
        if keyword == "@attribute":
            while _is_unfinished(rest) and (more := next(lines, None)):
                rest += f" {more[1]}"
            attributes.append(_attribute(rest, number))
            limits.check_shape(0, len(attributes) - 1)
        elif keyword in ("@input", "@inputs", "@output", "@outputs"):
            roles[keyword.strip("@s")] = [name for name in _cells(rest) if name]
        elif keyword == "@data":
            if len(attributes) < 2:
                raise BmpaError("fewer than two attributes are declared: features and a label")
            return attributes, roles, number + 1
        elif line and attributes and not line.startswith(("@", "#")):
            raise BmpaError(f"row {number} should be an @attribute or @data, not {quoted(line)}")
    raise BmpaError("the @data line is missing; the file may be cut short")


def _is_unfinished(declaration: str) -> bool:
    """Return whether an attribute's type, or the rest of its values, is on a later line."""
    match = _ATTRIBUTE.fullmatch(declaration)
    kind = match[2] if match else ""
    return not kind or (kind.startswith("{") and "}" not in kind)


def _attribute(declaration: str, line: int) -> _ArffAttribute:
    match = _ATTRIBUTE.fullmatch(declaration)
    name, kind = (_unquoted(match[1]), match[2]) if match else ("", "")
    if kind.startswith("{"):
        values = _cells(kind[1:].rpartition("}")[0])
        return _ArffAttribute(name, "category", tuple(value for value in values if value))
    word = re.split(r"[\s\[%]", kind.lower())[0]
    if word not in _KINDS:
        raise BmpaError(
            f"row {line}: attribute {quoted(name)} has the type {quoted(kind)}, "
            "which is not numeric, nominal, string or date"
        )
    return _ArffAttribute(name, _KINDS[word])


@dataclass
class _ArffSplitter:
    """The Splitter for the lines after @data, which also notices any row weights."""

    attributes: list[_ArffAttribute]
    weighted: bool = False
    defaults: list[str] = field(init=False)

    def __post_init__(self) -> None:
        self.defaults = [attribute.sparse_default for attribute in self.attributes]

    def __call__(self, lines: Iterator[str], first: int) -> Iterator[tuple[TextRow | None, int]]:
        for number, line in enumerate(map(_uncommented, lines), first):
            if line.endswith("}") and (weight := _WEIGHT.search(line)):
                line = line[: weight.start()]
                self.weighted = True
            cells = self._expand_sparse_row(line, number) if line.startswith("{") else _cells(line)
            if "%" in line:
                cells = self._without_joined_comment(cells)
            yield (TextRow(number, cells) if any(cells) else None), number + 1

    def _without_joined_comment(self, cells: list[str]) -> list[str]:
        """Cut off a comment that follows the last value with no space, unlike a declared 50%."""
        last = len(self.attributes) - 1
        attribute = self.attributes[last]
        if len(cells) <= last or "%" not in cells[last] or cells[last] in attribute.values:
            return cells
        if attribute.kind not in ("number", "category"):
            return cells
        return [*cells[:last], _unquoted(cells[last].partition("%")[0])]

    def _expand_sparse_row(self, line: str, number: int) -> list[str]:
        inner = line.rstrip(", ")[1:]
        entries = inner.removesuffix("}").strip(", ") + ","
        if not inner.endswith("}") or _ENTRY.sub("", entries) not in ("", ","):
            raise BmpaError(f"row {number} is not a sparse row of the form {{index value, …}}")
        cells = self.defaults.copy()
        for index, value in _ENTRY.findall(entries):
            if int(index) >= len(cells):
                raise BmpaError(f"row {number} has the index {index}, past the last attribute")
            cells[int(index)] = _unquoted(value)
        return cells


def _check_declared(column: Column, attribute: _ArffAttribute, table: FileTable) -> None:
    """Raise BmpaError if a nominal column holds a value that its attribute does not declare."""
    column = as_text(column)
    declared = {shortest_spelling(tidy(value)) for value in attribute.values}
    for code, level in enumerate(column.levels or ()):
        if level not in declared:
            place = table.place(int(np.argmax(column.values == code)), column)
            raise BmpaError(
                f"{place}: {quoted(level)} is not among the declared {listed(attribute.values)}"
            )


def _uncommented(line: str) -> str:
    if "%" in line and (match := _BEFORE_COMMENT.match(line)):
        line = match[0]
    return line.strip()


def _cells(line: str) -> list[str]:
    if "'" not in line and '"' not in line:
        return [cell.strip() for cell in line.split(",")] if "," in line else line.split()
    commas = "," in re.sub(_QUOTED, "", line)
    cells = _CELL.findall(line + ",") if commas else _SPACED_CELL.findall(line)
    return [_unquoted(cell.strip()) for cell in cells]


def _unquoted(cell: str) -> str:
    if len(cell) < 2 or cell[0] not in "'\"" or cell[-1] != cell[0]:
        return cell
    return re.sub(r"\\(.)", lambda match: " " if match[1] in "nrt" else match[1], cell[1:-1])
