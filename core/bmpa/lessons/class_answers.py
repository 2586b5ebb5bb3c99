"""The reports of a class: which of them count, and their answers page by page."""

import os
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from bmpa.errors import BmpaError
from bmpa.lessons.report import PageRecord, ReportRecord
from bmpa.lessons.report_reader import read_report
from bmpa.types import Progress, StrPath


class HandedIn(NamedTuple):
    """A report and its file."""

    path: Path
    record: ReportRecord

    @property
    def student(self) -> str:
        """The student's name, or else the file's."""
        return " ".join(self.record.student.split()) or self.path.name


@dataclass
class PageAnswers:
    """What the class answered on one page."""

    number: int  # from 1
    first: PageRecord  # for the words that all reports share
    by_report: dict[Path, PageRecord] = field(default_factory=dict)

    @property
    def right(self) -> int | None:
        """The right choice, from 1, or None if nobody has seen the outcome."""
        named = Counter(page.right for page in self.by_report.values() if page.right)
        return max(named, key=named.__getitem__, default=None)

    @property
    def predictions(self) -> list[int]:
        """The choices that were picked, from 1."""
        return [page.prediction for page in self.by_report.values() if page.prediction]

    @property
    def share_right(self) -> float | None:
        """The share of the predictions that were right, if that is known."""
        picked = self.predictions
        return picked.count(self.right) / len(picked) if self.right and picked else None

    @property
    def question(self) -> str:
        """The question for a written answer, if anybody has seen one."""
        return next((page.question for page in self.by_report.values() if page.question), "")


class LessonAnswers(NamedTuple):
    """The reports on one lesson."""

    title: str
    reports: list[HandedIn]  # by the students' names
    pages: list[PageAnswers]


class ClassAnswers(NamedTuple):
    """All that some files hold."""

    lessons: list[LessonAnswers]
    notes: list[str]  # on each file that was skipped, and each name that counts twice
    files: list[Path]  # all that were looked at


def collect_answers(paths: Iterable[StrPath], progress: Progress | None = None) -> ClassAnswers:
    """Read reports, and all web pages in any folders. A file that is no report is skipped."""
    files = _files_in(paths)
    notes = []
    by_title: defaultdict[str, list[HandedIn]] = defaultdict(list)
    for index, file in enumerate(files):
        if progress:
            progress(index / len(files))
        try:
            record = read_report(file)
        except BmpaError as error:
            notes.append(f"Skipped {file}: {error}.")
        else:
            by_title[record.lesson].append(HandedIn(file, record))
    lessons = []
    for title, reports in sorted(by_title.items()):
        counted = _without_earlier_copies(reports, notes)
        lessons.append(LessonAnswers(title, counted, _by_page(counted)))
    return ClassAnswers(lessons, notes, files)


def _files_in(paths: Iterable[StrPath]) -> list[Path]:
    files: dict[str, Path] = {}
    for path in (Path(os.path.expanduser(each)) for each in paths):
        for file in sorted(path.rglob("*.[hH][tT][mM]*")) if os.path.isdir(path) else [path]:
            files.setdefault(os.path.realpath(file), file)
    return list(files.values())


def _without_earlier_copies(reports: Sequence[HandedIn], notes: list[str]) -> list[HandedIn]:
    """Return the reports that count, and add a note for each name that has several.

    Predictions never change, so two reports that differ in one may be those of two people.
    """
    by_name: defaultdict[str, list[HandedIn]] = defaultdict(list)
    counted = []
    for report in sorted(reports, key=_lateness, reverse=True):
        name = report.student.casefold()
        namesakes = by_name[name] if report.record.student.strip() else []
        if later := next((each for each in namesakes if _continues(each, report)), None):
            notes.append(f"Skipped {report.path}: {later.path} is {later.student}'s later report.")
            continue
        if namesakes:
            notes.append(
                f"{report.path} and {namesakes[0].path} are both by {report.student}, "
                "but their answers differ. Both are counted."
            )
        namesakes.append(report)
        counted.append(report)
    return sorted(counted, key=lambda report: report.student.casefold())


def _lateness(report: HandedIn) -> tuple[str, int, float]:
    """Return a key that is larger for a later report. A file's time may be that of its download."""
    pages = report.record.pages
    done = sum(bool(page.prediction) + bool(page.written) + len(page.tries) for page in pages)
    return report.record.date, done, report.path.stat().st_mtime


def _continues(later: HandedIn, earlier: HandedIn) -> bool:
    """Return whether a report has all predictions of another, and an answer wherever that has."""

    def done(report: HandedIn) -> set[tuple[str, int | str]]:
        pages = report.record.pages
        predicted = [(page.title, page.prediction) for page in pages if page.prediction]
        return {*predicted, *((page.title, "written") for page in pages if page.written)}

    return done(earlier) <= done(later)


def _by_page(reports: Sequence[HandedIn]) -> list[PageAnswers]:
    """Return the answers by page. One whose words differ between reports counts as two."""
    pages: dict[object, PageAnswers] = {}
    for report in reports:
        repeats: Counter[object] = Counter()
        for number, page in enumerate(report.record.pages, 1):
            words = (page.title, page.text, tuple(page.choices))
            repeats[words] += 1
            answers = pages.setdefault((words, repeats[words]), PageAnswers(number, page))
            answers.by_report[report.path] = page
    return sorted(pages.values(), key=lambda answers: answers.number)
