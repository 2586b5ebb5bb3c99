import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from bmpa import run_experiment
from bmpa.learners.registry import LEARNERS
from bmpa.learners.user.plugin import example_plugin, register_plugin
from bmpa.lessons.claim_measures import MEASURES
from bmpa.lessons.claims import check_claims
from bmpa.lessons.comparisons import parse_comparison
from bmpa.lessons.lesson import Claim
from bmpa.lessons.lesson_reader import read_lesson
from bmpa.run.run import Run
from bmpa.run.stream import open_stream

LESSON = read_lesson(Path(__file__).parents[1] / "fixtures" / "lesson-v1.json")
PAGE = LESSON.pages[0]


def finding(check, says="wins"):
    page = replace(PAGE, claims=(Claim(says, (parse_comparison(check),)),))
    (only,) = check_claims(replace(LESSON, pages=(page,)))
    return only


def test_another_seed_skips_claims_about_one_particular_example():
    assert [f.holds for f in check_claims(LESSON)] == [True] * 3
    reseeded = check_claims(LESSON, seed=5)
    assert len(reseeded) == 2 and reseeded[0].detail != check_claims(LESSON)[0].detail


@pytest.mark.parametrize(
    ("check", "detail"),
    [
        ("stored(1) > 20", "comes to 20 > 20"),
        ("1 < stored(1) < 19", "comes to 1 < 20 < 19"),
        ("2 * stored(1) = 20", "comes to 40 = 20"),
        ("rate(3) < 1", "there is no lane 3"),
        ("rate(1, 601) < 1", "step 601"),
        ("stay(1, 5) < 1", "removes no example"),
    ],
)
def test_a_false_claim_fails_with_its_figures(check, detail):
    assert not finding(check).holds and detail in str(finding(check))


def test_a_claim_fails_once_its_words_are_edited_away():
    assert not finding("1 < 2", says="Oldest wins").holds


def test_measures_agree_with_a_plain_run():
    experiment = replace(PAGE.experiment, limit=PAGE.stop)
    result, stream = run_experiment(experiment)[0], open_stream(experiment)
    wrong = result.predictions != np.array(stream.classes)[stream.y]
    run = Run(stream, stream.experiment.plan(experiment.lanes[0]))
    run.finish()
    losses, support = run.trace.record.loss, run.learner.support()
    stored = np.flatnonzero(losses > 0)  # the rule Oldest keeps the last 20 of these
    kept, scores = stored[-20:], run.learner.scores(stream.x[-1:])[0]
    apart = np.linalg.norm(stream.x[kept, None] - stream.x[kept], axis=2) + 9 * np.eye(20)
    expected = {
        "rate(1)": result.mistake_rate,
        "mistakes(1, 100, 300)": wrong[100:300].sum(),
        "loss(1, 7, 8)": losses[7],
        "updates(1)": len(stored) / 400,
        "error(1)": result.projection_error,
        "stay(1)": np.median(stored[20:] - stored[:-20]),
        "recent(1, 390, 400)": np.mean(kept >= 390),
        "holdout(1)": result.holdout_error,
        "stored(1, 3)": np.sum(stored < 3),
        "bytes(1)": result.memory_bytes,
        "age(1)": np.median(400 - kept),
        "weight(1)": np.sqrt((support.weights**2).sum(axis=1).max()),
        "spacing(1)": np.median(apart.min(axis=1)),
        "classes(1)": len(set(stream.y[kept])),
    }
    for term, value in expected.items():
        assert finding(f"{term} = {value:.9f}").holds, term
    margin = scores[stream.y[-1]] - np.delete(scores, stream.y[-1]).max()
    assert MEASURES["margin"](run, 0) == pytest.approx(margin)
    assert finding("0.34 < kin(1) < 1").holds  # above chance: neighbours share an arm


def test_a_claim_about_a_users_rule_is_checked_without_running_it_here(tmp_path):
    rule = tmp_path / "my_rule.py"
    rule.write_text(example_plugin().read_text(encoding="utf-8"), encoding="utf-8")
    page = {
        "title": "A rule",
        "text": "It keeps five.",
        "experiment": {"data": "moons", "budget": 5, "limit": 80},
        "run": {},
        "claims": [
            {
                "says": "keeps five",
                "checks": ["other.stored(1) = 5"],
                "other": {"lanes": [{"learner": "my_rule"}]},
            }
        ],
    }
    content = {"format": "bmpa-lesson", "version": 1, "title": "Mine", "pages": [page]}
    (tmp_path / "mine.json").write_text(json.dumps(content), encoding="utf-8")
    register_plugin(rule)
    try:
        (result,) = check_claims(read_lesson(tmp_path / "mine.json"))
    finally:
        del LEARNERS["my_rule"]
    assert result.holds, result.detail
