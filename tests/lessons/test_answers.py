import hashlib
import shutil
from dataclasses import replace
from html.parser import HTMLParser
from pathlib import Path

import pytest

from bmpa.errors import BmpaError
from bmpa.lessons.answers import GoalTry, PageAnswer, PageKey, matched_to, merged_answers, page_keys
from bmpa.lessons.answers_file import AnswersWriter, find_answers, read_answers, save_answers
from bmpa.lessons.lesson_reader import read_lesson
from bmpa.lessons.report import FormulaPicture, LessonReport, ReportPage, save_report

FIXTURES = Path(__file__).parents[1] / "fixtures"
LESSON = FIXTURES / "lesson-v2-marks.json"


def test_version_1_keeps_its_meaning_and_is_saved_whole(tmp_path):
    _, answers = read_answers(FIXTURES / "answers-v1.json")
    first, second, third = page_keys(read_lesson(LESSON))
    assert answers[first] == PageAnswer("It is *not*", is_locked=True, is_revealed=True)
    assert third not in answers
    assert answers[second].written == "Its neighbours\nare close."
    assert (answers[second].experiment.budget, answers[second].step) == (12, 7)
    save_answers(answers, "A title", tmp_path / "answers.json")
    assert read_answers(tmp_path / "answers.json") == ("A title", answers)


def test_version_2_holds_locks_and_tries(tmp_path):
    _, answers = read_answers(FIXTURES / "answers-v2-tries.json")
    assert list(answers.values()) == [
        PageAnswer("More mistakes", is_locked=True, is_revealed=True),
        PageAnswer(tries=(GoalTry("B = 20", "12.0 %", True, 20),)),
    ]
    save_answers(answers, "A title", tmp_path / "answers.json")
    assert read_answers(tmp_path / "answers.json") == ("A title", answers)


def test_a_second_window_cannot_change_a_locked_prediction_but_can_clear_it():
    key = PageKey("Title", "Text")
    first, second = (GoalTry(f"B = {budget}", "5 %", True, budget) for budget in (1, 2))
    stored = {key: PageAnswer("wrong", is_locked=True, tries=(first,))}
    mine = {key: PageAnswer("right", is_locked=True, tries=(second,))}
    merged = merged_answers({}, mine, stored)
    assert merged == {key: PageAnswer("wrong", is_locked=True, tries=(first, second))}
    assert merged_answers(merged, {key: PageAnswer()}, merged) == {key: PageAnswer()}


def test_answers_follow_a_moved_page_and_equal_pages_keep_theirs_apart():
    lesson = read_lesson(LESSON)
    assert page_keys(replace(lesson, pages=lesson.pages[::-1])) == page_keys(lesson)[::-1]
    assert len(set(page_keys(replace(lesson, pages=lesson.pages * 2)))) == 6


def with_page(lesson, index, **changes):
    pages = list(lesson.pages)
    pages[index] = replace(pages[index], **changes)
    return replace(lesson, pages=tuple(pages))


def answer(lesson, folder, *essays):
    found = find_answers(lesson, folder)
    answers = {
        key: PageAnswer("", text) for key, text in zip(page_keys(lesson), essays, strict=True)
    }
    AnswersWriter(found).write(lesson, answers, found.path)


def essays(lesson, folder):
    answers = find_answers(lesson, folder).answers
    return [answers.get(key, PageAnswer()).written for key in page_keys(lesson)]


def test_the_file_of_version_1_is_found_under_its_name(tmp_path):
    name = hashlib.sha256(b"Marks & <more>").hexdigest()[:16]
    shutil.copy(FIXTURES / "answers-v1.json", tmp_path / f"{name}.json")
    assert essays(read_lesson(LESSON), tmp_path) == ["", "Its neighbours\nare close.", ""]


def test_answers_outlast_one_corrected_letter_after_another(tmp_path):
    lesson = read_lesson(LESSON)
    answer(lesson, tmp_path, "a", "b", "c")
    for correct in (
        lambda old: with_page(old, 0, title="Point at thing"),
        lambda old: replace(old, title="Marks & <More>."),
        lambda old: with_page(old, 1, question="Why is $e$ so smal?"),
        lambda old: with_page(
            replace(old, title="Mark & <More>."), 0, text=old.pages[0].text + "!"
        ),
    ):
        lesson = correct(lesson)
        assert essays(lesson, tmp_path) == ["a", "b", "c"]
        found = find_answers(lesson, tmp_path)
        AnswersWriter(found).write(lesson, found.answers, found.path)
        assert len(read_answers(found.path)[1]) == 3


def test_a_prediction_follows_a_corrected_choice():
    lesson = with_page(read_lesson(LESSON), 0, choices=("It rises", "It falls"))
    key = page_keys(lesson)[0]
    assert matched_to(lesson, {key: PageAnswer("It fals")}) == {key: PageAnswer("It falls")}
    assert matched_to(lesson, {key: PageAnswer("It stays")}) == {key: PageAnswer("It stays")}


def test_answers_go_to_no_other_lesson_or_question_and_are_not_dropped(tmp_path):
    lesson = replace(read_lesson(LESSON), title="Homework 1")
    answer(lesson, tmp_path, "a", "b", "c")
    assert essays(replace(lesson, title="Homework 2"), tmp_path) == ["", "", ""]
    other_pages = replace(read_lesson(FIXTURES / "lesson-v1.json"), title="Homework 1b")
    assert essays(other_pages, tmp_path) == ["", "", ""]
    rewritten = with_page(lesson, 1, question="Which of the two lanes would you deploy?")
    assert essays(rewritten, tmp_path) == ["a", "", "c"]
    answer(rewritten, tmp_path, "a", "new", "c")
    assert essays(lesson, tmp_path) == ["a", "b", "c"]


def test_two_windows_keep_what_the_other_wrote_even_to_the_same_question(tmp_path):
    lesson = read_lesson(LESSON)
    key = page_keys(lesson)[1]
    found = find_answers(lesson, tmp_path)
    one, two = AnswersWriter(found), AnswersWriter(found)
    for writer, typed, stored in [
        (one, PageAnswer("", "An essay"), PageAnswer("", "An essay")),
        (two, PageAnswer("x", ""), PageAnswer("x", "An essay")),
        (two, PageAnswer("x", "y"), PageAnswer("x", "An essay\n\ny")),
        (one, PageAnswer("", "An essay."), PageAnswer("x", "An essay.\n\ny")),
        (two, PageAnswer("x", "yes"), PageAnswer("x", "An essay.\n\nyes")),
        (two, PageAnswer(), PageAnswer("", "An essay.")),
    ]:
        writer.write(lesson, {key: typed}, found.path)
        assert read_answers(found.path)[1] == {key: stored}


def test_answers_that_could_not_be_read_again_are_not_written(tmp_path):
    answers = {PageKey("a", "b", repeat): PageAnswer() for repeat in range(2001)}
    with pytest.raises(BmpaError, match="at most 2,000"):
        save_answers(answers, "A title", tmp_path / "answers.json")
    assert list(tmp_path.iterdir()) == []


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
