import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from bmpa.errors import BmpaError
from bmpa.explain.sandbox import Sandbox, SandboxExample
from bmpa.lessons.claims import check_claims
from bmpa.lessons.lesson_reader import read_lesson
from bmpa.lessons.lesson_writer import save_lesson
from bmpa.lessons.sandbox_pages import SANDBOX_MEASURES, PageSandbox, measure_sandbox

FIXTURE = Path(__file__).parents[1] / "fixtures" / "lesson-v2-sandbox.json"


def read_with(tmp_path, version=2, **fields):
    content = json.loads(FIXTURE.read_text(encoding="utf-8"))
    content["version"] = version
    content["pages"][0] |= fields
    (tmp_path / "lesson.json").write_text(json.dumps(content), encoding="utf-8")
    return read_lesson(tmp_path / "lesson.json")


def test_a_page_starts_where_the_last_one_ended_and_survives_saving(tmp_path):
    lesson = read_lesson(FIXTURE)
    start = Sandbox(((-0.5, 1), (0, -0.5), (0.25, 0.25)), 64, 1, 0.5, frozenset({"costs"}))
    end = replace(start, gamma=4, parts=frozenset({"curves", "triangle"}))
    assert [page.sandbox for page in lesson.pages] == [(start, end), (end, end), None]
    assert [result.holds for result in check_claims(lesson)] == [True]
    save_lesson(lesson, tmp_path / "copy.json")
    assert read_lesson(tmp_path / "copy.json").pages == lesson.pages


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"sandbox": {"gamma": 0}}, "sandbox: gamma must be a number from 1 to 256, not 0"),
        ({"sandbox": {"remove": 6}}, "sandbox: remove must be from 1 to 5, not 6"),
        ({"sandbox": {"then": {"remove": 0}}}, "sandbox: then: remove must be from 1 to 5"),
        ({"sandbox": {"examples": []}}, "examples must hold 2 to 8, not 0"),
        ({"sandbox": {"examples": [{"place": 2, "weight": 0}]}}, "example 1: place must be"),
        ({"sandbox": {"parts": ["map"]}}, "each of parts must be one of"),
        ({"view": {"tab": "Race"}}, 'a sandbox needs "tab": "Sandbox"'),
        ({"marks": [{"chart": "model"}]}, "mark 1: it must name one of the charts bumps, "),
        ({"run": {}}, "can have no run"),
        ({"explanation": ""}, "needs an explanation"),
        ({"version": 1}, 'needs "version": 2'),
        ({"claims": [{"says": "a", "checks": ["share(1, 5) < 1"]}]}, "just an example"),
    ],
)
def test_a_fault_is_named(tmp_path, fields, message):
    with pytest.raises(BmpaError, match=f"page 1: .*{message}"):
        read_with(tmp_path, **fields)


def test_the_measures_of_two_examples_follow_from_their_one_kernel_value():
    examples = (SandboxExample(0.0, -0.8), SandboxExample(0.5, 0.3))
    sandbox = Sandbox(examples, gamma=4.0, forgotten=0, progress=0.5)
    page = PageSandbox(Sandbox(), sandbox)
    k = np.exp(-1)
    measured = {name: measure_sandbox(name, page, 1) for name in SANDBOX_MEASURES}
    assert measured == pytest.approx(
        {"dropped": 0.3, "projected": 0.3 * np.sqrt(1 - k**2), "share": k / 2, "change": 0.4 * k}
    )
    with pytest.raises(BmpaError, match="no example 3"):
        measure_sandbox("share", page, 2)
    with pytest.raises(BmpaError, match="no sandbox"):
        measure_sandbox("share", None, 0)
