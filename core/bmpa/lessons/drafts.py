"""Lessons that are still being written, and so may have gaps."""

from collections.abc import Collection
from dataclasses import replace
from pathlib import Path
from typing import Literal, NamedTuple

from bmpa.errors import BmpaError
from bmpa.lessons.lesson import Lesson, Page
from bmpa.lessons.lesson_reader import read_lesson, why_no_goal, why_unseen
from bmpa.lessons.lesson_writer import check_opens, save_lesson

_Field = Literal["title", "text", "choices", "explanation", "goal"]
_GAP = "…"  # stands in for missing text, so that an unfinished lesson is still a valid file


class LessonGap(NamedTuple):
    """Something that must be filled in before a lesson can be saved."""

    page_index: int | None  # None for the lesson as a whole
    field: _Field
    message: str


def first_gap(lesson: Lesson) -> LessonGap | None:
    """Return the first thing that the lesson lacks, or None if it is complete."""
    if not lesson.title.strip():
        return LessonGap(None, "title", "The lesson needs a title.")
    if not lesson.pages:
        return LessonGap(None, "title", "The lesson needs a page.")
    for index, page in enumerate(lesson.pages):
        if lack := _what_page_lacks(page):
            field, what = lack
            return LessonGap(index, field, f"Page {index + 1} needs {what}.")
    return None


def check_page(page: Page) -> None:
    """Raise a BmpaError if a lesson with a page of this set-up would not open."""
    filled = with_gaps_filled(Lesson("", "", (page,), Path()))
    try:
        check_opens(filled, Path(page.experiment.data.name).absolute().parent / "lesson.json")
    except BmpaError as error:
        raise BmpaError(str(error).removeprefix("page 1: ").removeprefix("experiment: ")) from None


def save_draft(lesson: Lesson, path: Path) -> None:
    """Write a lesson that has a page, whatever else it lacks."""
    save_lesson(with_gaps_filled(lesson), path, is_draft=True)


def read_draft(path: Path, chart_names: Collection[str]) -> Lesson:
    """Return the lesson that `save_draft` wrote, or raise a BmpaError."""
    return _with_gaps_reopened(read_lesson(path, chart_names, is_draft=True))


def with_gaps_filled(lesson: Lesson) -> Lesson:
    """Return the lesson with a stand-in for each text that it lacks."""
    pages = []
    for page in lesson.pages:
        page = replace(page, title=page.title.strip() or _GAP, text=page.text.strip() or _GAP)
        if len(page.choices) == 1:
            page = replace(page, choices=(*page.choices, _GAP))
        if page.choices or page.reveals_a_change:
            page = replace(page, explanation=page.explanation.strip() or _GAP)
        pages.append(page)
    return replace(lesson, title=lesson.title.strip() or _GAP, pages=tuple(pages))


def _with_gaps_reopened(lesson: Lesson) -> Lesson:
    """Return a lesson that was put aside, without the stand-ins for its missing text."""

    def blank(text: str) -> str:
        return "" if text == _GAP else text

    pages = [
        replace(
            page,
            title=blank(page.title),
            text=blank(page.text),
            choices=tuple(filter(blank, page.choices)),
            explanation=blank(page.explanation),
        )
        for page in lesson.pages
    ]
    return replace(lesson, title=blank(lesson.title), pages=tuple(pages))


def with_words_of(old: Page, new: Page, may_run: bool) -> Page:
    """Return a page with the set-up of `new`, and with all that was written and chosen for `old`.

    Left out are the marks and the goal of things that the new set-up lacks, and the change that
    Reveal made to the old one, unless it is on the same tab and data.
    """
    lane_count = len(new.experiment.lanes)
    marks = [
        mark
        for mark in old.marks
        if not why_unseen(mark, new.tab, new.view) and (mark.lane or 0) < lane_count
    ]
    has_goal = old.goal and new.tab == "Race" and old.goal.lane < lane_count
    has_change = (old.tab, old.experiment.data.name) == (new.tab, new.experiment.data.name)
    page = replace(
        new,
        goal=old.goal if has_goal else None,
        then=old.then if has_change else None,
        title=old.title,
        text=old.text,
        choices=old.choices,
        answer=old.answer,
        explanation=old.explanation,
        question=old.question,
        claims=old.claims,
        marks=tuple(marks),
        view=replace(new.view, controls=old.view.controls),
    )
    if old.sandbox and new.sandbox and old.reveals_a_change:
        return replace(page, sandbox=new.sandbox._replace(end=old.sandbox.end))
    if old.runs and may_run:
        return replace(page, start=old.start, stop=old.stop, speed=old.speed)
    return page


def _what_page_lacks(page: Page) -> tuple[_Field, str] | None:
    if not page.title.strip():
        return "title", "a title"
    if not page.text.strip():
        return "text", "a text"
    if len(page.choices) == 1:
        return "choices", "a second choice, or none"
    if page.choices and page.answer is None:
        return "choices", "one of its choices ticked as the right one"
    if page.choices and not page.explanation.strip():
        return "explanation", "an explanation, because it asks for a prediction"
    if page.reveals_a_change and not page.explanation.strip():
        return "explanation", "an explanation, because Reveal changes it"
    if page.goal and (reason := why_no_goal(page, page.goal)):
        return "goal", f"another goal, or none: {reason}"
    return None
