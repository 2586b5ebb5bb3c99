import re
from collections import Counter
from pathlib import Path

import pytest

from bmpa.cli.main import main
from bmpa.errors import BmpaError
from bmpa.lessons.claim_measures import MEASURES
from bmpa.lessons.claims import check_claims
from bmpa.lessons.finding import find_lesson, shipped_lessons
from bmpa.lessons.lesson_reader import read_lesson

NAMES = [
    "passive-aggressive", "curse", "bumps", "projection", "rules", "you-choose",
    "gamma", "collapse", "drift", "noise", "digits", "plus", "auto", "streams",
]  # fmt: skip


def shipped(name):
    return read_lesson(find_lesson(name))


def test_the_lessons_keep_their_names_and_order():
    assert list(shipped_lessons()) == NAMES


@pytest.mark.parametrize("seed", [None, 1, 2])
@pytest.mark.parametrize("name", NAMES)
def test_what_a_lesson_says_really_happens(name, seed):
    findings = check_claims(shipped(name), seed)
    assert findings
    assert [str(finding) for finding in findings if not finding.holds] == []


@pytest.mark.parametrize("name", NAMES)
def test_a_lesson_asks_runs_explains_and_invites(name):
    pages = shipped(name).pages
    assert any(page.choices and page.runs for page in pages)
    assert pages[-1].title.startswith("Try it")
    assert pages[-1].view.controls or pages[-1].sandbox
    assert [page.title for page in pages if not page.claims] == []
    assert max(len(text) for page in pages for text in (page.text, page.explanation)) <= 280


@pytest.mark.parametrize("name", NAMES)
def test_a_lesson_points_at_things_and_ends_with_a_recap(name):
    lesson = shipped(name)
    assert len(lesson.recap) >= 2 and any(page.marks for page in lesson.pages)


def test_the_right_answer_is_not_always_in_the_same_place():
    answers = Counter(p.answer for name in NAMES for p in shipped(name).pages if p.choices)
    assert len(answers) >= 3 and max(answers.values()) < answers.total() / 2


def test_bmpa_list_names_them(capsys):
    main(["list"])
    listed = capsys.readouterr().out.partition("\nLessons")[2]
    assert re.findall(r"^  (\S+)", listed, re.MULTILINE) == NAMES


def test_an_unknown_name_gets_a_hint():
    with pytest.raises(BmpaError, match="did you mean 'projection'"):
        find_lesson("Projektion")
    with pytest.raises(BmpaError, match="`bmpa list` names the lessons"):
        find_lesson("")


def test_the_manual_is_complete_and_its_example_true(tmp_path):
    pages = (Path(__file__).parents[2] / "docs" / name for name in ("teaching.md", "lessons.md"))
    manual = "".join(page.read_text(encoding="utf-8") for page in pages)
    assert [name for name in [*NAMES, *MEASURES] if f"`{name}`" not in manual] == []
    example = tmp_path / "example.json"
    example.write_text(manual.partition("```json")[2].partition("```")[0], encoding="utf-8")
    assert [finding.holds for finding in check_claims(read_lesson(example))] == [True]
