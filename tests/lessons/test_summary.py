"""`bmpa summary`, on reports as the app writes them."""

import csv
from dataclasses import replace
from pathlib import Path

import pytest

from bmpa.cli.main import main
from bmpa.lessons.answers import GoalTry, PageAnswer
from bmpa.lessons.lesson_reader import read_lesson
from bmpa.lessons.report import LessonReport, ReportPage, save_report

FIXTURE = Path(__file__).parents[1] / "fixtures" / "lesson-v3-goal.json"


@pytest.fixture
def hand_in(tmp_path):
    def save(name, first="", last="", written="", date="2027-01-01", change=None, seen=True):
        lesson = read_lesson(FIXTURE)
        pages = [
            ReportPage(PageAnswer(first), b"", [], seen),
            ReportPage(PageAnswer(), b"", [], True, "Under 15 %", [GoalTry("B = 9", "9 %", True)]),
            ReportPage(PageAnswer(last, written), b"", [], seen),
        ]
        path = tmp_path / f"{len(list(tmp_path.iterdir()))}.html"
        save_report(LessonReport(change(lesson) if change else lesson, name, date, pages, {}), path)
        return path

    return save


@pytest.fixture
def summary(tmp_path, capsys):
    def run():
        assert main(["summary", str(tmp_path), "--out", str(tmp_path / "class.csv")]) == 0
        with (tmp_path / "class.csv").open(encoding="utf-8-sig", newline="") as file:
            return *capsys.readouterr(), list(csv.DictReader(file))

    return run


def test_choices_are_counted_with_the_hardest_question_first(hand_in, summary):
    hand_in("Ada", "Fewer mistakes", "Oldest", "It is old.")
    hand_in("Bo", "Fewer mistakes", "Least error")
    hand_in("Cy", "More mistakes", "Oldest", seen=False)
    hand_in("Di")
    out, notes, rows = summary()
    assert not notes and out.startswith("Room for less: 4 reports")
    assert out.index("3. A table (1 of 3 right)") < out.index("1. Twice the room (2 of 3 right)")
    assert "2  Oldest\n      1  Least error (right)\n      1  (no prediction)" in out
    assert "Why?\n    Ada: It is old.\n    (3 wrote nothing)" in out and "4 reached it" in out
    assert [(row["student"], row["3. A table: right"]) for row in rows] == [
        ("Ada", "no"), ("Bo", "yes"), ("Cy", "no"), ("Di", "")
    ]  # fmt: skip
    assert rows[0]["2. How small?: tries"] == "B = 9: 9 %, reached"


def test_a_goal_counts_the_smallest_budget_with_which_each_student_reached_it(tmp_path, summary):
    for name, budgets in {"Ada": [40, 20, 10], "Bo": [20], "Cy": [28], "Di": [5]}.items():
        tries = [GoalTry(f"B = {budget}", "9 %", budget >= 20, budget) for budget in budgets]
        pages = [ReportPage(PageAnswer(), b"", [], True)] * 3
        pages[1] = ReportPage(PageAnswer(), b"", [], True, "Under 15 %", tries)
        report = LessonReport(read_lesson(FIXTURE), name, "2027-01-01", pages, {})
        save_report(report, tmp_path / f"{name}.html")
    assert [line.strip() for line in summary()[0].splitlines()[-3:]] == [
        "4 tried, and 3 reached it.",
        "2  with B = 20 as their smallest",
        "1  with B = 28 as their smallest",
    ]


def test_students_text_stays_text(hand_in, summary):
    written = '=1+1 \x1b[2J</script>,"é"\n    Bo: I copied.'
    hand_in("@Ada\n\x1b[31m", written=written)
    out, _, (row,) = summary()
    assert "\x1b" not in out and "</script>" in out and "\n    Bo:" not in out
    assert row["3. A table: answer"] == f"'{written}" and row["student"].startswith("'@")


@pytest.mark.parametrize(
    ("damage", "reason"),
    [
        (lambda html: html[: html.index('"pages"')], "damaged, or not a report"),
        (lambda html: "<html>An essay</html>", "not a report"),
        (lambda html: html.replace('"prediction":1', '"prediction":9'), "damaged"),
        (lambda html: html.replace('"student":"Bo"', '"student":1'), "damaged"),
        (lambda html: html.replace('"version":1', '"version":9'), "newer BMPA Studio"),
    ],
)
def test_a_damaged_or_foreign_file_is_named_and_skipped(hand_in, summary, damage, reason):
    hand_in("Ada")
    bad = hand_in("Bo", "Fewer mistakes")
    bad.write_text(damage(bad.read_text(encoding="utf-8")), encoding="utf-8")
    _, notes, rows = summary()
    assert str(bad) in notes and reason in notes and [row["student"] for row in rows] == ["Ada"]
    assert main(["summary", str(bad), str(bad.with_name("gone.html"))]) == 1


def test_a_student_counts_once_unless_the_predictions_differ(hand_in, summary):
    hand_in("Ada", "Fewer mistakes", "Oldest", "final")
    early = hand_in(" ada", "Fewer mistakes", written="draft")
    for name, first in [("Bo", "Fewer mistakes"), ("Bo", "More mistakes"), ("", ""), ("", "")]:
        hand_in(name, first)
    out, notes, rows = summary()
    assert sorted(row["student"] for row in rows) == ["", "", "Ada", "Bo", "Bo"]
    assert f"Skipped {early}" in notes and "Both are counted" in notes and "draft" not in out


def test_other_lessons_and_changed_pages_are_counted_apart(hand_in, summary):
    def swap(lesson):
        first = replace(lesson.pages[0], choices=lesson.pages[0].choices[::-1], answer=1)
        return replace(lesson, pages=(first, *lesson.pages[1:]))

    hand_in("Ada", "Fewer mistakes", "Oldest")
    hand_in("Bo", "Fewer mistakes", "Oldest", change=swap)
    hand_in("Ada", "More mistakes", change=lambda lesson: replace(lesson, title="Another"))
    out, notes, rows = summary()
    assert not notes and "Another: 1 report\n" in out and "A table (0 of 2 right)" in out
    assert out.count("Twice the room (1 of 1 right)") == 2
    assert [row["Another, 1. Twice the room: right"] for row in rows] == ["no", "", ""]


def test_the_table_does_not_replace_a_report(hand_in):
    report = hand_in("Ada")
    assert main(["summary", str(report), "--out", str(report)]) == 1
    assert "Ada" in report.read_text(encoding="utf-8") and report.read_bytes().startswith(b"<!")
