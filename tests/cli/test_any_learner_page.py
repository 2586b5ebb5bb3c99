"""The examples of docs/any-learner.md, run from the page's own text."""

import re
import shlex
import sys
from pathlib import Path

import pandas as pd
import pytest

from bmpa.cli.main import main

PAGE = (Path(__file__).parents[2] / "docs" / "any-learner.md").read_text(encoding="utf-8")
RULE, PLUGIN, PROGRAM = re.findall(r"```python\n(.*?)```", PAGE, re.DOTALL)
RACE, STUDY, BAGGING = (
    shlex.split(text.replace("\\\n", ""))[1:]
    for text in re.findall(r"```sh\n(.*?)```", PAGE, re.DOTALL)
)


@pytest.fixture(autouse=True)
def _folder_with_the_plugin(tmp_path, monkeypatch):
    (tmp_path / "latest.py").write_text(PLUGIN, encoding="utf-8")
    monkeypatch.chdir(tmp_path)


def printed_row(printed, learner):
    return next(line for line in printed.splitlines() if learner in line.split())


def test_the_race_prints_the_pages_table(capsys):
    assert not main(RACE)
    printed = capsys.readouterr().out
    rows = re.findall(r"^\| `(\S+)` \| ([\d.]+) % \| .* kB \| (.*) \|$", PAGE, re.MULTILINE)
    assert len(rows) == 4
    for learner, rate, budget in rows:
        row = printed_row(printed, learner)
        assert row.endswith(budget)
        # Another release of River, or another processor, may tip some steps.
        assert float(re.search(r"([\d.]+) %", row)[1]) == pytest.approx(float(rate), abs=2)


def test_the_study_finds_bmpa_ahead_on_every_shuffle(tmp_path):
    flags = ["--jobs", "1", "--store", str(tmp_path / "store"), "--out", "runs.csv"]
    assert not main([*STUDY, *flags])
    runs = pd.read_csv("runs.csv").pivot(index="seed", columns="learner", values="mistakes")
    assert runs.shape == (5, 3) and set(runs.idxmin(axis=1)) == {"bmpa-p"}


def test_the_rule_runs(tmp_path, capsys):
    (tmp_path / "light.py").write_text(RULE, encoding="utf-8")
    assert not main(["run", "spirals", "--plugin", "light.py", "--budget", "9", "--limit", "99"])
    assert "%" in printed_row(capsys.readouterr().out, "light")


def test_the_program_runs(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    try:
        exec(PROGRAM, {})
    finally:
        sys.modules.pop("latest", None)


def test_an_ensemble_takes_a_classifier_as_a_parameter(capsys):
    assert not main(BAGGING)
    assert "n_models=3" in printed_row(capsys.readouterr().out, "river:ensemble.BaggingClassifier")
