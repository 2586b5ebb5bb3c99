"""Checks of values against msgspec types, with msgspec's errors put into plain words.

msgspec would say "Expected `str`, got `int` - at `$.pages[1].title`". Someone who edits a lesson
is told "page 2: title must be text, not 3" instead.
"""

import dataclasses
import functools
import json
import re
from typing import Any, TypeVar

import msgspec
import numpy as np
from msgspec import inspect

from bmpa.errors import BmpaError

_T = TypeVar("_T")

_LONGEST_QUOTE = 40  # characters of a wrong value that a message repeats
_ERROR_PATH = re.compile(r" - at `\$([^`]*)`$")
_PATH_STEP = re.compile(r"\.(\w+)|\[(\d+|\.\.\.)\]")  # .field, [index], or [...] for a dict's value
_NOUNS: dict[type, str] = {
    inspect.BoolType: "true or false",
    inspect.IntType: "a whole number",
    inspect.FloatType: "a number",
    inspect.StrType: "text",
    inspect.ListType: "a list",
    inspect.VarTupleType: "a list",
    inspect.DictType: "an object",
    inspect.StructType: "an object",
}


def validate(content: object, schema: type[_T], name: str) -> _T:
    """Return `content` converted to `schema`, or raise a BmpaError that names the wrong field.

    `name` is what a message calls the whole of `content`, such as "the lesson".
    """
    try:
        return msgspec.convert(content, schema)
    except msgspec.ValidationError as error:
        raise BmpaError(_explain(str(error), content, schema, name)) from None
    except UnicodeEncodeError:  # JSON can spell half of a surrogate pair
        raise BmpaError(f"{name} holds text with an invalid Unicode character") from None


@functools.cache
def schema_of(cls: Any, /, **other_types: Any) -> type[Any]:
    """Return a schema with the fields, types and defaults of a dataclass, which allows no others.

    `other_types` are for the fields that are stored in another form, with None for one that is not
    stored at all.
    """
    fields: list[Any] = []
    for field in dataclasses.fields(cls):
        kind = other_types.get(field.name, field.type)
        if kind is None:
            continue
        if field.default_factory is not dataclasses.MISSING:
            fields.append((field.name, kind, msgspec.field(default_factory=field.default_factory)))
        elif field.default is not dataclasses.MISSING:
            fields.append((field.name, kind, field.default))
        else:
            fields.append((field.name, kind))
    return msgspec.defstruct(cls.__name__, fields, forbid_unknown_fields=True)


def builtin(value: object) -> object:
    """Return a number, such as NumPy's, as the built-in type that msgspec and JSON know."""
    if isinstance(value, np.generic):
        return value.item()
    return float(value) if isinstance(value, float) else value


def quote_value(value: object) -> str:
    """Return the start of a value as JSON spells it, for use in a message."""
    return json.dumps(value, default=repr)[:_LONGEST_QUOTE]


def _explain(error: str, value: Any, schema: type, name: str) -> str:
    """Follow the path in msgspec's error through the content and its schema, and word the fault."""
    expected: Any = inspect.type_info(schema)
    places: list[str] = []  # what leads to the fault, such as ["page 2", "view"]
    name_is_placed = True  # whether `places`, or the caller, already says where `name` is
    path = _ERROR_PATH.search(error)
    for field, index in _PATH_STEP.findall(path[1] if path else ""):
        expected = _matching_member(expected, value)
        if field:
            if not name_is_placed:
                places.append(name)
            name = field
            name_is_placed = False
            value = value[field]
            expected = next(each.type for each in expected.fields if each.name == field)
        elif isinstance(expected, inspect.DictType):  # msgspec does not say which key it was
            return ": ".join([*places, f"each of {name} must be {_describe(expected.value_type)}"])
        elif not isinstance(expected, inspect.ListType | inspect.VarTupleType):
            break  # a short tuple, such as a point, is described and quoted whole
        else:
            value = value[int(index)]
            expected = expected.item_type
            if isinstance(expected, inspect.StructType):
                singular = name.removesuffix("s")
                places.append(f"{singular} {int(index) + 1}")
                name = f"the {singular}"
                name_is_placed = True
            else:
                name = f"each of {name}"
    return ": ".join([*places, f"{name} {_fault(value, expected)}"])


def _matching_member(expected: inspect.Type, value: object) -> inspect.Type:
    """Return the member of a union that an object or a list was meant to be, else `expected`."""
    if isinstance(expected, inspect.UnionType):
        for member in expected.types:
            if isinstance(member, inspect.StructType) and isinstance(value, dict):
                return member
            if isinstance(member, inspect.ListType) and isinstance(value, list):
                return member
    return expected


def _fault(value: object, expected: inspect.Type) -> str:
    """Return what is wrong with `value`, as the rest of a sentence that starts with its name."""
    struct = _matching_member(expected, value)
    if isinstance(struct, inspect.StructType) and isinstance(value, dict):
        known = [field.name for field in struct.fields]
        for key in value:
            if struct.forbid_unknown_fields and key not in known:
                return f"has no field {key[:_LONGEST_QUOTE]!r} (it has: {', '.join(known)})"
        for field in struct.fields:
            if field.required and field.name not in value:
                return f"lacks {field.name!r}"
    return f"must be {_describe(expected)}, not {quote_value(value)}"


def _describe(expected: inspect.Type) -> str:
    """Return the values that a type allows, in words. `Meta(description=...)` overrules them."""
    match expected:
        case inspect.Metadata(extra_json_schema={"description": str(description)}):
            return description
        case inspect.UnionType(types=members):
            shown = [member for member in members if not isinstance(member, inspect.NoneType)]
            return " or ".join(map(_describe, shown))
        case inspect.LiteralType(values=values):
            return f"one of {', '.join(map(str, values))}"
        case inspect.IntType(ge=int(low), le=int(high)):
            return f"a whole number from {low:,} to {high:,}"
    return _NOUNS[type(expected)]
