import json
import os
import shutil
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import bmpa
from bmpa.errors import BmpaError
from bmpa.run.events import Event
from bmpa.run.experiment import FIELDS, Experiment, Lane

LAST_LINE_OF_THE_TABLE = "    def __post_init__(self) -> None:\n        parsed ="
NEW_FIELD = """\
    delay: int = declare(
        replace(PASSES, name="delay", low=0),
        default=0,
        metavar="N",
        flag_help="labels come N steps late",
        wording="labels {} steps late".format,
    )

"""
PROBE = """
import argparse, json
from dataclasses import replace
from pathlib import Path
from bmpa import Experiment
from bmpa.cli import recipes, setup_flags
from bmpa.formats.experiment_json import experiment_from_json, experiment_to_json
from bmpa.study.keys import run_key

parser = argparse.ArgumentParser()
setup_flags.add_setup_flags(parser)
plain = Experiment("moons")
late = setup_flags.apply_setup_flags(plain, parser.parse_args(["--delay", "7"]))
stored = experiment_to_json(late, Path.cwd())
print(json.dumps({
    "help": parser.format_help(),
    "stored": stored,
    "opened": experiment_from_json(stored, Path.cwd()).delay,
    "store keys": [run_key(each, "", {}, {}, None) for each in (plain, late)],
    "same stream": plain.stream_key() == late.stream_key(),
    "words": [each.stated_words() for each in (plain, late)],
    "command": recipes.as_command(late).text,
    "python": recipes.as_python(late),
}))
"""


@pytest.fixture
def package(tmp_path):
    """A copy of the package, to edit."""
    ignored = shutil.ignore_patterns("__pycache__")
    return shutil.copytree(Path(bmpa.__file__).parent, tmp_path / "bmpa", ignore=ignored)


def output_of(script, package):
    path = os.pathsep.join([str(package.parent), os.environ.get("PYTHONPATH", "")])
    environment = {**os.environ, "PYTHONPATH": path, "PYTHONUTF8": "1"}
    command = [sys.executable, "-c", script]
    return subprocess.check_output(command, cwd=package.parent, env=environment, encoding="utf-8")


def test_a_field_that_is_declared_once_turns_up_everywhere(package):
    file = package / "run" / "experiment.py"
    source = file.read_text(encoding="utf-8")
    assert source.count(LAST_LINE_OF_THE_TABLE) == 1
    edited = source.replace(LAST_LINE_OF_THE_TABLE, NEW_FIELD + LAST_LINE_OF_THE_TABLE)
    file.write_text(edited, encoding="utf-8")

    found = json.loads(output_of(PROBE, package))

    assert "labels come N steps late" in found["help"]
    assert found["stored"]["delay"] == found["opened"] == 7
    assert len(set(found["store keys"])) == 2 and not found["same stream"]
    assert found["words"][1] == [*found["words"][0], "labels 7 steps late"]
    assert "--delay 7" in found["command"] and "delay=7" in found["python"]


def test_the_stores_key_covers_every_file_of_the_package(package, monkeypatch):
    from bmpa.study import keys

    monkeypatch.setattr(keys, "__file__", str(package / "study" / "keys.py"))
    digests = {keys.code_digest.__wrapped__()}
    for name in ("study/trials.py", "data/loading.py", "a_new_module.py"):
        with (package / name).open("a", encoding="utf-8") as file:
            file.write("# edited\n")
        digests.add(keys.code_digest.__wrapped__())
    assert len(digests) == 4


def test_only_the_fields_that_shape_the_stream_change_its_key():
    plain = Experiment("moons")
    for name, field in FIELDS.items():
        value = field.param.choices[-1] if field.param.choices else 0.5 if name == "holdout" else 2
        is_another = replace(plain, **{name: value}).stream_key() != plain.stream_key()
        assert is_another == (name not in ("budget", "gamma", "kernel", "memory"))


@pytest.mark.parametrize("learner", ["bmpa-p", "a_rule_that_is_not_loaded"])
def test_a_lane_holds_values_whatever_form_they_came_in(learner):
    given = {"gamma": "2^-3", "cap": "1/4", "project": "off", "budget": np.int64(7)}
    params = Lane(learner, given).params
    assert params == {"gamma": 0.125, "cap": 0.25, "project": False, "budget": 7}
    assert [type(value) for value in params.values()] == [float, float, bool, int]


def test_a_lane_refuses_text_that_is_no_value():
    with pytest.raises(BmpaError, match="bmpa-p: gamma must be a number"):
        Lane("bmpa-p", {"gamma": "wide"})


def test_a_keyword_that_is_a_list_is_held_as_text_that_a_file_can_store():
    assert Lane("river:tree.Tree", {"sizes": [1, 2]}).params == {"sizes": "[1, 2]"}


@pytest.mark.parametrize(
    ("name", "item", "limit"), [("lanes", Lane(), 1_000), ("events", Event("flip", 1, 1), 100_000)]
)
def test_lanes_and_events_have_a_limit(name, item, limit):
    assert len(getattr(Experiment("moons", **{name: [item] * limit}), name)) == limit
    with pytest.raises(BmpaError, match=f"{name} are over the limit of {limit:,}"):
        Experiment("moons", **{name: [item] * (limit + 1)})
