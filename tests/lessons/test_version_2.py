import filecmp
import json
import random
from dataclasses import replace
from pathlib import Path

import pytest

from bmpa.errors import BmpaError
from bmpa.lessons.data_files import data_files, with_files_moved
from bmpa.lessons.finding import shipped_lessons
from bmpa.lessons.lesson import Mark
from bmpa.lessons.lesson_reader import read_lesson
from bmpa.lessons.lesson_writer import save_lesson
from bmpa.lessons.markup import TextSpan, as_markup, markup_to_html, parse_markup, plain_text
from bmpa.run.experiment import Lane

FIXTURES = Path(__file__).parents[1] / "fixtures"
FIXTURE = FIXTURES / "lesson-v2-marks.json"


def changed(folder, page, change, fixture=FIXTURE):
    content = json.loads(fixture.read_text(encoding="utf-8"))
    content["pages"][page] |= change
    (folder / "mine.json").write_text(json.dumps(content), encoding="utf-8")
    return folder / "mine.json"


def test_version_2_keeps_its_meaning():
    lesson = read_lesson(FIXTURE)
    first, second, third = lesson.pages
    assert lesson.recap == ("A **larger** budget helps.", "The cost is $B^2$.")
    assert first.marks == (
        Mark(example="next", label="next", when="text"),
        Mark(example=1, lane=1),
        Mark(lane=0, label="Oldest", when="explanation"),
        Mark(chart="mistakes", when="explanation"),
    )
    assert (second.question, second.marks) == ("Why is $e$ so small?", (Mark(stage=2),))
    assert third.study.bases == (replace(first.experiment, lanes=(Lane("bmpa-p"),)),)
    assert (third.study.ranges, third.study.repeats) == ({"budget": "3, 12"}, 2)
    assert (third.view.map_box, third.view.time_range) == ((-1, -1, 1.5, 1), (0, 50))


def test_text_takes_bold_italics_and_formulas():
    assert parse_markup("a **b *c*** $x_1 * y_2$\nd") == (
        TextSpan("a "),
        TextSpan("b ", bold=True),
        TextSpan("c", bold=True, italic=True),
        TextSpan(" "),
        TextSpan("x_1 * y_2", is_formula=True),
        TextSpan("\nd"),
    )


@pytest.mark.parametrize(
    "text",
    ["<b>x</b> &amp;", "[a](b.html) ![a](b.png)", "# a\n- b", "`a`", "$5 or $6", "2 * 3 * a_b_c"],
)
def test_all_other_markdown_and_html_stay_as_typed(text):
    assert parse_markup(text) == (TextSpan(text),)
    assert "<" not in markup_to_html(text, lambda _: None).replace("<br>", "")


def test_any_literal_text_survives_as_markup():
    rng = random.Random(0)
    for _ in range(2000):
        text = "".join(rng.choices("a1 *_$\\\n<&`", k=rng.randrange(1, 12)))
        assert parse_markup(as_markup(text)) == (TextSpan(text),)


def test_the_text_of_version_1_stays_literal(tmp_path):
    text = r"**2** costs $x$ in C:\_a_"
    path = changed(tmp_path, 1, {"text": text}, FIXTURES / "lesson-v1.json")
    assert plain_text(read_lesson(path).pages[1].text) == text


@pytest.mark.parametrize("change", [{"question": "Why?"}, {"marks": [{"lane": 1}]}, {"study": {}}])
def test_version_1_has_none_of_the_new_fields(tmp_path, change):
    with pytest.raises(BmpaError, match=r'page 1: .* needs "version": 2'):
        read_lesson(changed(tmp_path, 0, change, FIXTURES / "lesson-v1.json"))


@pytest.mark.parametrize(
    ("page", "change", "message"),
    [
        (0, {"marks": [{}]}, "mark 1: a mark must name one"),
        (0, {"marks": [{"example": 1, "chart": "model"}]}, "mark 1: a mark must name one"),
        (0, {"marks": [{"example": 0}]}, 'mark 1: example must be a whole number from 1, or "next'),
        (0, {"marks": [{"lane": 3}]}, "mark 1: lane must be from 1 to 2"),
        (0, {"marks": [{"chart": "error"}]}, 'mark 1: the chart "error" is not among'),
        (0, {"marks": [{"stage": 1}]}, "mark 1: a stage can be marked only on the Step tab"),
        (1, {"marks": [{"lane": 1}]}, "mark 1: .* only on the Race tab"),
        (0, {"view": {"map_box": [0, 0, 0, 1]}}, r"view: map_box must be \[left"),
        (0, {"view": {"map_box": [1, 1, 1e-20, 1e-20]}}, "view: map_box .* long enough"),
        (0, {"view": {"map_box": [1e20, 0, 1, 1]}}, "view: map_box .* long enough"),
        (0, {"view": {"map_box": [0, 0, float("nan"), 1]}}, "view: map_box must be"),
        (0, {"view": {"map_box": [0, 0, 1]}}, r"view: map_box must be \[left"),
        (0, {"view": {"rows": [1]}}, "view: rows must be a list of names"),
        (0, {"view": {"in_lesson": True}}, "view: the view has no field 'in_lesson'"),
        (0, {"view": {"time_range": [5, 5]}}, "view: time_range must end after"),
        (0, {"view": {"tab": "Study"}, "marks": []}, 'the tab Study needs a "study"'),
        (1, {"study": {}}, 'a study needs "tab"'),
        (2, {"run": {}}, "a page with a study"),
        (2, {"study": {"experiments": [{"budget": 0}]}}, "study: experiment 1: .*budget"),
    ],
)
def test_a_fault_in_a_new_field_is_named(tmp_path, page, change, message):
    with pytest.raises(BmpaError, match=f"^mine.json: page {page + 1}: {message}"):
        read_lesson(changed(tmp_path, page, change))


@pytest.mark.parametrize(
    "path",
    [*sorted(FIXTURES.glob("lesson-*.json")), *shipped_lessons().values()],
    ids=lambda path: path.stem,
)
def test_a_lesson_is_saved_whole_in_any_order_of_its_pages(tmp_path, path):
    def without_unused_speed(pages):
        return [page if page.runs else replace(page, speed=0) for page in pages]

    lesson = read_lesson(path)
    saved = save_lesson(lesson, tmp_path / "saved.json")
    copies = dict(zip(data_files(*lesson.pages), data_files(*saved.pages), strict=True))
    assert all(filecmp.cmp(*pair, shallow=False) for pair in copies.items())
    lesson = with_files_moved(lesson, copies)
    for pages in (lesson.pages, lesson.pages[::-1]):
        save_lesson(replace(lesson, pages=pages), tmp_path / "saved.json")
        saved = read_lesson(tmp_path / "saved.json")
        assert without_unused_speed(saved.pages) == without_unused_speed(pages)
        assert (saved.title, saved.summary) == (lesson.title, lesson.summary)
        assert saved.recap == lesson.recap
