import json
from pathlib import Path

import pytest
from PySide6.QtWidgets import QFileDialog

from bmpa import BmpaError, DataSource, Experiment
from bmpa.formats import stored_paths
from bmpa_gui.app.startup import what_to_open
from bmpa_gui.documents import opening
from bmpa_gui.main import parse
from bmpa_gui.widgets import share_question

TABLE = "x,y,label\n" + "".join(f"{i * 7 % 11},{i * 5 % 13},{'ab'[i % 2]}\n" for i in range(40))


def stored(folder, format_name="bmpa-experiment", **content):
    path = folder / f"{format_name}.json"
    path.write_text(json.dumps({"format": format_name, "version": 1, **content}), encoding="utf-8")
    return str(path)


def test_a_lane_whose_parameters_are_text_opens_and_is_titled_by_their_values(app, tmp_path):
    lanes = [{"learner": "bmpa-p", "params": {"gamma": "2^-3", "cap": "1/4"}}]
    file = stored(tmp_path, experiment={"data": {"name": "moons", "length": 60}, "lanes": lanes})
    app.window.documents.open_path(file)
    app.until(lambda: app.experiment.data.name == "moons")
    assert not app.settle().lanes[0].failed
    [title] = app.window.state.document.lane_titles
    assert "γ = 0.125" in title and "cap 0.25" in title


def test_the_window_says_that_several_passes_count_examples_seen_before(app):
    app.window.state.loader.open(Experiment(DataSource("moons", length=50), passes=2))
    app.until(lambda: app.experiment.passes == 2)
    assert any("counts examples seen before" in note for note in app.settle().advice)


@pytest.mark.parametrize("answer", ["Do not open", "Connect"])
def test_the_window_asks_before_it_reads_from_a_share(app, tmp_path, monkeypatch, answer):
    data = tmp_path / "as if remote.csv"
    data.write_text(TABLE, encoding="utf-8")
    questions = []
    monkeypatch.setattr(stored_paths, "is_on_another_share", lambda file, _: "remote" in file)
    monkeypatch.setattr(share_question, "ask", lambda _, *words: questions.append(words) or answer)
    app.window.documents.open_path(stored(tmp_path, experiment={"data": data.name}))
    app.until(lambda: bool(questions))
    [(_, detail, default_answer, _)] = questions
    assert str(data) in detail and default_answer == "Do not open"
    if answer == "Connect":
        app.until(lambda: Path(app.experiment.data.name) == data)
    else:
        assert app.settle().experiment.data.name == "spirals"


def test_the_window_asks_before_it_opens_a_study_on_a_share(app, tmp_path, monkeypatch):
    questions = []
    monkeypatch.setattr(stored_paths, "is_on_another_share", lambda file, _: "remote" in file)
    monkeypatch.setattr(share_question, "ask", lambda _, *words: questions.append(words))
    file = stored(tmp_path, "bmpa-study", study={"bases": [{"data": "as if remote.csv"}]})
    assert what_to_open(parse([file])).other_file == file
    with pytest.raises(BmpaError, match="network share"):
        what_to_open(parse([file, "--quit-at-end"]))
    app.window.documents.open_path(file)
    app.until(lambda: bool(questions))
    assert "as if remote.csv" in questions[0][1]


def test_the_window_asks_where_a_file_of_labels_has_gone(app, tmp_path, monkeypatch):
    (tmp_path / "d.csv").write_text(TABLE, encoding="utf-8")
    (tmp_path / "moved.txt").write_text("p\nq\n" * 20, encoding="utf-8")
    monkeypatch.setattr(opening, "ask", lambda *_: "Find it…")
    monkeypatch.setattr(
        QFileDialog, "getOpenFileName", lambda *_: (str(tmp_path / "moved.txt"), "")
    )
    data = {"name": "d.csv", "reading": {"label_file": "labels.txt"}}
    app.window.documents.open_path(stored(tmp_path, experiment={"data": data}))
    app.until(lambda: app.experiment.data.name.endswith("d.csv"))
    assert app.settle().stream.classes == ("p", "q")


@pytest.mark.parametrize("flag", ["--screenshot", "--gif", "--web"])
def test_a_picture_overwrites_no_file_that_is_opened(tmp_path, flag):
    for name in ("train.csv", "test.csv"):
        (tmp_path / name).write_text(TABLE, encoding="utf-8")
    experiment = {"data": "train.csv", "test": "test.csv"}
    page = {"title": "One", "text": "Look.", "experiment": experiment}
    files = [
        stored(tmp_path, experiment=experiment),
        stored(tmp_path, "bmpa-study", study={"bases": [experiment]}),
        stored(tmp_path, "bmpa-lesson", title="Mine", pages=[page]),
    ]
    for file in files:
        for output in (file, str(tmp_path / "test.csv")):
            with pytest.raises(BmpaError, match="is an input"):
                what_to_open(parse([file, flag, output]))


@pytest.mark.parametrize("flag", ["--gif", "--web"])
def test_a_study_is_not_recorded_as_a_race(tmp_path, flag):
    study = stored(tmp_path, "bmpa-study", study={"bases": [{"data": "moons"}]})
    with pytest.raises(BmpaError, match="has no race to record"):
        what_to_open(parse([study, flag, str(tmp_path / "out")]))
