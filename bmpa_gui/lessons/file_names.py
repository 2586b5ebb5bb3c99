"""The names of lessons and reports in the file dialogs."""

import re
from pathlib import Path

LESSON_FILTER = "Lessons (*.json)"
_LONGEST_NAME = 60  # characters


def suggested_path(title: str, suffix: str) -> str:
    """Return a path in the home folder, with a name that every system allows."""
    name = "-".join(re.findall(r"\w+", title.lower()))[:_LONGEST_NAME] or "lesson"
    return str(Path.home() / f"{name}{suffix}")
