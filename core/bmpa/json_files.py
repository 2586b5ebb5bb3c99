"""The reader and the writer that all stored JSON formats share."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from bmpa.errors import BmpaError, check_path
from bmpa.files import replacing
from bmpa.types import StrPath
from bmpa.units import byte_size

_OWN_FORMATS = ("bmpa-experiment", "bmpa-lesson", "bmpa-model", "bmpa-session")
_MOST_DIGITS = 20
MOST_NESTING = 20  # levels of lists and objects; no format needs more than ten


class _Limits(NamedTuple):
    """How large a file may be. Parsed, a list or an object takes far more than its text."""

    size: int  # in bytes
    containers: int  # lists and objects


_USUAL_LIMITS = _Limits(10_000_000, 500_000)
_LARGER_LIMITS = {
    "bmpa-session": _Limits(64_000_000, 3_000_000),  # it holds several experiments
    "bmpa-model": _Limits(2_200_000_000, 5_000_000),  # it may hold as much as a data file
}


def read_json(path: StrPath, wanted_format: str, newest_version: int) -> dict[str, Any]:
    """Return the content of a JSON file, after checking its "format" and its "version"."""
    check_path(path)
    file = Path(path).expanduser()
    content = _parse_json(file, wanted_format)
    if not isinstance(content, dict) or content.get("format") != wanted_format:
        found = content.get("format") if isinstance(content, dict) else None
        remark = f" (it is a {found} file)" if found in _OWN_FORMATS else ""
        raise BmpaError(f'{file.name} lacks "format": "{wanted_format}"{remark}')
    version = content.get("version")
    if type(version) is not int or version < 1:
        raise BmpaError(f'{file.name} lacks a valid "version"')
    if version > newest_version:
        raise BmpaError(f"{file.name} is in version {version}: it needs a newer BMPA Studio")
    return content


def write_json(path: StrPath, content: Mapping[str, Any], text: str | None = None) -> None:
    """Write `content`, or its own `text`, whole or not at all. Refuse what `read_json` would."""
    encoded = json_bytes(path, content["format"], text or json_text(content))
    with replacing(path) as draft:
        draft.write_bytes(encoded)


def json_bytes(path: StrPath, format_name: str, text: str) -> bytes:
    """Return the bytes to write to `path`, unless they are more than `read_json` would open."""
    encoded = (text + "\n").encode(errors="replace")
    _check_limits(Path(path), format_name, len(encoded), encoded)
    return encoded


def _parse_json(file: Path, wanted_format: str) -> object:
    """Parse with `json`, which unlike msgspec reads UTF-16 and names the line of a syntax error."""
    try:
        _check_limits(file, wanted_format, file.stat().st_size)
        encoded = file.read_bytes()
        _check_limits(file, wanted_format, len(encoded), encoded)
        content = json.loads(encoded, parse_int=_whole_number)
        if _is_too_deep(content):
            raise RecursionError
        return content
    except OSError as error:
        raise BmpaError(f"cannot read {file}: {error.strerror}") from None
    except json.JSONDecodeError as error:
        where = f"line {error.lineno}, column {error.colno}"
        raise BmpaError(f"{file.name} is not valid JSON: {error.msg} ({where})") from None
    except BmpaError:  # it is a ValueError too, but has its message already
        raise
    except ValueError:
        raise BmpaError(f"{file.name} is not JSON text in UTF-8") from None
    except RecursionError:
        raise BmpaError(f"{file.name} is nested more than {MOST_NESTING} levels deep") from None


def _check_limits(file: Path, format_name: str, size: int, encoded: bytes = b"") -> None:
    """Raise BmpaError if a file is too large, by its size and by its content if that is given."""
    limits = _LARGER_LIMITS.get(format_name, _USUAL_LIMITS)
    too_large = f"{file.name} is too large to be a {format_name} file"
    if size > limits.size:
        raise BmpaError(f"{too_large}: the limit is {byte_size(limits.size)}")
    if encoded.count(b"[") + encoded.count(b"{") > limits.containers:
        raise BmpaError(f"{too_large}: the limit is {limits.containers:,} lists and objects")


def _is_too_deep(content: object) -> bool:
    """Return whether lists and objects are nested beyond MOST_NESTING."""
    level: list[Any] = [[content]]
    for _ in range(MOST_NESTING + 1):
        level = [
            child
            for parent in level
            for child in (parent.values() if isinstance(parent, dict) else parent)
            if isinstance(child, (dict, list))
        ]
    return bool(level)


def _whole_number(digits: str) -> int | float:
    """Return a whole number, but an absurdly long one as a float, which its field then refuses."""
    return int(digits) if len(digits) <= _MOST_DIGITS else float(digits)


def json_text(content: Any, depth: int = 0) -> str:
    """Return JSON with a line for each setting, but not for each number of a drawing."""
    if depth > 1 or not isinstance(content, dict) or not content:
        return json.dumps(content, default=lambda numpy_number: numpy_number.item())
    indent = "  " * depth
    lines = [
        f"{indent}  {json.dumps(key)}: {json_text(value, depth + 1)}"
        for key, value in content.items()
    ]
    return "{\n" + ",\n".join(lines) + f"\n{indent}}}"
