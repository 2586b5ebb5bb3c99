"""This module keeps a student's answers to a lesson in a file. docs/formats.md has the format."""

import hashlib
import json
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from msgspec import Struct

from bmpa.errors import within
from bmpa.formats.experiment_json import experiment_from_json, experiment_to_json
from bmpa.json_files import read_json, write_json
from bmpa.lessons.lesson import Lesson
from bmpa.run.experiment import Experiment, StepNumber
from bmpa.validation import validate

_FORMAT = "bmpa-answers"
_VERSION = 1


@dataclass(frozen=True)
class PageAnswer:
    """A PageAnswer is what a student did on one page."""

    prediction: str = ""  # the text of the chosen answer, which outlasts a change of their order
    written: str = ""
    experiment: Experiment | None = None  # the page's experiment, if the student changed it
    step: int = 0  # where the student left that experiment


class PageKey(NamedTuple):
    """A PageKey tells a page by its words, so that answers stay with it when pages are moved."""

    title: str
    asked: str  # its question, or its text if it has none
    repeat: int  # how many earlier pages have the same words


Answers = dict[PageKey, PageAnswer]


class _PageAnswerSchema(Struct):
    """This schema describes one of the `pages`."""

    title: str
    asked: str
    repeat: int = 0
    prediction: str = ""
    written: str = ""
    experiment: dict[str, Any] | None = None
    step: StepNumber = 0


class _AnswersSchema(Struct):
    """This schema describes the top level of the file."""

    pages: list[_PageAnswerSchema]


def page_keys(lesson: Lesson) -> list[PageKey]:
    """Return the key of each page of a lesson."""
    keys = []
    seen: Counter[tuple[str, str]] = Counter()
    for page in lesson.pages:
        words = (page.title, page.question or page.text)
        keys.append(PageKey(*words, seen[words]))
        seen[words] += 1
    return keys


def answers_path(lesson: Lesson, folder: Path) -> Path:
    """Return the file for a lesson's answers. It goes by the title, so the lesson may be moved."""
    return folder / f"{hashlib.sha256(lesson.title.encode()).hexdigest()[:16]}.json"


def read_answers(path: Path) -> Answers:
    """Return the answers in a file, or raise a BmpaError."""
    content = read_json(path, _FORMAT, _VERSION)
    answers = {}
    with within(path.name):
        for page in validate(content, _AnswersSchema, "the file").pages:
            experiment = None
            if page.experiment is not None:
                experiment = experiment_from_json(page.experiment, path.parent, allow_shares=True)
            key = PageKey(page.title, page.asked, page.repeat)
            answers[key] = PageAnswer(page.prediction, page.written, experiment, page.step)
    return answers


def save_answers(answers: Answers, lesson_title: str, path: Path) -> None:
    """Write the answers, whole or not at all."""
    pages = []
    for key, answer in answers.items():
        page = key._asdict() | vars(answer)
        if answer.experiment:
            page["experiment"] = experiment_to_json(answer.experiment, path.parent)
        pages.append(page)
    content = {"format": _FORMAT, "version": _VERSION, "lesson": lesson_title, "pages": pages}
    text = json.dumps(content, indent=2, ensure_ascii=False, default=lambda number: number.item())
    write_json(path, content, text)
