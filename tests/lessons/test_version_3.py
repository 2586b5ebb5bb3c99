"""Goals, the change on Reveal, and the data that a lesson carries."""

import base64
import json
from dataclasses import replace
from pathlib import Path

import platformdirs
import pytest

from bmpa.data.dataset import DataSource
from bmpa.data.loading import load
from bmpa.data.read_options import ReadOptions
from bmpa.errors import BmpaError
from bmpa.lessons import data_files as embedding
from bmpa.lessons.claims import check_claims
from bmpa.lessons.data_files import data_files, is_embedded
from bmpa.lessons.lesson import BUILT_IN_CHARTS, Goal, PageStudy
from bmpa.lessons.lesson_merging import save_edited
from bmpa.lessons.lesson_reader import read_lesson
from bmpa.lessons.lesson_writer import save_lesson

FIXTURE = Path(__file__).parents[1] / "fixtures" / "lesson-v3-goal.json"


def changed(folder, change):
    content = json.loads(FIXTURE.read_text(encoding="utf-8"))
    change(content)
    (folder / "lesson.json").write_text(json.dumps(content), encoding="utf-8")
    return folder / "lesson.json"


def file_with(path, text):
    path.parent.mkdir(exist_ok=True)
    path.write_text(text, encoding="utf-8")
    return str(path)


def lesson_on(data, **changes):
    lesson = read_lesson(FIXTURE)
    page = replace(lesson.pages[1], goal=None)
    experiment = replace(page.experiment, data=data, **changes)
    return replace(lesson, pages=(replace(page, experiment=experiment),))


def test_claims_and_the_next_page_go_on_from_the_change():
    lesson = read_lesson(FIXTURE)
    first, second, third = lesson.pages
    assert (first.experiment.budget, first.view.metric) == (10, "cumulative")
    assert (first.at_end.experiment.budget, first.at_end.view.metric) == (40, "windowed")
    assert second.experiment == first.at_end.experiment and second.start == 600
    assert second.goal == Goal(0.15, lane=1, smallest_budget=True)
    assert [result.holds for result in check_claims(lesson)] == [True]
    assert len(load(third.experiment.data).y) == 40


@pytest.mark.parametrize(
    ("page", "fields", "message"),
    [
        (1, {"goal": {"target": 10}}, "page 2: .*between 0 and 1"),
        (1, {"goal": {"target": 0.1, "lane": 3}}, "lane 3, which the page lacks"),
        (1, {"step": 0}, "needs a step or a run"),
        (1, {"view": {"tab": "Step"}}, "only on the Race tab"),
        (1, {"then": {"experiment": {"budget": 3}}}, "needs an explanation"),
        (0, {"then": {"experiment": {"budget": 0}}}, "page 1: then: .*budget"),
        (0, {"then": {"view": {"tab": "Step"}}}, "tab cannot change"),
    ],
)
def test_a_goal_or_change_that_cannot_work_is_refused(tmp_path, page, fields, message):
    with pytest.raises(BmpaError, match=message):
        read_lesson(changed(tmp_path, lambda content: content["pages"][page].update(fields)))


def test_data_test_labels_and_a_studys_tables_are_all_carried(tmp_path):
    texts = {name: f"{name}\n" for name in ("a/x.csv", "b/x.csv", "a/labels.txt", "c/x.csv")}
    data, test, labels, studied = (file_with(tmp_path / name, texts[name]) for name in texts)
    lesson = lesson_on(DataSource(data, reading=ReadOptions(label_file=labels)), test=test)
    (page,) = lesson.pages
    study = PageStudy((replace(page.experiment, data=studied),), {}, 2, "table", False, "kappa")
    lesson = replace(lesson, pages=(replace(page, tab="Study", study=study),))
    save_lesson(lesson, tmp_path / "lesson.json")
    for name in texts:
        (tmp_path / name).unlink()
    file_with(tmp_path / "x.csv", "a stranger beside the lesson")
    (page,) = read_lesson(tmp_path / "lesson.json").pages
    data, test = page.experiment.data, page.experiment.test
    copies = [data.name, test.name, data.reading.label_file, page.study.bases[0].data.name]
    assert [Path(copy).read_text(encoding="utf-8") for copy in copies] == list(texts.values())
    assert [Path(copy).name for copy in copies] == [Path(name).name for name in texts]


def test_a_file_past_the_limit_is_sought_beside_the_lesson(tmp_path, monkeypatch):
    monkeypatch.setattr(embedding, "MOST_EMBEDDED_BYTES", 10)
    large = file_with(tmp_path / "x.csv", "more than ten bytes")
    small = file_with(tmp_path / "tests" / "x.csv", "small")
    (tmp_path / "lessons").mkdir()
    saved = save_lesson(lesson_on(large, test=small), tmp_path / "lessons" / "lesson.json")
    assert list(map(is_embedded, data_files(*saved.pages))) == [False, True]
    beside = Path(large).rename(tmp_path / "lessons" / "x.csv")
    assert read_lesson(saved.path).pages[0].experiment.data.name == str(beside)


def test_a_table_at_the_limit_fits_in_a_lesson(tmp_path):
    data = file_with(tmp_path / "x.csv", "1" * embedding.MOST_EMBEDDED_BYTES)
    save_lesson(lesson_on(data), tmp_path / "lesson.json")
    assert is_embedded(read_lesson(tmp_path / "lesson.json").pages[0].experiment.data.name)


def test_saving_again_takes_a_changed_table_and_keeps_a_deleted_one(tmp_path):
    path, table = tmp_path / "lesson.json", tmp_path / "x.csv"
    lesson = lesson_on(file_with(table, "first"))
    saved = save_lesson(lesson, path)
    for act in (lambda: file_with(table, "second"), table.unlink):
        act()
        saved = save_edited(lesson, path, saved, BUILT_IN_CHARTS).lesson
        assert Path(*data_files(*saved.pages)).read_text(encoding="utf-8") == "second"


@pytest.mark.parametrize(
    "name", ["../up.csv", "..", "a\\..\\b.csv", "C:x.csv", "NUL.csv", "é" * 300]
)
def test_an_embedded_name_is_not_a_path(tmp_path, name):
    def rename(content):
        content["files"] = {name: base64.b64encode(b"mine").decode()}
        content["pages"][2]["experiment"]["data"]["name"]["relative"] = name

    (tmp_path / "inner").mkdir()
    copy = Path(read_lesson(changed(tmp_path / "inner", rename)).pages[2].experiment.data.name)
    assert copy.resolve().parents[2] == platformdirs.user_data_path().resolve()
    assert copy.read_bytes() == b"mine" and copy.stem != "NUL" and not {*copy.name} & {*":\\"}
    assert sorted(each.name for each in tmp_path.rglob("*")) == ["inner", "lesson.json"]


def test_a_damaged_table_is_named(tmp_path):
    with pytest.raises(BmpaError, match=r"plants\.csv.* is damaged"):
        read_lesson(changed(tmp_path, lambda content: content["files"].update({"plants.csv": "é"})))
