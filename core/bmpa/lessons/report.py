"""A student's report on a lesson, as one HTML file that needs nothing else."""

from base64 import b64encode
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from html import escape
from typing import NamedTuple

from bmpa.files import replacing
from bmpa.lessons.answers import PageAnswer
from bmpa.lessons.lesson import Lesson, Page
from bmpa.lessons.markup import markup_to_html
from bmpa.types import StrPath

# With this policy a browser runs no script, and loads nothing from outside the file.
_POLICY = "default-src 'none'; img-src data:; style-src 'unsafe-inline'"
_STYLE = """
body { font: 16px/1.5 system-ui, sans-serif; color: #1b2230; background: #ffffff;
       max-width: 56em; margin: 2em auto; padding: 0 1em; overflow-wrap: break-word; }
h1 { margin-bottom: 0; }
h2 { font-size: 1.2em; }
section { border-top: 1px solid #ccd2db; margin-top: 2em; break-inside: avoid; }
figure { margin: 1em 0; }
figure img { max-width: 100%; border: 1px solid #e5e8ed; }
figcaption, .remark { color: #5a6474; }
figcaption { font-size: 0.85em; }
.answer { background: #e6edfd; border-radius: 5px; padding: 0.5em 0.8em; white-space: pre-wrap; }
"""


class FormulaPicture(NamedTuple):
    """A typeset formula, with its lengths in ems."""

    svg: str
    height: float
    depth: float  # how far it reaches below the baseline


@dataclass(frozen=True)
class ReportPage:
    """What a report adds to one page of the lesson."""

    answer: PageAnswer
    png: bytes  # the window's picture at the end of the page
    setup: Sequence[str]  # lines of plain text that say what was run


@dataclass(frozen=True)
class LessonReport:
    """All that goes into a report's file."""

    lesson: Lesson
    student: str
    date: str
    pages: Sequence[ReportPage]
    formulas: Mapping[str, FormulaPicture]  # by their LaTeX


def save_report(report: LessonReport, path: StrPath) -> None:
    """Write a report, whole or not at all."""
    with replacing(path) as draft:
        draft.write_text(_ReportWriter(report).html(), encoding="utf-8", errors="replace")


class _ReportWriter:
    """The maker of the HTML. All text passes through `escape` or `_markup`."""

    def __init__(self, report: LessonReport) -> None:
        self._report = report

    def html(self) -> str:
        report, lesson = self._report, self._report.lesson
        lines = [
            "<!DOCTYPE html>",
            '<html><head><meta charset="utf-8">',
            f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">',
            '<meta name="viewport" content="width=device-width, initial-scale=1">',
            f"<title>{escape(lesson.title)}: {escape(report.student)}</title>",
            f"<style>{_STYLE}</style></head><body>",
            f"<h1>{escape(lesson.title)}</h1>",
            f"<p><b>{escape(report.student)}</b>",
            f'<span class="remark">· {escape(report.date)} · BMPA Studio</span></p>',
        ]
        for number, (page, done) in enumerate(zip(lesson.pages, report.pages, strict=True), 1):
            lines += self._section(number, page, done)
        if lesson.recap:
            points = [f"<li>{self._markup(point)}</li>" for point in lesson.recap]
            lines += ["<section><h2>Recap</h2><ul>", *points, "</ul></section>"]
        return "\n".join([*lines, "</body></html>\n"])

    def _section(self, number: int, page: Page, done: ReportPage) -> list[str]:
        lines = [
            f"<section><h2>{number}. {escape(page.title)}</h2>",
            f"<p>{self._markup(page.text)}</p>",
        ]
        if page.answer is not None:
            predicted = done.answer.prediction
            prediction = self._markup(predicted) if predicted in page.choices else "<i>none</i>"
            outcome = self._markup(page.choices[page.answer])
            lines.append(f'<p class="answer"><b>My prediction:</b> {prediction}</p>')
            lines.append(f"<p><b>What happens:</b> {outcome}</p>")
        source = _data_url("image/png", done.png)
        caption = "<br>".join(map(escape, done.setup))
        lines.append(f'<figure><img src="{source}" alt="The window on page {number}">')
        lines.append(f"<figcaption>{caption}</figcaption></figure>")
        if page.explanation:
            lines.append(f"<p>{self._markup(page.explanation)}</p>")
        if page.question:
            written = escape(done.answer.written.strip()) or "<i>none</i>"
            lines.append(f"<p><b>Question:</b> {self._markup(page.question)}</p>")
            lines.append(f'<p class="answer"><b>My answer:</b> {written}</p>')
        return [*lines, "</section>"]

    def _markup(self, markup: str) -> str:
        return markup_to_html(markup, self._formula)

    def _formula(self, latex: str) -> str | None:
        picture = self._report.formulas.get(latex)
        if picture is None:
            return None
        source = _data_url("image/svg+xml", picture.svg.encode())
        style = f"height: {picture.height:.3f}em; vertical-align: {-picture.depth:.3f}em"
        return f'<img src="{source}" alt="{escape(latex)}" style="{style}">'


def _data_url(media_type: str, content: bytes) -> str:
    return f"data:{media_type};base64,{b64encode(content).decode()}"
