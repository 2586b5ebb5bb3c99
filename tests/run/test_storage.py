import json
import random
import shutil
from pathlib import Path

import numpy as np
import pytest

from bmpa.data.dataset import DataSource, ReadOptions
from bmpa.errors import BmpaError
from bmpa.files import replacing
from bmpa.run.experiment import Event, Experiment, Lane
from bmpa.run.results import run_experiment
from bmpa.run.storage import (
    Document,
    open_document,
    open_experiment,
    save_document,
    save_experiment,
)

FIXTURES = Path(__file__).parents[1] / "fixtures"
VERSION_1 = json.loads((FIXTURES / "version-1-mistakes.json").read_text(encoding="utf-8"))


@pytest.mark.parametrize("name", VERSION_1)
def test_version_1_files_replay_to_the_numbers_that_they_gave(name):
    results = run_experiment(open_experiment(FIXTURES / name))
    assert [result.mistakes for result in results] == VERSION_1[name]


def test_everything_survives_saving(tmp_path):
    experiment = Experiment(
        DataSource(str(tmp_path / "ü.csv"), reading=ReadOptions("kind", ";", False, "2")),
        (Lane("bmpa-o", {"budget": 7, "project": False, "cap": 0.1}), Lane("mpa")),
        33, 0.1, "polynomial", "unit", "class", 5, 99, 2, 0.25,
        DataSource(str(tmp_path / "test.csv")),
        (Event("point", 3, 0, (0.0, 0.5)), Event("budget", 0, 2)),
    )  # fmt: skip
    save_document(Document(experiment), tmp_path / "e.json")
    assert open_experiment(tmp_path / "e.json") == experiment


@pytest.mark.parametrize("data_travels", [True, False])
def test_data_is_found_whether_it_moves_with_the_experiment_or_stays(tmp_path, data_travels):
    home, away = tmp_path / "home", tmp_path / "away"
    for folder in (home, away):
        folder.mkdir()
    (home / "d.csv").write_text("x,label\n1,a\n2,b\n", encoding="utf-8")
    save_experiment(Experiment(home / "d.csv"), home / "e.json")
    for name in ["e.json", "d.csv"][: 1 + data_travels]:
        shutil.move(home / name, away / name)
    found = Path(open_experiment(away / "e.json").data.name)
    assert found == (away if data_travels else home) / "d.csv"


def test_a_failed_write_leaves_the_old_file_and_nothing_else(tmp_path):
    target = tmp_path / "kept.json"
    target.write_text("old", encoding="utf-8")
    with pytest.raises(BmpaError, match="No space"), replacing(target) as draft:
        draft.write_text("half", encoding="utf-8")
        raise OSError(28, "No space left on device")
    assert [(f.name, f.read_text("utf-8")) for f in tmp_path.iterdir()] == [("kept.json", "old")]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "not valid JSON"),
        ("[1]", "format"),
        ('{"format": "bmpa-experiment", "version": 99}', "newer"),
        ('{"format": "bmpa-experiment", "version": 1, "experiment": {}}', "lacks 'data'"),
        ('{"format": "bmpa-experiment", "version": 1, "experiment": {"buget": 1}}', "buget"),
    ],
)
def test_a_bad_file_is_refused_by_its_cause(tmp_path, text, cause):
    (tmp_path / "e.json").write_text(text, encoding="utf-8")
    with pytest.raises(BmpaError, match=cause):
        open_document(tmp_path / "e.json")


def _places(node):
    keys = node if isinstance(node, dict) else range(min(len(node), 3))
    for key in keys:
        yield node, key
        if isinstance(node[key], dict | list):
            yield from _places(node[key])


@pytest.mark.parametrize("name", VERSION_1)
def test_a_damaged_file_gives_a_result_or_a_message(tmp_path, name):
    shutil.copy(FIXTURES / "plants.csv", tmp_path)
    junk = [
        None,
        True,
        -1,
        0,
        1.5,
        10**30,
        10**400,
        float("nan"),
        "",
        "x\0",
        [],
        [[]],
        {},
        {"a": 1},
    ]
    draw, refused = random.Random(0), 0
    for _ in range(150):
        content = json.loads((FIXTURES / name).read_text(encoding="utf-8"))
        node, key = draw.choice(list(_places(content)))
        node[key] = draw.choice(junk)
        (tmp_path / "e.json").write_text(json.dumps(content), encoding="utf-8")
        try:
            assert run_experiment(open_experiment(tmp_path / "e.json"))
        except BmpaError:
            refused += 1
    assert refused > 75


def test_saving_from_python_takes_numpy_numbers_and_fingerprints_the_data(tmp_path):
    data = DataSource(str(FIXTURES / "plants.csv"), reading=ReadOptions("kind"))
    numbers = {"seed": np.int64(3), "limit": np.int32(9), "holdout": np.float32(0.5)}
    events = [Event("flip", np.int64(2), np.int64(1))]
    save_experiment(Experiment(data, ["bmpa-s"], events=events, **numbers), tmp_path / "e.json")
    saved = open_document(tmp_path / "e.json")
    assert saved.fingerprint == open_document(FIXTURES / "version-1-file.bmpa.json").fingerprint
    assert (saved.experiment.seed, saved.experiment.lanes) == (3, (Lane("bmpa-s"),))
