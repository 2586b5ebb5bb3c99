"""Saved files that name Python code: the question before it runs, and whose code that is."""

import json

import pytest
from PySide6.QtCore import Qt, QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from bmpa.formats.experiment_file import open_document
from bmpa.learners.registry import LEARNERS
from bmpa.study.run_store import RunStore
from bmpa_gui.documents import plugin_commands
from study_driver import StudyDriver


@pytest.fixture(autouse=True)
def _own_store(tmp_path, monkeypatch):
    monkeypatch.setattr("bmpa_gui.study.page.RunStore", lambda: RunStore(tmp_path / "kept"))


def hand_in(folder, kind="experiment", costs="-ages"):
    """Write a rule.py, and beside it a saved file that races it. Return that file."""
    folder.mkdir(exist_ok=True)
    rule = f"def cost(examples, weights, ages, gram):\n    return {costs}\n"
    (folder / "rule.py").write_text(rule, "utf-8")
    base = {"data": "moons", "lanes": [{"learner": "rule"}, {"learner": "bmpa-o"}]}
    content = {"format": f"bmpa-{kind}", "version": 1, "plugins": {"rule": "rule.py"}}
    content[kind] = base if kind == "experiment" else {"bases": [base]}
    (folder / f"{kind}.json").write_text(json.dumps(content), "utf-8")
    return folder / f"{kind}.json"


@pytest.mark.parametrize("kind", ["experiment", "study"])
def test_enter_opens_a_file_without_its_code(app, tmp_path, kind):
    def press_enter():
        if box := QApplication.activeModalWidget():
            QTest.keyClick(box, Qt.Key.Key_Return)

    def opened():
        return study.values.bases[0] if study else app.settle().experiment

    study = StudyDriver.open_in(app) if kind == "study" else None
    timer = QTimer(app.window, interval=20)
    timer.timeout.connect(press_enter)
    timer.start()
    app.open_file(hand_in(tmp_path, kind))
    app.until(lambda: opened().data.name == "moons" and not app.busy)
    assert [lane.learner for lane in opened().lanes] == ["bmpa-o"]
    assert "rule" not in LEARNERS
    assert (study.values.path if study else app.path) is None


def test_each_hand_in_runs_its_own_rule(app, tmp_path, monkeypatch):
    asked = []
    monkeypatch.setattr(plugin_commands, "ask", lambda *args: asked.append(args) or "Run the code")

    def file_that_runs(path):
        app.open_file(path)
        app.until(lambda: app.path == str(path) and not app.busy)
        return LEARNERS[app.settle().experiment.lanes[0].learner].plugin

    ann, bob = hand_in(tmp_path / "ann"), hand_in(tmp_path / "bob", costs="ages")
    assert file_that_runs(ann) == str(ann.with_name("rule.py"))
    assert file_that_runs(bob) == str(bob.with_name("rule.py"))
    app.command("File/Save")
    assert list(open_document(bob).plugins.values()) == [str(bob.with_name("rule.py"))]
    assert file_that_runs(ann) == str(ann.with_name("rule.py"))
    assert len(asked) == 2

    hand_in(tmp_path / "bob", costs="2 * ages")  # the next hand-in is unpacked over the last
    file_that_runs(bob)
    assert len(asked) == 3

    study = StudyDriver.open_in(app)
    app.open_file(hand_in(tmp_path / "eve", "study"))
    app.until(lambda: study.values.path)
    learner = study.values.bases[0].lanes[0].learner
    assert LEARNERS[learner].plugin == str(tmp_path / "eve" / "rule.py")
