"""The lookup of lessons: built-in ones by name, and others by path."""

import difflib
import os
from importlib import resources
from pathlib import Path

from bmpa.errors import BmpaError


def shipped_lessons() -> dict[str, Path]:
    """Return the built-in lessons' files by name, in teaching order.

    Each is called NUMBER-NAME.json.
    """
    folder = Path(str(resources.files("bmpa_assets"))) / "lessons"
    return {file.stem.partition("-")[2]: file for file in sorted(folder.glob("*.json"))}


def find_lesson(name_or_path: str) -> Path:
    """Return the file of a built-in lesson, or else the file at that path."""
    shipped = shipped_lessons()
    if name_or_path in shipped:
        return shipped[name_or_path]
    path = os.path.expanduser(name_or_path)
    if os.path.isfile(path):
        return Path(path)
    near = difflib.get_close_matches(name_or_path.lower(), shipped, n=1)
    hint = f"did you mean {near[0]!r}?" if near else "`bmpa list` names the lessons"
    raise BmpaError(f"no lesson or file is called {name_or_path!r}; {hint}")
