"""A session's file holds all of the session, and version 1 stays readable."""

import json
from dataclasses import replace
from pathlib import Path

import pytest

from bmpa.data.dataset import DataSource
from bmpa.errors import BmpaError
from bmpa.formats.experiment_file import Document, save_document
from bmpa.formats.session_file import (
    SavedStudy,
    Session,
    checked_against_its_file,
    read_session,
    save_session,
)
from bmpa.run.events import Event
from bmpa.run.experiment import Experiment, Lane

FIXTURE = Path(__file__).parents[1] / "fixtures" / "session-v1.json"


def test_version_1_is_read():
    session = read_session(FIXTURE)
    experiment = session.document.experiment
    assert (experiment.budget, experiment.events) == (30, (Event("outliers", 100, 25),))
    assert (session.document.step, session.page) == (150, "Study")
    assert session.has_unsaved_work
    assert session.without_unsaved_work().document.experiment.budget == 20
    base = Experiment("vehicle", (Lane("bmpa-o"),), limit=100)
    assert session.study_form == SavedStudy((base,), {"budget": "10, 20,"}, 2, "", True)


def test_a_session_is_read_as_it_was_written(tmp_path):
    session = read_session(FIXTURE)
    save_session(session, tmp_path / "again.json")
    assert read_session(tmp_path / "again.json") == session


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"version": 99}, "newer"),
        ({"page": 3}, "page"),
        ({"study_form": {"bases": []}}, "bases"),
        ({"sandbox": {"remove": 9}}, "remove"),
    ],
)
def test_a_wrong_field_is_named(tmp_path, change, cause):
    content = json.loads(FIXTURE.read_bytes()) | change
    (tmp_path / "wrong.json").write_text(json.dumps(content), encoding="utf-8")
    with pytest.raises(BmpaError, match=cause):
        read_session(tmp_path / "wrong.json")


def test_a_drawing_whose_file_has_gone_is_unsaved(tmp_path):
    drawing = Experiment(DataSource("drawing", points=((0.5, 0.5, 0),)))
    session = Session(Document(drawing), drawing, str(tmp_path / "gone.bmpa.json"))
    assert not session.has_unsaved_work
    assert checked_against_its_file(session, written=0).has_unsaved_work


def test_a_file_that_was_changed_later_wins_unless_work_would_be_lost(tmp_path):
    path = tmp_path / "e.bmpa.json"
    save_document(Document(Experiment("moons", budget=3)), path)
    saved = Session(Document(Experiment("moons")), Experiment("moons"), str(path))
    assert checked_against_its_file(saved, written=0).document.experiment.budget == 3
    assert checked_against_its_file(saved, written=path.stat().st_mtime + 1) == saved
    edited = replace(saved, document=Document(Experiment("moons", budget=7)))
    assert checked_against_its_file(edited, written=0) == edited
