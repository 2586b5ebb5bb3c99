"""A saved experiment's plugin is its file, on the command line and in Python."""

import json

import pytest

from bmpa import BmpaError, load_plugin, open_experiment, run_experiment
from bmpa.cli.main import main


@pytest.fixture(autouse=True)
def _two_hand_ins(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for student, name in (("ann", "rule"), ("bob", "rule"), ("eve", "rule-2")):
        folder = tmp_path / student
        folder.mkdir()
        rule = "def cost(examples, weights, ages, gram):\n    return ages\n"
        (folder / "rule.py").write_text(rule, "utf-8")
        experiment = {"data": "moons", "limit": 20, "lanes": [{"learner": name}]}
        content = {"format": "bmpa-experiment", "version": 1, "experiment": experiment}
        content["plugins"] = {name: "rule.py"}
        (folder / "race.json").write_text(json.dumps(content), "utf-8")


def test_another_file_of_the_same_name_does_not_stand_in(capsys):
    assert main(["run", "bob/race.json", "--plugin", "ann/rule.py"]) != 0
    assert "add --plugin" in capsys.readouterr().err
    with pytest.raises(BmpaError, match=r"bob.rule\.py is not loaded"):
        run_experiment(open_experiment("bob/race.json"))


def test_a_lane_takes_the_name_under_which_its_file_is_loaded():
    load_plugin("eve/rule.py")
    [result] = run_experiment(open_experiment("eve/race.json"))
    assert result.learner == "rule"


def test_a_plugin_that_has_moved_can_be_named_in_its_new_place(tmp_path):
    (tmp_path / "bob" / "rule.py").rename("rule.py")
    assert main(["run", "bob/race.json", "--plugin", "rule.py"]) == 0
