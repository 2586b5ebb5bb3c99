import json
import random
import shutil
from pathlib import Path

import numpy as np
import pytest

from bmpa import run_experiment
from bmpa.data.dataset import DataSource
from bmpa.data.loading import load
from bmpa.data.read_options import ReadOptions
from bmpa.errors import BmpaError
from bmpa.files import replacing
from bmpa.formats.experiment_file import (
    NEWEST_VERSION,
    Document,
    open_document,
    open_experiment,
    save_document,
    save_experiment,
    stored_format,
)
from bmpa.formats.session_file import read_session
from bmpa.lessons.answers_file import read_answers
from bmpa.lessons.lesson_reader import read_lesson
from bmpa.run.events import Event
from bmpa.run.experiment import Experiment, Lane
from bmpa.study.study_file import open_study

FIXTURES = Path(__file__).parents[1] / "fixtures"
VERSION_1 = json.loads((FIXTURES / "version-1-mistakes.json").read_text(encoding="utf-8"))


@pytest.mark.parametrize("name", VERSION_1)
def test_version_1_files_replay_to_the_numbers_that_they_gave(name):
    results = run_experiment(open_experiment(FIXTURES / name))
    assert [result.mistakes for result in results] == VERSION_1[name]


def test_a_version_2_file_reads_its_data_in_the_saved_encoding():
    document = open_document(FIXTURES / "version-2-encoding.bmpa.json")
    dataset = load(document.experiment.data)
    assert (dataset.classes, dataset.fingerprint) == (("dąb", "świerk"), document.fingerprint)


@pytest.mark.parametrize("field", ["data", "test"])
@pytest.mark.parametrize("encoding", [None, "cp1250"])
def test_a_file_is_written_in_the_newest_version(tmp_path, field, encoding):
    source = DataSource(str(tmp_path / "d.csv"), reading=ReadOptions(encoding=encoding))
    experiment = Experiment(**{"data": "moons", field: source})
    save_document(Document(experiment), tmp_path / "e.json")
    text = (tmp_path / "e.json").read_text(encoding="utf-8")
    assert json.loads(text)["version"] == NEWEST_VERSION
    assert ('"encoding"' in text) == (encoding is not None)
    assert open_experiment(tmp_path / "e.json") == experiment


def test_a_version_3_file_reads_its_labels_from_a_file_of_their_own():
    document = open_document(FIXTURES / "version-3-label-file.bmpa.json")
    dataset = load(document.experiment.data)
    assert (dataset.classes, dataset.x.shape) == (("fern", "moss"), (8, 2))
    assert dataset.fingerprint == document.fingerprint


def test_the_formats_that_hold_experiments_hold_a_file_of_labels_too():
    _, answers = read_answers(FIXTURES / "answers-v2.json")
    experiments = [
        read_lesson(FIXTURES / "lesson-v3.json").pages[0].experiment,
        open_study(FIXTURES / "study-v2.bmpa-study.json").study.bases[0],
        read_session(FIXTURES / "session-v2.json").document.experiment,
        *(answer.experiment for answer in answers.values()),
    ]
    assert [load(each.data).classes for each in experiments] == [("fern", "moss")] * 4


def file_with(folder, encoding="utf-8", **fields):
    content = {"format": "bmpa-experiment", "version": 1, "experiment": {"data": "moons", **fields}}
    path = folder / "e.json"
    path.write_text(json.dumps(content), encoding=encoding)
    return path


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-be", "utf-32"])
def test_a_file_from_a_windows_editor_is_recognised_and_opens(tmp_path, encoding):
    path = file_with(tmp_path, encoding)
    assert stored_format(path) == "bmpa-experiment"
    assert open_experiment(path) == Experiment("moons")


def test_a_file_written_by_hand_may_use_null_and_the_spellings_of_the_flags(tmp_path):
    lanes = [{"learner": "bmpa-o", "params": None}]
    fields = {"budget": "20", "gamma": "2^-2", "kernel": "rbf", "holdout": False, "note": None}
    path = file_with(tmp_path, lanes=lanes, seed=None, **fields)
    assert open_experiment(path) == Experiment("moons", ["bmpa-o"], 20, 0.25)


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"seed": 1.5}, "seed must be a whole number from 0 to 4294967295, not '1.5'"),
        ({"holdout": True}, "holdout must be a fraction from 0 to below 1, such as 0.2 or 20%"),
        ({"order": "random"}, "order must be file, shuffle or class, not 'random'"),
        ({"lanes": [{"learner": "mpa"}, {"lerner": ""}]}, "lane 2: the lane has no field 'lerner'"),
        ({"lanes": [{"learner": "mpa", "params": {"gamma": "big"}}]}, "mpa: gamma must be a"),
        ({"lanes": [{"learner": "mpa", "params": {"cap": []}}]}, "lane 1: each of params must be"),
        ({"events": [{"kind": "flip", "step": -1, "amount": 1}]}, "event 1: step must be a whole"),
        ({"events": [{"kind": "flip", "step": 1, "amount": 0}]}, "the amount of a flip event"),
        (
            {"test": {"name": "t", "reading": {"header": "no"}}},
            "test: reading: header must be true",
        ),
        ({"data": {"name": "drawing", "points": [[0, 0, 9]]}}, "data: each of points must be [x,"),
    ],
)
def test_a_wrong_field_is_named_in_plain_words(tmp_path, fields, message):
    with pytest.raises(BmpaError) as refusal:
        open_experiment(file_with(tmp_path, **fields))
    assert str(refusal.value).startswith(f"e.json: {message}")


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


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"note": "x" * 10_000_000}, "the limit is 10 MB"),
        ({"note": [[]] * 500_000}, "the limit is 500,000 lists and objects"),
        ({"note": json.loads("[" * 19 + "]" * 19)}, "nested more than 20 levels"),
        ({"note": json.loads("[" * 18 + "]" * 18)}, "has no field 'note'"),
        ({"lanes": [0] * 1_001}, "1,001 lanes are over the limit of 1,000"),
        ({"events": [0] * 100_001}, "100,001 events are over the limit of 100,000"),
    ],
    ids=["size", "lists", "too deep", "deep enough", "lanes", "events"],
)
def test_a_file_is_refused_beyond_a_limit(tmp_path, fields, cause):
    with pytest.raises(BmpaError, match=cause):
        open_document(file_with(tmp_path, **fields))


def test_nesting_beyond_the_parsers_own_limit_gets_the_same_message(tmp_path):
    (tmp_path / "e.json").write_text("[" * 100_000, encoding="utf-8")
    with pytest.raises(BmpaError, match="nested more than 20 levels"):
        open_document(tmp_path / "e.json")


def test_what_would_not_open_is_not_saved(tmp_path):
    far_away = Experiment(DataSource("drawing", points=((1e12, 0.0, 0),)))
    with pytest.raises(BmpaError, match="each of points must be"):
        save_document(Document(far_away), tmp_path / "e.json")
    long_text = Document(Experiment("moons"), fingerprint="x" * 10_000_000)
    with pytest.raises(BmpaError, match="too large"):
        save_document(long_text, tmp_path / "e.json")
    assert not list(tmp_path.iterdir())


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
