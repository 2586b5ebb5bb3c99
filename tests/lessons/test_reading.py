import json
import random
from dataclasses import replace
from pathlib import Path

import pytest

from bmpa.data.loading import load
from bmpa.errors import BmpaError
from bmpa.lessons.lesson_reader import read_lesson
from bmpa.pictures.view_options import ViewOptions
from bmpa.run.experiment import Lane

FIXTURE = Path(__file__).parents[1] / "fixtures" / "lesson-v1.json"


def content():
    return json.loads(FIXTURE.read_text(encoding="utf-8"))


def written(folder, lesson):
    path = folder / "mine.json"
    path.write_text(json.dumps(lesson), encoding="utf-8")
    return path


def test_version_1_keeps_its_meaning():
    first, second, third = read_lesson(FIXTURE).pages
    assert first.experiment.lanes == (Lane("bmpa-o"), Lane("bmpa-p", {"cap": 0.5}))
    assert (first.start, first.stop, first.speed, first.answer) == (10, 400, 100_000, 1)
    view = ViewOptions(
        {"mistakes"}, {"budget"}, "holdout", each_removal=True, whole_membership=True
    )
    assert (first.tab, first.view, first.focus) == ("Race", view, 1)
    assert first.claims[1].other.budget == 60 and not first.claims[1].any_seed
    assert (second.experiment, second.start, second.runs) == (first.experiment, 400, False)
    view = replace(view, controls=set(), reference=True, no_change=True)
    assert (second.tab, second.view, second.focus) == ("Step", view, 1)
    assert (third.experiment.budget, third.experiment.gamma, third.experiment.holdout) == (
        30,
        16,
        0,
    )
    assert third.start == 0 and third.stop >= 600 and not third.choices


def test_version_2_adds_the_encoding_of_a_data_file():
    fixture = FIXTURE.with_name("lesson-v2.json")
    (page,) = read_lesson(fixture).pages
    assert load(page.experiment.data).classes == ("dąb", "świerk")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_from_a_windows_editor_opens(tmp_path, encoding):
    path = tmp_path / "γ.json"
    path.write_text(FIXTURE.read_text(encoding="utf-8"), encoding=encoding, newline="\r\n")
    assert read_lesson(path).pages == read_lesson(FIXTURE).pages


def test_data_is_looked_for_beside_the_lesson(tmp_path):
    lesson = content()
    lesson["pages"][0]["experiment"]["data"] = "marks.csv"
    page = read_lesson(written(tmp_path, lesson)).pages[0]
    assert Path(page.experiment.data.name) == tmp_path / "marks.csv"


def test_the_caller_says_which_charts_a_page_may_show(tmp_path):
    lesson = content()
    lesson["pages"][0]["view"]["rows"] = ["margins"]
    path = written(tmp_path, lesson)
    assert read_lesson(path, chart_names=["model", "margins"]).pages[0].view.rows == {"margins"}
    with pytest.raises(BmpaError, match='must be one of model, speed, not "margins"'):
        read_lesson(path, chart_names=["model", "speed"])


def claim(*checks):
    return {"claims": [{"says": "x", "checks": list(checks)}]}


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"txet": "x"}, "the page has no field 'txet'"),
        ({"text": " "}, "text is missing"),
        ({"title": 3}, "title must be text, not 3"),
        ({"view": {"tab": "Map"}}, 'view: tab must be one of Race, .*Step.*, not "Map"'),
        ({"view": {"row": []}}, r"view: the view has no field 'row' \(it has: tab, .*rows"),
        ({"claims": [{"says": "x"}]}, "claim 1: the claim lacks 'checks'"),
        ({"experiment": {"lanes": [{"learner": 1}]}}, "experiment: lane 1: learner must be text"),
        ({"step": -1}, "step must be a whole number from 0"),
        ({"choices": ["a", "b"], "answer": 3}, "answer must be from 1 to 2"),
        ({"choices": ["a"], "answer": 1}, "choices must hold 2 to 4"),
        ({"answer": 1}, "choices must be a list"),
        ({"choices": ["a", "b"], "answer": 1, "explanation": ""}, "explanation is missing"),
        ({"run": {"to": 400}}, "run: to must be from 401"),
        ({"run": {"speed": float("nan")}}, "run: speed must be"),
        ({"view": {"rows": ["map"]}}, "view: each of rows must be one of mistakes, model"),
        ({"view": {"each_removal": False}}, 'view: each_removal needs "version": 2'),
        ({"view": {"focus": 3}}, "view: focus must be from 1 to 2"),
        ({"experiment": {"holdout": 0}}, "view: the metric holdout needs"),
        ({"experiment": {"budget": 0}}, "experiment: .*budget"),
        ({"experiment": {"lanes": [{"learner": "mine.py"}]}}, "experiment: lane 1: .*mine.py"),
        ({"experiment": {"lanes": [{"learner": "mpa"}] * 7}}, "experiment: lanes holds more"),
        ({"plugins": {"mine": "mine.py"}}, "the page has no field 'plugins'"),
        (claim(), "claim 1: checks must hold"),
        (claim("rate(1)"), "claim 1: checks: .* compares nothing"),
        (claim("print(1) < 2"), "claim 1: checks: there is no measure 'print'"),
        (claim("rate(1) <= 2"), "claim 1: checks: .* neither a number nor a measure"),
        (claim("rate(0) < 2"), "claim 1: checks: .* count from 1"),
        (claim("rate(1, 5, 5) < 2"), "claim 1: checks: .* must rise"),
        (claim("other.rate(1) < 2"), "claim 1: checks speak of other"),
    ],
)
def test_a_fault_is_named_with_its_page_and_field(tmp_path, change, message):
    lesson = content()
    lesson["pages"][1] |= change
    with pytest.raises(BmpaError, match=f"^mine.json: page 2: {message}"):
        read_lesson(written(tmp_path, lesson))


@pytest.mark.parametrize(
    ("change", "message"),
    [({"version": 99}, "newer"), ({"pages": []}, "at least one"), ({"format": "x"}, "bmpa-lesson")],
)
def test_a_fault_of_the_whole_is_named(tmp_path, change, message):
    with pytest.raises(BmpaError, match=message):
        read_lesson(written(tmp_path, content() | change))


def places(value):
    for key in value if isinstance(value, dict) else range(len(value)):
        yield value, key
        if isinstance(value[key], dict | list):
            yield from places(value[key])


def test_damage_is_refused_in_one_line_or_harmless(tmp_path):
    junk = [None, True, -1, 0, 2.5, 10**400, float("inf"), "", "a\nb", "\ud800", [], [[]], {}, [{}]]
    rng, raw, refused = random.Random(0), FIXTURE.read_bytes(), 0
    for _ in range(1200):
        lesson = content()
        parent, key = rng.choice(list(places(lesson)))
        if rng.random() < 0.2:
            del parent[key]
        else:
            parent[key] = rng.choice(junk)
        path = written(tmp_path, lesson)
        if rng.random() < 0.2:
            at = rng.randrange(len(raw))
            path.write_bytes(raw[:at] + rng.randbytes(1) + raw[at + rng.choice([0, 1, 9999]) :])
        try:
            "".join(page.words for page in read_lesson(path).pages).encode("utf-8")
        except BmpaError as error:
            assert str(error).startswith("mine.json") and "\n" not in str(error)
            refused += 1
    assert 600 < refused < 1200
