"""The reader and the writer that all stored JSON formats share."""

import json
from pathlib import Path
from typing import Any

from bmpa.errors import BmpaError, check_path
from bmpa.types import StrPath

_OWN_FORMATS = ("bmpa-experiment", "bmpa-lesson", "bmpa-model", "bmpa-session")
_LARGEST_FILE_BYTES = 64_000_000
_MOST_DIGITS = 20


def read_json(
    path: StrPath, wanted_format: str, newest_version: int, largest_bytes: int = _LARGEST_FILE_BYTES
) -> dict[str, Any]:
    """Return the content of a JSON file, after checking its "format" and its "version"."""
    check_path(path)
    file = Path(path).expanduser()
    content = _parse_json(file, wanted_format, largest_bytes)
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


def _parse_json(file: Path, wanted_format: str, largest_bytes: int) -> object:
    """Parse with `json`, which unlike msgspec reads UTF-16 and names the line of a syntax error."""
    try:
        if file.stat().st_size > largest_bytes:
            raise BmpaError(f"{file.name} is too large to be a {wanted_format} file")
        return json.loads(file.read_bytes(), parse_int=_whole_number)
    except OSError as error:
        raise BmpaError(f"cannot read {file}: {error.strerror}") from None
    except json.JSONDecodeError as error:
        where = f"line {error.lineno}, column {error.colno}"
        raise BmpaError(f"{file.name} is not valid JSON: {error.msg} ({where})") from None
    except BmpaError:  # it is a ValueError too, but has its message already
        raise
    except (ValueError, RecursionError):
        raise BmpaError(f"{file.name} is not JSON text in UTF-8") from None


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
