"""A student's report on a lesson: one HTML file, with the answers in it as JSON too.

The exported web page fills the same template, in `reportHtml` of player.js.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from html import escape
from typing import Any, NamedTuple

import msgspec

from bmpa.files import replacing
from bmpa.lessons.answers import GoalTry, PageAnswer
from bmpa.lessons.html_templates import data_url, embedded_json, fill_template, web_asset
from bmpa.lessons.lesson import Lesson, Page
from bmpa.lessons.markup import markup_to_html, plain_text
from bmpa.types import StrPath

REPORT_FORMAT = "bmpa-report"
REPORT_VERSION = 1
RECORD_ID = "bmpa-report"  # of the script element that holds the JSON


class PageRecord(msgspec.Struct, frozen=True):
    """One page in a report's JSON. Texts are plain, and choices count from 1."""

    title: str
    text: str
    choices: list[str]
    right: int | None  # None until the student has seen the outcome
    prediction: int | None
    question: str  # empty until then too, unless an answer is written
    written: str
    goal: str
    tries: list[GoalTry]


class ReportRecord(msgspec.Struct, frozen=True):
    """A report's JSON."""

    format: str
    version: int
    lesson: str
    student: str
    date: str
    pages: list[PageRecord]


class FormulaPicture(NamedTuple):
    """A typeset formula, with its lengths in ems."""

    svg: str
    height: float
    depth: float  # how far it reaches below the baseline


Formulas = Mapping[str, FormulaPicture]  # by their LaTeX


@dataclass(frozen=True)
class ReportPage:
    """What a report adds to one page of the lesson."""

    answer: PageAnswer
    png: bytes  # the window's picture at the end of the page
    setup: Sequence[str]  # lines of plain text that say what was run
    is_revealed: bool = True  # whether the student has seen the page's outcome, if it has one
    goal: str = ""  # in plain words
    tries: Sequence[GoalTry] = ()


@dataclass(frozen=True)
class LessonReport:
    """All that goes into a report's file."""

    lesson: Lesson
    student: str
    date: str
    pages: Sequence[ReportPage]
    formulas: Formulas


def save_report(report: LessonReport, path: StrPath) -> None:
    """Write a report, whole or not at all. It gives away no outcome that was not yet seen."""
    lesson = report.lesson
    records, sections = [], []
    for number, (page, done) in enumerate(zip(lesson.pages, report.pages, strict=True), 1):
        is_seen = done.is_revealed or not page.has_outcome
        record = _page_record(page, done, is_seen)
        words = page_html(page, report.formulas)
        choices = dict(enumerate(words["choices_html"], 1))
        records.append(record)
        sections.append(
            {
                **msgspec.to_builtins(record),
                **words,
                "number": number,
                "is_seen": is_seen,
                "has_choices": bool(choices),
                "prediction_html": choices.get(record.prediction or 0, ""),
                "right_html": choices.get(record.right or 0, ""),
                "picture": data_url("image/png", done.png),
                "alt": f"The window on page {number}",
                "caption": "\n".join(done.setup),
            }
        )
    whole = ReportRecord(
        REPORT_FORMAT, REPORT_VERSION, lesson.title, report.student, report.date, records
    )
    has_seen_all = all(section["is_seen"] for section in sections)
    values = {
        **msgspec.to_builtins(whole),
        "record": embedded_json(whole),
        "pages": sections,
        "recap_html": list_html(lesson.recap, report.formulas) if has_seen_all else "",
    }
    with replacing(path) as draft:
        html = fill_template(web_asset("report.html"), values)
        draft.write_text(html, encoding="utf-8", errors="replace")


def page_html(page: Page, formulas: Formulas) -> dict[str, Any]:
    """Return a page's markup as HTML, under the names that the templates use."""
    return {
        "text_html": _as_html(page.text, formulas),
        "choices_html": [_as_html(choice, formulas) for choice in page.choices],
        "explanation_html": _as_html(page.explanation, formulas),
        "question_html": _as_html(page.question, formulas),
    }


def list_html(points: Sequence[str], formulas: Formulas) -> str:
    """Return pieces of markup as the items of an HTML list."""
    return "".join(f"<li>{_as_html(point, formulas)}</li>" for point in points)


def _page_record(page: Page, done: ReportPage, is_seen: bool) -> PageRecord:
    predicted, written = done.answer.prediction, done.answer.written.strip()
    return PageRecord(
        title=page.title,
        text=plain_text(page.text),
        choices=[plain_text(choice) for choice in page.choices],
        right=page.answer + 1 if is_seen and page.answer is not None else None,
        prediction=page.choices.index(predicted) + 1 if predicted in page.choices else None,
        question=plain_text(page.question) if is_seen or written else "",
        written=written,
        goal=done.goal,
        tries=list(done.tries),
    )


def _as_html(markup: str, formulas: Formulas) -> str:
    def formula_html(latex: str) -> str | None:
        picture = formulas.get(latex)
        if picture is None:
            return None
        source = data_url("image/svg+xml", picture.svg.encode())
        style = f"height: {picture.height:.3f}em; vertical-align: {-picture.depth:.3f}em"
        return f'<img src="{source}" alt="{escape(latex)}" style="{style}">'

    return markup_to_html(markup, formula_html)
