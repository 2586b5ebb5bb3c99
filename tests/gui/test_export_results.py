import csv
import json
import os
import shlex
from dataclasses import replace

import pytest
from PySide6.QtGui import QGuiApplication

from bmpa import Experiment, run_experiment
from bmpa.cli.main import main
from bmpa.learners.user.plugin import example_plugin, register_plugin
from bmpa_gui.export import result_files
from exports import answer_with


def on_screen(frame):
    return [int(state.frame.trace.mistakes[frame.step]) for state in frame.lanes]


def read(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def test_the_tables_hold_the_numbers_on_screen(app, monkeypatch, tmp_path):
    app.play()
    app.until(lambda: app.step > 30)
    summary = answer_with(monkeypatch, tmp_path / "summary.csv")
    app.command("File/Export/Summary as CSV…")
    frame = app.settle()
    assert frame.step < 5000
    assert [int(row["mistakes"]) for row in read(summary)] == on_screen(frame)
    assert {int(row["examples"]) for row in read(summary)} == {frame.step}

    trace = answer_with(monkeypatch, tmp_path / "trace.csv")
    app.command("File/Export/Trace as CSV…")
    app.edit(budget=5)  # too late to matter
    app.settle()
    rows = read(trace)
    assert len(rows) == 3 * frame.step
    counted = [sum(int(row["mistake"]) for row in rows if row["lane"] == n) for n in "123"]
    assert counted == on_screen(frame)


def test_the_model_is_that_of_the_lane_in_focus_at_the_step_on_screen(app, monkeypatch, tmp_path):
    app.seek(300)
    app.seek(120)
    app.press("L")  # from the last lane to the first
    file = answer_with(monkeypatch, tmp_path / "model.json")
    app.command("File/Export/Model of the lane in focus…")
    app.settle()
    shorter = replace(app.experiment, lanes=app.experiment.lanes[:1], limit=120)
    run_experiment(shorter)[0].model.save(tmp_path / "expected.json")
    assert file.read_text() == (tmp_path / "expected.json").read_text()
    assert "rows of the data" in app.status_text


def test_a_learner_that_is_not_built_in_has_no_model_to_save(app, monkeypatch, tmp_path):
    plugin = register_plugin(example_plugin().with_name("forgetful.py"))
    app.open(Experiment("moons", [plugin.name], limit=20), step=10)
    app.settle()
    file = answer_with(monkeypatch, tmp_path / "model.json")
    app.command("File/Export/Model of the lane in focus…")
    assert "not a built-in learner" in app.banner_text and not file.exists()


def test_before_the_first_step_there_is_nothing_to_save(app):
    app.command("File/Export/Trace as CSV…")
    assert "no results yet" in app.banner_text


def test_the_data_file_is_never_replaced(app, monkeypatch, tmp_path):
    text = "a,b,label\n" + "".join(f"{i % 7},{i % 5},{'xy'[i % 2]}\n" for i in range(30))
    (data := answer_with(monkeypatch, tmp_path / "data.csv")).write_text(text, encoding="utf-8")
    app.open(Experiment(str(data)), step=10)
    app.settle()
    app.command("File/Export/Summary as CSV…")
    app.settle()
    assert "an input of this run" in app.banner_text
    assert data.read_text(encoding="utf-8") == text


@pytest.mark.parametrize("event", [False, True])
def test_what_is_copied_runs_to_the_windows_numbers(app, event, monkeypatch, tmp_path, capsys):
    asked = []
    monkeypatch.setattr(
        result_files, "ask", lambda _, question, *__: asked.append(question) or "Save"
    )
    answer_with(monkeypatch, tmp_path / "saved")
    app.edit(gamma=7.3, order="shuffle", seed=4)
    app.set_lane(0, app.experiment.lanes[0].with_param("budget", 8))
    app.seek(100)
    if event:
        app.press("O")
    expected = on_screen(app.play_to_end())

    app.command("File/Copy as Python")
    exec(QGuiApplication.clipboard().text(), scope := {})
    assert [result.mistakes for result in scope["results"]] == expected

    app.command("File/Copy as command")
    assert len(asked) == event
    found = []
    for line in QGuiApplication.clipboard().text().splitlines():
        capsys.readouterr()
        words = [word.strip('"') for word in shlex.split(line, posix=os.name != "nt")]
        assert main([*words[1:], "--json"]) == 0
        printed = json.loads(capsys.readouterr().out)
        found += [lane["mistakes"] for lane in printed.get("lanes", [printed])]
    assert found == expected
