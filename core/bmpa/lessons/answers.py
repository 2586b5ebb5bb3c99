"""A student's answers to a lesson, and how they follow its pages when those are edited."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from difflib import SequenceMatcher, get_close_matches
from typing import NamedTuple

from msgspec import Struct

from bmpa.lessons.lesson import Lesson
from bmpa.run.events import StepNumber
from bmpa.run.experiment import Experiment

_LEAST_SIMILARITY = 0.8  # of a text and its corrected form, by difflib's ratio
_COMPARED_LENGTH = 199  # characters; from 200 on, difflib disregards the common ones
_BLANK_LINE = "\n\n"
_MOST_TRIES = 200  # on a page


class GoalTry(Struct, frozen=True):
    """A setting with which a student tried to reach a page's goal."""

    setting: str  # what differs from the page's own, such as "B = 20"
    result: str  # such as "7.1 %"
    reached: bool
    budget: int | None = None  # of the goal's lane


@dataclass(frozen=True)
class PageAnswer:
    """What a student did on one page."""

    prediction: str = ""  # the text of the chosen answer, which outlasts a change of their order
    written: str = ""
    experiment: Experiment | None = None  # the page's experiment, if the student changed it
    step: StepNumber = 0  # where the student left that experiment
    is_locked: bool = False  # The run has started, so the prediction, or its lack, is final.
    is_revealed: bool = False  # The student has seen the page's outcome.
    tries: tuple[GoalTry, ...] = ()


class PageKey(NamedTuple):
    """The words that tell a page, so that its answer stays with it when pages are moved."""

    title: str
    asked: str  # its question, or its text if it has none
    repeat: int = 0  # how many earlier pages have the same words


Answers = dict[PageKey, PageAnswer]


def page_keys(lesson: Lesson) -> list[PageKey]:
    """Return the key of each page of a lesson."""
    keys = []
    seen: Counter[tuple[str, str]] = Counter()
    for page in lesson.pages:
        words = (page.title, page.question or page.text)
        keys.append(PageKey(*words, seen[words]))
        seen[words] += 1
    return keys


def matched_to(lesson: Lesson, answers: Answers) -> Answers:
    """Return the answers under the lesson's present words, allowing for small corrections.

    An answer that fits no page stays under its old key, in case that page comes back.
    """
    keys = page_keys(lesson)
    matched = dict(answers)
    strays = [key for key in answers if key not in keys]
    for old, new in _similar_pairs(strays, [key for key in keys if key not in answers]):
        if old in matched and new not in matched:
            matched[new] = matched.pop(old)
    for key, page in zip(keys, lesson.pages, strict=True):
        answer = matched.get(key)
        if answer and answer.prediction and answer.prediction not in page.choices:
            similar = get_close_matches(answer.prediction, page.choices, cutoff=_LEAST_SIMILARITY)
            if len(similar) == 1:
                matched[key] = replace(answer, prediction=similar[0])
    return matched


def merged_answers(before: Answers, mine: Answers, stored: Answers) -> Answers:
    """Return the `stored` answers, with the changes that lead from `before` to `mine`."""
    merged = dict(stored)
    for key, new in mine.items():
        old = before.get(key, PageAnswer())
        answer = stored.get(key, old)
        is_cleared = old.is_locked and not new.is_locked
        if new.prediction != old.prediction and (is_cleared or not answer.is_locked):
            answer = replace(answer, prediction=new.prediction)
        if new.is_locked != old.is_locked:
            answer = replace(answer, is_locked=new.is_locked)
        if new.is_revealed != old.is_revealed:
            answer = replace(answer, is_revealed=new.is_revealed)
        if new.tries != old.tries:
            others = [each for each in answer.tries if each not in old.tries]
            answer = replace(answer, tries=joined_tries(others, new.tries))
        if new.written != old.written:
            answer = replace(answer, written=_merged_text(old.written, new.written, answer.written))
        if (new.experiment, new.step) != (old.experiment, old.step):
            answer = replace(answer, experiment=new.experiment, step=new.step)
        merged[key] = answer
    return merged


def joined_tries(earlier: Sequence[GoalTry], later: Sequence[GoalTry]) -> tuple[GoalTry, ...]:
    """Return the tries in order, with each setting once."""
    by_setting = {each.setting: each for each in (*earlier, *later)}
    return tuple(by_setting.values())[-_MOST_TRIES:]


def _similar_pairs(
    old_keys: Sequence[PageKey], new_keys: Sequence[PageKey]
) -> list[tuple[PageKey, PageKey]]:
    """Return the pairs of an old and a new key with nearly the same words, the best first."""

    def words(key: PageKey) -> str:
        return f"{key.title}\n{key.asked}"[:_COMPARED_LENGTH]

    similarities = {}
    for old in old_keys:
        for new in new_keys:
            similarity = SequenceMatcher(None, words(old), words(new)).ratio()
            if similarity >= _LEAST_SIMILARITY:
                similarities[old, new] = similarity
    return sorted(similarities, key=similarities.__getitem__, reverse=True)


def _merged_text(before: str, mine: str, stored: str) -> str:
    """Return my text. If another window has written its own meanwhile, keep both."""
    if stored in ("", before, mine):
        return mine
    # Once both are stored, my earlier text is the first or the last part.
    if before and stored.startswith(before + _BLANK_LINE):
        parts = [mine, stored.removeprefix(before + _BLANK_LINE)]
    else:
        parts = [stored.removesuffix(_BLANK_LINE + before), mine]
    return _BLANK_LINE.join(filter(None, parts))
