"""The file with a student's answers to a lesson. docs/formats.md has the format."""

import hashlib
import itertools
import json
import re
import time
from contextlib import suppress
from difflib import get_close_matches
from pathlib import Path
from typing import Annotated, Any, NamedTuple

from msgspec import Meta, Struct, to_builtins

from bmpa.errors import BmpaError, error_message, within
from bmpa.formats.experiment_json import experiment_from_json, experiment_to_json
from bmpa.json_files import read_json, write_json
from bmpa.lessons.answers import (
    Answers,
    GoalTry,
    PageAnswer,
    PageKey,
    matched_to,
    merged_answers,
    page_keys,
)
from bmpa.lessons.lesson import Lesson
from bmpa.run.events import StepNumber
from bmpa.validation import builtin, validate

_FORMAT = "bmpa-answers"
_VERSION = 2
_MOST_PAGES = 2000  # It keeps the answers to pages that a lesson no longer has, too.


class _StoredAnswer(Struct):
    """One of the `pages`: a PageKey and its PageAnswer."""

    title: str
    asked: str
    repeat: int = 0
    prediction: str = ""
    written: str = ""
    experiment: dict[str, Any] | None = None
    step: StepNumber = 0
    is_locked: bool = False  # since version 2, as are those below
    is_revealed: bool = False
    tries: tuple[GoalTry, ...] = ()


class _StoredAnswers(Struct):
    """The top level of the file."""

    pages: Annotated[
        list[_StoredAnswer],
        Meta(max_length=_MOST_PAGES, description=f"a list of at most {_MOST_PAGES:,}"),
    ]
    lesson: str = ""


class FoundAnswers(NamedTuple):
    """The answers with which a lesson starts."""

    path: Path  # where they are to be kept
    answers: Answers
    read_time: float  # by time.monotonic()
    earlier_title: str = ""  # the lesson's title at the time, if it was another
    problem: str = ""  # why the earlier answers cannot be read


class AnswersWriter:
    """One window's writer of a file of answers, which keeps what other windows wrote to it."""

    def __init__(self, found: FoundAnswers) -> None:
        self.write_time = 0.0  # by time.monotonic()
        self._before = found.answers

    def write(self, lesson: Lesson, answers: Answers, path: Path) -> None:
        """Store what has changed since the last call. The caller must hold the file's lock."""
        stored, _ = _read_or_set_aside(path)
        before = matched_to(lesson, self._before)
        save_answers(
            merged_answers(before, answers, matched_to(lesson, stored)), lesson.title, path
        )
        self._before = answers
        self.write_time = time.monotonic()


def find_answers(lesson: Lesson, folder: Path) -> FoundAnswers:
    """Return a lesson's earlier answers. Their file goes by the title, so the lesson may move."""
    read_time = time.monotonic()
    path = folder / f"{hashlib.sha256(lesson.title.encode()).hexdigest()[:16]}.json"
    try:
        if not path.exists():
            title, answers = _under_a_similar_title(lesson, folder)
            return FoundAnswers(path, answers, read_time, earlier_title=title)
        answers, problem = _read_or_set_aside(path)
    except OSError as error:
        answers, problem = {}, f"Your earlier answers in {path} cannot be read: {error.strerror}"
    return FoundAnswers(path, matched_to(lesson, answers), read_time, problem=problem)


def read_answers(path: Path) -> tuple[str, Answers]:
    """Return the lesson's title and the answers in a file, or raise a BmpaError."""
    content = read_json(path, _FORMAT, _VERSION)
    with within(path.name):
        return _answers_from_json(content, path.parent)


def save_answers(answers: Answers, lesson_title: str, path: Path) -> None:
    """Write the answers, whole or not at all, and only if they can be read again."""
    pages = []
    for key, answer in answers.items():
        page = key._asdict() | vars(answer) | {"tries": to_builtins(answer.tries)}
        if answer.experiment:
            page["experiment"] = experiment_to_json(answer.experiment, path.parent)
        pages.append(page)
    content = {"format": _FORMAT, "version": _VERSION, "lesson": lesson_title, "pages": pages}
    text = json.dumps(content, indent=2, ensure_ascii=False, default=builtin)
    _answers_from_json(json.loads(text), path.parent)
    write_json(path, content, text)


def _answers_from_json(content: dict[str, Any], folder: Path) -> tuple[str, Answers]:
    stored = validate(content, _StoredAnswers, "the file")
    answers = {}
    for page in stored.pages:
        experiment = None
        if page.experiment is not None:
            experiment = experiment_from_json(page.experiment, folder, allow_shares=True)
        key = PageKey(page.title, page.asked, page.repeat)
        if content["version"] == 1:  # Its reports showed the outcome of every page.
            page.is_locked = page.is_revealed = bool(page.prediction or page.written or experiment)
        fields = {name: getattr(page, name) for name in vars(PageAnswer())}
        fields["experiment"] = experiment
        answers[key] = PageAnswer(**fields)
    return stored.lesson, answers


def _read_or_set_aside(path: Path) -> tuple[Answers, str]:
    """Return the answers in a file. If it is damaged, rename it and return a message too."""
    if not path.exists():
        return {}, ""
    try:
        return read_answers(path)[1], ""
    except BmpaError as error:
        reason = error_message(error)
    path.open("rb").close()  # A file that cannot be opened just now is not damaged.
    numbered = (path.with_suffix(f".{number}.unreadable") for number in itertools.count(2))
    names = itertools.chain([path.with_suffix(".unreadable")], numbered)
    aside = next(name for name in names if not name.exists())
    path.replace(aside)
    return {}, f"Your earlier answers cannot be read, and are kept in {aside}. {reason}"


def _under_a_similar_title(lesson: Lesson, folder: Path) -> tuple[str, Answers]:
    """Return the title and the answers of the latest file that is for nearly this lesson."""
    keys = set(page_keys(lesson))
    for path in sorted(folder.glob("*.json"), key=lambda file: file.stat().st_mtime, reverse=True):
        with suppress(BmpaError):
            title, answers = read_answers(path)
            if _is_correction(title, lesson.title):
                matched = matched_to(lesson, answers)
                if 2 * len(matched.keys() & keys) > len(matched):
                    return title, matched
    return "", {}


def _is_correction(old_title: str, title: str) -> bool:
    # "Homework 2" is another lesson than "Homework 1", however alike their pages are.
    has_same_numbers = re.findall(r"\d+", old_title) == re.findall(r"\d+", title)
    return has_same_numbers and bool(get_close_matches(old_title.lower(), [title.lower()]))
