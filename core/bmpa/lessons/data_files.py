"""A lesson's data files: embedding them in its file, and finding them again."""

import base64
import hashlib
import itertools
import os
import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path, PureWindowsPath

import platformdirs

from bmpa.errors import BmpaError
from bmpa.files import replacing
from bmpa.lessons.lesson import Lesson, Page
from bmpa.run.experiment import Experiment, files_of, with_moved
from bmpa.validation import quote_value

MOST_EMBEDDED_BYTES = 5_000_000  # in all; in Base64 they take two thirds of a lesson's limit
_LONGEST_NAME = 60  # characters
_NOT_IN_A_NAME = re.compile(r'[\x00-\x1f\ud800-\udfff<>:"/\\|?*]')
_WINDOWS_DEVICE = re.compile(r"(con|prn|aux|nul|com.|lpt.|conin\$|conout\$) *(\.|$)", re.IGNORECASE)


def data_files(*pages: Page) -> list[str]:
    """Return the data, test and label files that some pages name, each once."""
    experiments = [experiment for page in pages for experiment in page.experiments]
    sources = [source for each in experiments for source in (each.data, each.test) if source]
    return list(dict.fromkeys(file for source in sources for file in files_of(source)))


def file_name(path: str) -> str:
    """Return the last part of a path that was written on any system."""
    return PureWindowsPath(path).name


def with_files_moved(lesson: Lesson, moved: Mapping[str, str]) -> Lesson:
    """Return the lesson with new paths for some of its data files."""
    if not moved:
        return lesson

    def move(experiment: Experiment) -> Experiment:
        test = with_moved(experiment.test, moved) if experiment.test else None
        return replace(experiment, data=with_moved(experiment.data, moved), test=test)

    pages = []
    for page in lesson.pages:
        study, then = page.study, page.then
        claims = [replace(each, other=each.other and move(each.other)) for each in page.claims]
        pages.append(
            replace(
                page,
                experiment=move(page.experiment),
                then=then and replace(then, experiment=move(then.experiment)),
                study=study and replace(study, bases=tuple(map(move, study.bases))),
                claims=tuple(claims),
            )
        )
    return replace(lesson, pages=tuple(pages))


def embed_files(lesson: Lesson, folder: Path) -> tuple[Lesson, dict[str, str]]:
    """Return the lesson as a file in `folder` names its data, and that file's `files`.

    The smallest files are embedded first. One that does not fit or cannot be read keeps its path.
    """
    contents: dict[str, bytes] = {}
    room = MOST_EMBEDDED_BYTES
    named = data_files(*lesson.pages)
    for file in sorted(filter(os.path.isfile, named), key=os.path.getsize):
        with suppress(OSError):
            if os.path.getsize(file) <= room:
                contents[file] = Path(file).read_bytes()
                room -= len(contents[file])
    files: dict[str, str] = {}
    moved = {}
    for file, content in contents.items():
        encoded, name = base64.b64encode(content).decode(), _safe_name(file)
        for key in itertools.chain([name], (f"{number}/{name}" for number in itertools.count(2))):
            place = os.path.normpath(folder / key)
            is_linked = place in named and place not in contents
            if not is_linked and files.setdefault(key, encoded) == encoded:
                moved[file] = place
                break
    return with_files_moved(lesson, moved), files


def with_files_found(lesson: Lesson, files: Mapping[str, str]) -> Lesson:
    """Return the lesson with the paths at which its data can be read.

    An embedded file is copied to the user's data folder. A missing one is sought beside the lesson.
    """
    folder = lesson.path.parent
    keys = {
        os.path.normpath(base / key): key for base in (folder, folder.resolve()) for key in files
    }
    moved = {}
    for file in data_files(*lesson.pages):
        beside = str(folder / _NOT_IN_A_NAME.sub("_", file_name(file)))
        if file in keys:
            moved[file] = _copy_of(keys[file], files[keys[file]])
        elif not os.path.exists(file) and os.path.isfile(beside):
            moved[file] = beside
    return with_files_moved(lesson, moved)


def is_embedded(file: str) -> bool:
    """Return whether a path is that of the copy of an embedded file."""
    return Path(file).is_relative_to(_copies_folder())


def _copies_folder() -> Path:
    return platformdirs.user_data_path("bmpa-studio", False) / "lessons"


def _copy_of(key: str, encoded: str) -> str:
    """Return the path of a file with this content. It stays, since answers and sessions name it."""
    try:
        content = base64.b64decode(encoded, validate=True)
    except ValueError:
        raise BmpaError(f"files: {quote_value(key)} is damaged: it is not Base64") from None
    path = _copies_folder() / hashlib.sha256(content).hexdigest()[:16] / _safe_name(key)
    try:
        if not path.is_file() or path.read_bytes() != content:
            path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            with replacing(path) as draft:
                draft.write_bytes(content)
    except OSError as error:
        raise BmpaError(f"cannot write {path}: {error.strerror}") from None
    return str(path)


def _safe_name(path: str) -> str:
    """Return the end of a path as a name that is an ordinary file's on every system."""
    name = _NOT_IN_A_NAME.sub("_", file_name(path))[-_LONGEST_NAME:].strip(". ") or "data"
    return f"_{name}" if _WINDOWS_DEVICE.match(name) else name
