from dataclasses import replace
from html.parser import HTMLParser
from pathlib import Path

from bmpa.lessons.answers import PageAnswer, page_keys, read_answers, save_answers
from bmpa.lessons.lesson_reader import read_lesson
from bmpa.lessons.report import FormulaPicture, LessonReport, ReportPage, save_report

FIXTURES = Path(__file__).parents[1] / "fixtures"
LESSON = FIXTURES / "lesson-v2-marks.json"


def test_version_1_keeps_its_meaning_and_is_saved_whole(tmp_path):
    answers = read_answers(FIXTURES / "answers-v1.json")
    first, second, third = page_keys(read_lesson(LESSON))
    assert answers[first] == PageAnswer(prediction="It is *not*") and third not in answers
    assert answers[second].written == "Its neighbours\nare close."
    assert (answers[second].experiment.budget, answers[second].step) == (12, 7)
    save_answers(answers, "A title", tmp_path / "answers.json")
    assert read_answers(tmp_path / "answers.json") == answers


def test_answers_follow_a_moved_page_and_equal_pages_keep_theirs_apart():
    lesson = read_lesson(LESSON)
    assert page_keys(replace(lesson, pages=lesson.pages[::-1])) == page_keys(lesson)[::-1]
    assert len(set(page_keys(replace(lesson, pages=lesson.pages * 2)))) == 6


class Parsed(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.text = [], ""
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))

    def handle_data(self, data):
        self.text += data


def test_whatever_anyone_typed_stays_text_in_the_report(tmp_path):
    odd = '"><u>&amp;</u>'
    lesson = read_lesson(LESSON)
    page = replace(
        lesson.pages[0],
        title=f"title{odd}",
        text=f"text{odd} **bold** ${odd}$ $x{odd}$",
        choices=(f"wrong{odd}", f"right{odd}"),
        explanation=f"why{odd}",
        question=f"question{odd}",
    )
    lesson = replace(lesson, title=f"lesson{odd}", pages=(page,), recap=(f"recap{odd}",))
    done = ReportPage(PageAnswer(f"wrong{odd}", f"**mine**{odd}"), b"png", [f"setup{odd}"])
    formulas = {odd: FormulaPicture("<svg/>", 1, 0.2)}
    save_report(LessonReport(lesson, f"name{odd}", "today", [done], formulas), tmp_path / "r.html")
    report = Parsed((tmp_path / "r.html").read_text(encoding="utf-8"))
    starts = "lesson name title text $x wrong right why question **mine** setup recap"
    assert [start for start in starts.split() if start + odd not in report.text] == []
    assert "u" not in dict(report.tags) and "**bold**" not in report.text
    images = [attributes for tag, attributes in report.tags if tag == "img"]
    assert [image["src"][:14] for image in images] == ["data:image/svg", "data:image/png"]
    assert images[0]["alt"] == odd
