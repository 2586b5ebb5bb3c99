"""The answers of a class as plain text, and as a table with a row for each student."""

import re
from collections import Counter
from collections.abc import Iterator
from textwrap import indent

from bmpa.files import csv_text, refuse_to_overwrite, replacing
from bmpa.lessons.class_answers import ClassAnswers, LessonAnswers, PageAnswers
from bmpa.lessons.report import PageRecord

# These could steer a terminal, or turn the rest of a line around.
_CONTROL_CODES = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")


def summary_text(answers: ClassAnswers) -> str:
    """Return each lesson's predictions, the hardest first, and its written answers and goals."""
    lines = [line for lesson in answers.lessons for line in _lesson_lines(lesson)]
    return as_shown("\n".join(lines).strip())


def as_shown(text: str) -> str:
    """Return a text with a sign in place of each control code."""
    return _CONTROL_CODES.sub("\ufffd", text.replace("\r\n", "\n").replace("\t", " "))


def save_table(answers: ClassAnswers, path: str) -> None:
    """Write a CSV file with a row for each report that counts."""
    refuse_to_overwrite(path, map(str, answers.files))
    rows = [row for lesson in answers.lessons for row in _rows(lesson, len(answers.lessons) > 1)]
    header = list(dict.fromkeys(name for row in rows for name in row))
    text = csv_text([header, *([row.get(name, "") for name in header] for row in rows)])
    encoding = "utf-8" if text.isascii() else "utf-8-sig"  # Excel needs the mark.
    with replacing(path) as draft:
        draft.write_text(text, encoding=encoding, errors="replace", newline="")


def _lesson_lines(lesson: LessonAnswers) -> Iterator[str]:
    count = len(lesson.reports)
    yield f"\n{_one_line(lesson.title)}: {count:,} {'report' if count == 1 else 'reports'}"
    if asked := [page for page in lesson.pages if page.first.choices]:
        yield "\nPredictions, the hardest first"
        for page in sorted(asked, key=lambda page: (page.share_right is None, page.share_right)):
            yield from _prediction_lines(page)
    if asked := [page for page in lesson.pages if page.question]:
        yield "\nWritten answers"
        for page in asked:
            yield f"\n  {_heading(page)}\n  {_one_line(page.question)}"
            written = {path: each.written for path, each in page.by_report.items() if each.written}
            for report in lesson.reports:
                if report.path in written:
                    # Further lines are set in, so that none can pass for another student's.
                    text = indent(as_shown(written[report.path]), " " * 8).lstrip()
                    yield f"    {report.student}: {text}"
            if blank := len(page.by_report) - len(written):
                yield f"    ({blank:,} wrote nothing)"
    if asked := [page for page in lesson.pages if page.first.goal]:
        yield "\nGoals"
        for page in asked:
            yield from _goal_lines(page)


def _goal_lines(page: PageAnswers) -> Iterator[str]:
    tries = [each.tries for each in page.by_report.values()]
    reached = sum(any(each.reached for each in own) for own in tries)
    yield f"\n  {_heading(page)}\n  {_one_line(page.first.goal)}"
    yield f"    {sum(map(bool, tries)):,} tried, and {reached:,} reached it."
    if len({each.budget for own in tries for each in own}) > 1:
        enough = [[each.budget for each in own if each.reached and each.budget] for own in tries]
        smallest = Counter(min(budgets) for budgets in enough if budgets)
        for budget, count in sorted(smallest.items()):
            yield f"  {count:5,}  with B = {budget:,} as their smallest"


def _prediction_lines(page: PageAnswers) -> Iterator[str]:
    counts, right = Counter(page.predictions), page.right
    result = f"{counts[right]:,} of {counts.total():,} right" if right else "nobody saw the outcome"
    yield f"\n  {_heading(page)} ({result})"
    yield f"  {_one_line(page.first.text)}"
    for number, choice in enumerate(page.first.choices, 1):
        yield f"  {counts[number]:5,}  {_one_line(choice)}{' (right)' if number == right else ''}"
    if blank := len(page.by_report) - counts.total():
        yield f"  {blank:5,}  (no prediction)"


def _heading(page: PageAnswers) -> str:
    return f"{page.number}. {_one_line(page.first.title)}"


def _one_line(text: str) -> str:
    return " ".join(text.split())


def _rows(lesson: LessonAnswers, names_lesson: bool) -> list[dict[str, str]]:
    rows = {
        report.path: {
            "student": report.record.student,
            "lesson": lesson.title,
            "date": report.record.date,
            "file": report.path.name,
        }
        for report in lesson.reports
    }
    versions: Counter[str] = Counter()
    for page in lesson.pages:
        heading = f"{lesson.title}, {_heading(page)}" if names_lesson else _heading(page)
        versions[heading] += 1
        if versions[heading] > 1:
            heading += f" (version {versions[heading]})"
        for path, record in page.by_report.items():
            rows[path] |= {f"{heading}: {name}": text for name, text in _cells(page, record)}
    return list(rows.values())


def _cells(page: PageAnswers, record: PageRecord) -> Iterator[tuple[str, str]]:
    if record.choices:
        picked, right = record.prediction, page.right
        yield "prediction", record.choices[picked - 1] if picked else ""
        yield "right", ("yes" if picked == right else "no") if picked and right else ""
    if page.question:
        yield "answer", record.written
    if record.goal:
        tries = [
            f"{each.setting}: {each.result}{', reached' if each.reached else ''}"
            for each in record.tries
        ]
        yield "tries", "; ".join(tries)
