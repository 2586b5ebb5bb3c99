"""The merging of changes made in the editor with those typed into the lesson's file meanwhile."""

import os
from collections.abc import Collection, Sequence
from dataclasses import fields, replace
from pathlib import Path
from typing import NamedTuple, TypeVar

from bmpa.errors import BmpaError, error_message
from bmpa.lessons.data_files import data_files, file_name, with_files_moved
from bmpa.lessons.lesson import Lesson, Page
from bmpa.lessons.lesson_reader import read_lesson
from bmpa.lessons.lesson_writer import save_lesson

T = TypeVar("T", Lesson, Page)


class SavedLesson(NamedTuple):
    """The outcome of `save_edited`."""

    lesson: Lesson  # as the file now has it, unless there is a conflict
    was_merged: bool = False
    conflict: str = ""  # why the file was left as it is


def save_edited(
    edited: Lesson, path: Path, before: Lesson | None, chart_names: Collection[str]
) -> SavedLesson:
    """Save a lesson, and keep whatever its file has gained since it was read as `before`."""
    merged = edited
    if before and path.exists() and before.path.exists() and path.samefile(before.path):
        try:
            merged = merged_lesson(before, edited, read_lesson(path, chart_names))
        except BmpaError as error:
            return SavedLesson(edited, conflict=error_message(error))
    saved = save_lesson(_with_copies_of_lost_files(merged, before), path)
    return SavedLesson(saved, was_merged=merged != edited)


def _with_copies_of_lost_files(lesson: Lesson, before: Lesson | None) -> Lesson:
    """Let a data file that was deleted since the last save stay embedded."""
    copies = data_files(*before.pages) if before else []
    moved = {}
    for file in data_files(*lesson.pages):
        namesakes = [copy for copy in copies if file_name(copy) == file_name(file)]
        if len(namesakes) == 1 and not os.path.exists(file):
            moved[file] = namesakes[0]
    return with_files_moved(lesson, moved)


def merged_lesson(before: Lesson, edited: Lesson, in_file: Lesson) -> Lesson:
    """Return a lesson with the changes of both to the lesson `before`, or raise a BmpaError."""
    pages = _merged_pages(before.pages, edited.pages, in_file.pages)
    before, edited, in_file = (
        replace(lesson, pages=pages, path=edited.path) for lesson in (before, edited, in_file)
    )
    return _merged_fields(before, edited, in_file, "the lesson")


def _merged_pages(
    before: tuple[Page, ...], edited: tuple[Page, ...], in_file: tuple[Page, ...]
) -> tuple[Page, ...]:
    if edited == before:
        return in_file
    if len(in_file) != len(before):
        raise BmpaError("pages were added or removed in the file")
    pages = list(edited)
    for index, (old, new) in enumerate(zip(before, in_file, strict=True)):
        if new != old:
            place = _place_of(old, edited)
            is_same_page = _place_of(old, in_file) == index
            if place is None or not is_same_page or _place_of(edited[place], before) != index:
                raise BmpaError(f"page {index + 1} of the file was changed here too")
            pages[place] = _merged_fields(old, edited[place], new, f"page {index + 1}")
    return tuple(pages)


def _place_of(page: Page, pages: Sequence[Page]) -> int | None:
    """Return the index of the one page that has this one's title, its text, or best both."""
    scores = [(other.title == page.title) + (other.text == page.text) for other in pages]
    best = max(scores)
    return scores.index(best) if best > 0 and scores.count(best) == 1 else None


def _merged_fields(before: T, edited: T, in_file: T, name: str) -> T:
    changes = {}
    for field in fields(before):
        old, mine, theirs = (getattr(each, field.name) for each in (before, edited, in_file))
        if theirs != old:
            if mine not in (old, theirs):
                raise BmpaError(f"the {field.name} of {name} was changed here too")
            changes[field.name] = theirs
    return replace(edited, **changes)
