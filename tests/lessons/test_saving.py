"""Saving a lesson: only if it will open, and with what was typed into its file meanwhile."""

import json
import shutil
from dataclasses import replace
from pathlib import Path

import pytest

from bmpa.data.dataset import DataSource
from bmpa.errors import BmpaError
from bmpa.learners.registry import LEARNERS
from bmpa.lessons import lesson_reader
from bmpa.lessons.drafts import check_page, read_draft, save_draft
from bmpa.lessons.lesson import BUILT_IN_CHARTS
from bmpa.lessons.lesson_merging import merged_lesson, save_edited
from bmpa.lessons.lesson_reader import read_lesson
from bmpa.lessons.lesson_writer import save_lesson
from bmpa.run.experiment import Lane

FIXTURES = Path(__file__).parents[1] / "fixtures"
LESSON = read_lesson(FIXTURES / "lesson-v1.json")
FIRST, SECOND, THIRD = LESSON.pages


def of(*pages):
    return replace(LESSON, pages=pages)


def racing(*lanes, **changes):
    return replace(THIRD, focus=0, experiment=replace(THIRD.experiment, lanes=lanes, **changes))


@pytest.mark.parametrize(
    ("page", "message"),
    [
        (racing(Lane("fogd"), kernel="polynomial"), "page 1: experiment: lane 1"),
        (racing(Lane("mine")), "page 1: .* rename the file of mine"),
        (replace(FIRST, answer=None), "page 1: answer is missing"),
    ],
)
def test_what_would_not_open_is_kept_only_as_a_draft(tmp_path, monkeypatch, page, message):
    monkeypatch.setitem(LEARNERS, "mine", replace(LEARNERS["mpa"], name="mine", plugin="rule.py"))
    with pytest.raises(BmpaError, match=message):
        save_lesson(of(page), tmp_path / "lesson.json")
    assert list(tmp_path.iterdir()) == []
    save_draft(of(page), tmp_path / "draft.json")
    monkeypatch.delitem(LEARNERS, "mine")
    assert read_draft(tmp_path / "draft.json", BUILT_IN_CHARTS).pages == (page,)


def test_a_lesson_may_name_a_plugin_and_opens_once_that_is_loaded(tmp_path, monkeypatch):
    monkeypatch.setitem(LEARNERS, "mine", replace(LEARNERS["mpa"], name="mine", plugin="mine.py"))
    page = racing(Lane("mine"))
    check_page(page)
    save_lesson(of(page), tmp_path / "lesson.json")
    assert read_lesson(tmp_path / "lesson.json").pages == (page,)
    monkeypatch.delitem(LEARNERS, "mine")
    with pytest.raises(BmpaError, match="page 1: experiment: lane 1: there is no learner 'mine'"):
        read_lesson(tmp_path / "lesson.json")


def test_a_draft_is_not_replaced_by_one_that_would_not_open(tmp_path):
    save_draft(LESSON, tmp_path / "draft.json")
    with pytest.raises(BmpaError, match="over 20,000 characters"):
        save_draft(of(replace(FIRST, text="x" * 20_001)), tmp_path / "draft.json")
    assert read_draft(tmp_path / "draft.json", BUILT_IN_CHARTS).pages == LESSON.pages


def test_a_saved_lesson_names_its_data_by_a_relative_path_alone(tmp_path):
    data = DataSource(str(shutil.copy(FIXTURES / "plants.csv", tmp_path)))
    save_lesson(of(racing(Lane(), data=data, test=data)), tmp_path / "lesson.json")
    text = (tmp_path / "lesson.json").read_text(encoding="utf-8")
    assert "plants.csv" in text and tmp_path.name not in text


def test_changes_to_the_file_follow_a_page_that_the_editor_moved_and_renamed():
    edited = of(THIRD, replace(FIRST, title="New"))
    in_file = replace(of(replace(FIRST, claims=()), SECOND, THIRD), summary="Typed")
    expected = replace(of(THIRD, replace(FIRST, title="New", claims=())), summary="Typed")
    assert merged_lesson(LESSON, edited, in_file) == expected


@pytest.mark.parametrize(
    "in_file",
    [
        of(replace(FIRST, text="Typed"), SECOND, THIRD),
        of(FIRST, replace(SECOND, text="Typed"), THIRD),
        of(THIRD, SECOND, FIRST),
        of(FIRST, SECOND, THIRD, THIRD),
        None,
    ],
    ids=["same field", "deleted page", "reordered", "added page", "half typed"],
)
def test_a_file_whose_changes_cannot_be_merged_is_left_alone(tmp_path, in_file):
    path = tmp_path / "lesson.json"
    before = save_lesson(LESSON, path)
    if in_file:
        save_lesson(in_file, path)
    else:
        path.write_text('{"pages": [', encoding="utf-8")
    typed = path.read_bytes()
    assert save_edited(
        of(replace(FIRST, text="Edited"), THIRD), path, before, BUILT_IN_CHARTS
    ).conflict
    assert path.read_bytes() == typed


PAGE = {"title": "a", "text": "b", "experiment": {"data": "moons"}}
CLAIM = {"says": "b", "checks": ["rate(1) < 1"], "other": {}}
WITH_EVENT = {"data": "moons", "events": [{"kind": "budget", "step": 1, "amount": 5}]}
DRAWING = {"data": {"name": "drawing", "points": [[0, 0, 0], [1, 1, 1]] * 10}}


@pytest.mark.parametrize(
    ("pages", "message"),
    [
        ([PAGE] * 201, "pages may hold at most 200, not 201"),
        ([PAGE | {"marks": [{"lane": 1}] * 101}], "page 1: marks may hold at most 100"),
        ([PAGE | {"claims": [CLAIM] * 101}], "page 1: claims may hold at most 100"),
        ([PAGE | {"claims": [CLAIM | {"checks": ["1 < 2"] * 101}]}], "checks may hold at most"),
        ([PAGE | {"question": "?" * 20_001}], "page 1: the text .* has over 20,000 characters"),
        ([PAGE | {"claims": [CLAIM] * 100}] * 20, "page 20: .* at most 2,000 experiments"),
        ([PAGE | {"experiment": DRAWING}] * 6, "page 6: .* at most 100 drawn points in all"),
        ([PAGE | {"experiment": WITH_EVENT}] * 2, "page 2: .* at most 1 events in all"),
    ],
)
def test_a_lesson_past_a_limit_is_refused(tmp_path, monkeypatch, pages, message):
    monkeypatch.setitem(lesson_reader._MOST_IN_ALL, "drawn points", 100)
    monkeypatch.setitem(lesson_reader._MOST_IN_ALL, "events", 1)
    content = {"format": "bmpa-lesson", "version": 2, "title": "T", "pages": pages}
    (tmp_path / "lesson.json").write_text(json.dumps(content), encoding="utf-8")
    with pytest.raises(BmpaError, match=message):
        read_lesson(tmp_path / "lesson.json")
