"""A student's answers to the open lesson."""

from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

from bmpa.lessons.answers import Answers, PageAnswer, PageKey, matched_to, merged_answers, page_keys
from bmpa.lessons.answers_file import AnswersWriter, FoundAnswers
from bmpa.lessons.lesson import Lesson
from bmpa_gui.state.autosave import Autosave, AutosavedFile


@dataclass
class _KeptAnswers:
    """The answers that this window has for one file."""

    file: AutosavedFile
    writer: AnswersWriter
    answers: Answers


class AnswerSheet:
    """A PageAnswer for each page of a lesson. Every change goes to the autosave.

    Presenter mode starts each lesson blank, so that a class does not see a rehearsal. What is done
    there still joins the kept answers, as if in another window, so that nobody's work is lost.
    """

    def __init__(self, autosave: Autosave) -> None:
        self._autosave = autosave
        self._lesson: Lesson | None = None
        self._keys: list[PageKey] = []
        self._answers: Answers = {}
        self._kept: _KeptAnswers | None = None  # None during a preview
        self._kept_by_path: dict[Path, _KeptAnswers] = {}
        self._presented: Answers | None = None  # since presenter mode began, while it lasts

    @property
    def files(self) -> list[AutosavedFile]:
        """The files of all lessons that this window has had open."""
        return [kept.file for kept in self._kept_by_path.values()]

    def open(self, lesson: Lesson, found: FoundAnswers | None) -> None:
        """Take up a lesson's earlier answers. With None, start blank and save nothing."""
        self._lesson = lesson
        if self._presented is not None:
            self._presented = {}
        self._keys = page_keys(lesson)
        self._answers = {}
        self._kept = None
        if found is None:
            return
        kept = self._kept_by_path.get(found.path)
        if kept and (kept.file.is_pending or kept.writer.write_time >= found.read_time):
            kept.answers = matched_to(lesson, kept.answers)  # They are newer than those found.
        else:
            file = self._autosave.file(found.path)
            kept = _KeptAnswers(file, AnswersWriter(found), dict(found.answers))
        self._kept = self._kept_by_path[found.path] = kept
        self._answers = kept.answers
        if found.earlier_title:
            self._save()

    def set_presenting(self, presenting: bool) -> None:
        """Show blank answers, or the kept ones again."""
        self._presented = {} if presenting else None

    def of_page(self, index: int) -> PageAnswer:
        """Return what the student did on a page."""
        shown = self._answers if self._presented is None else self._presented
        return shown.get(self._keys[index], PageAnswer())

    def change(self, index: int, **changes: Any) -> None:
        """Set fields of a page's answer."""
        key, old = self._keys[index], self.of_page(index)
        new = replace(old, **changes)
        if new == old:
            return
        if self._presented is None:
            self._answers[key] = new
        else:
            self._presented[key] = new
            self._answers.update(merged_answers({key: old}, {key: new}, self._answers))
        self._save()

    def clear(self) -> None:
        """Forget the answers to all pages of this lesson."""
        for index in range(len(self._keys)):
            self.change(index, **vars(PageAnswer()))

    def _save(self) -> None:
        if self._kept and self._lesson:
            write = partial(self._kept.writer.write, self._lesson, dict(self._answers))
            self._kept.file.save(write, "Your answers", shared=True)
