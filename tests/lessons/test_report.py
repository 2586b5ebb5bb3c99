import json
import re
from pathlib import Path

import pytest

from bmpa.lessons.answers import PageAnswer
from bmpa.lessons.lesson_reader import read_lesson
from bmpa.lessons.report import RECORD_ID, GoalTry, LessonReport, ReportPage, save_report

LESSON = Path(__file__).parents[1] / "fixtures" / "lesson-v2-marks.json"


@pytest.fixture
def saved(tmp_path):
    def save(*pages):
        report = LessonReport(read_lesson(LESSON), "Ada", "2027-01-31", pages, {})
        save_report(report, tmp_path / "report.html")
        html = (tmp_path / "report.html").read_text(encoding="utf-8")
        return html, json.loads(re.search(f'id="{RECORD_ID}">(.*?)</script>', html)[1])

    return save


def test_a_report_holds_its_answers_as_json(saved):
    tries = [GoalTry("B = 5", "12.0 %", False), GoalTry("B = 8", "9.0 %", True, 8)]
    html, record = saved(
        ReportPage(PageAnswer("It is $a_q$"), b"", [], True),
        ReportPage(PageAnswer(written=" </script>\n"), b"", [], False, "Under 10 %", tries),
        ReportPage(PageAnswer(), b"", [], True),
    )
    first, second, _ = record.pop("pages")
    assert record == {
        "format": "bmpa-report",
        "version": 1,
        "lesson": "Marks & <more>",
        "student": "Ada",
        "date": "2027-01-31",
    }
    assert (first["choices"], first["prediction"], first["right"]) == (
        ["It is a_q", "It is not"],
        1,
        2,
    )
    assert (second["question"], second["written"]) == ("Why is e so small?", "</script>")
    assert second["tries"][1] == {
        "setting": "B = 8",
        "result": "9.0 %",
        "reached": True,
        "budget": 8,
    }
    assert "<li>B = 5: 12.0 %</li>" in html and "<li>B = 8: 9.0 %, <b>reached</b></li>" in html
    assert "It was <b>not</b>." in html and "Recap" in html


def test_an_outcome_that_was_not_seen_is_not_given_away(saved):
    html, record = saved(*[ReportPage(PageAnswer(), b"", [], False)] * 3)
    assert [page["right"] for page in record["pages"]] == [None] * 3
    assert [
        words for words in ("What happens", "It was", "It does", "Recap") if words in html
    ] == []
    assert html.count("<figure>") == 1  # of the page that has no outcome
