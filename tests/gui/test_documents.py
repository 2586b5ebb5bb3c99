import shutil
from pathlib import Path

import pytest
from PySide6.QtCore import QMimeData, QPointF, Qt, QTimer, QUrl
from PySide6.QtGui import QDropEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QDialogButtonBox, QFileDialog

from bmpa import run_experiment
from bmpa.formats.experiment_file import Document, open_experiment, save_document
from bmpa.learners.registry import LEARNERS
from bmpa.run.experiment import Experiment, Lane
from bmpa_gui.documents import opening, plugin_commands, saving
from lesson_driver import LessonDriver

FIXTURES = Path(__file__).parents[1] / "fixtures"


@pytest.fixture
def answers(monkeypatch):
    """What the user will reply to each question, file dialogs included."""
    replies = []
    for module in (opening, plugin_commands, saving):
        monkeypatch.setattr(module, "ask", lambda *_: replies.pop(0))
    for name in ("getOpenFileName", "getSaveFileName"):
        monkeypatch.setattr(QFileDialog, name, lambda *_: (str(replies.pop(0)), ""))
    yield replies
    assert replies == []


@pytest.fixture
def accepting_imports(app):
    def accept():
        if dialog := QApplication.activeModalWidget():
            box = dialog.findChild(QDialogButtonBox)
            for button in box.buttons():
                if box.buttonRole(button) == QDialogButtonBox.ButtonRole.AcceptRole:
                    button.click()

    timer = QTimer(app.window, interval=20)
    timer.timeout.connect(accept)
    timer.start()


def stroke(app, y):
    chart, left = app.race_page.columns[0].charts["model"], Qt.MouseButton.LeftButton
    painted = []
    chart.painted.connect(note := lambda *_: painted.append(True))
    before = len(app.experiment.data.points)
    QTest.mousePress(chart, left, pos=app.point_on(chart, -0.8, y))
    for x in range(-7, 8):
        QTest.mouseMove(chart, app.point_on(chart, x / 10, y))
    QTest.mouseRelease(chart, left)
    chart.painted.disconnect(note)
    app.until(lambda: len(app.experiment.data.points) == before + len(painted))
    return app.settle()


def draw_two_classes(app):
    app.choose_data("drawing")
    app.settle()
    stroke(app, 0.6)
    app.drawing_bar.brushes[2].click()
    return stroke(app, -0.6)


def test_the_lanes_learn_from_strokes_which_can_be_undone_and_shuffled(app):
    frame = draw_two_classes(app)
    points = frame.experiment.data.points
    assert frame.step == len(points) > 15
    assert {(y > 0, label) for _, y, label in points} == {(True, 0), (False, 2)}
    app.press("F")
    app.press("Ctrl+Z")
    assert app.experiment == frame.experiment
    app.press("Ctrl+Z")
    assert {label for *_, label in app.settle().experiment.data.points} == {0}
    app.command("Edit/Redo")
    app.drawing_bar.clear_button.click()
    assert app.settle().step == 0
    app.drawing_bar.undo_button.click()
    app.settle()
    app.drawing_bar.shuffle.click()
    frame = app.play_to_end()
    assert (frame.experiment.order, frame.experiment.data.points) == ("shuffle", points)


def test_an_unsaved_drawing_is_never_lost_without_asking(app, answers, tmp_path):
    experiment = draw_two_classes(app).experiment
    answers += [None, None, "Save", ""]
    assert not app.window.close()
    app.choose_data("moons")
    app.choose_data("moons")  # this time the file dialog is cancelled
    assert app.settle().experiment == experiment
    answers += ["Save", tmp_path / "mine"]
    app.choose_data("moons")
    assert app.settle().experiment.data.name == "moons"
    assert open_experiment(tmp_path / "mine.bmpa.json") == experiment


def test_a_saved_experiment_comes_back_at_its_step_with_the_same_numbers(app, answers, tmp_path):
    app.seek(700)
    app.press("O")
    app.settle()
    saved = app.seek(5025).experiment
    answers.append(tmp_path / "e.bmpa.json")
    app.press("Ctrl+S")
    app.choose_data("moons")
    app.settle()
    app.menu_items("File/Open recent")[0].trigger()
    frame = app.settle()
    assert (frame.experiment, frame.step) == (saved, 5025)
    results = run_experiment(open_experiment(tmp_path / "e.bmpa.json"))
    assert [s.frame.trace.mistakes[-1] for s in frame.lanes] == [r.mistakes for r in results]


def test_moved_data_is_asked_for_and_changed_data_is_said(app, answers, tmp_path):
    shutil.copy(FIXTURES / "version-1-file.bmpa.json", tmp_path)
    changed = tmp_path / "elsewhere.csv"
    changed.write_bytes((FIXTURES / "plants.csv").read_bytes().replace(b"1", b"2"))
    answers += ["Find it…", changed]
    app.open_file(tmp_path / "version-1-file.bmpa.json")
    app.until(lambda: app.banner_text)
    assert "has changed" in app.banner_text
    assert app.settle().stream.dataset.label_name == "kind"


@pytest.mark.parametrize("answer", [None, "Open without them", "Run the code"])
def test_an_experiments_code_runs_only_with_consent(app, answers, tmp_path, answer):
    rule = tmp_path / "theirs.py"
    rule.write_text("def cost(examples, weights, ages, gram):\n    return -ages\n", "utf-8")
    document = Document(Experiment("moons", (Lane("theirs"),)), plugins={"theirs": str(rule)})
    save_document(document, tmp_path / "e.json")
    answers.append(answer)
    app.open_file(tmp_path / "e.json")
    frame = app.settle()
    assert ("theirs" in LEARNERS) == (answer == "Run the code")
    assert (frame.experiment.data.name == "moons") == (answer is not None)
    assert not frame.lanes[0].problem
    assert (app.path is not None) == (answer == "Run the code")


def test_a_broken_file_leaves_the_open_experiment_alone(app, tmp_path):
    before = app.seek(300).experiment
    (tmp_path / "e.json").write_text('{"format": "bmpa-experiment", <b>', encoding="utf-8")
    app.open_file(tmp_path / "e.json")
    app.until(lambda: app.banner_text)
    assert "not valid JSON" in app.banner_text
    assert (app.settle().experiment, app.step) == (before, 300)


def test_a_dropped_file_is_previewed_opened_and_advised_on(app, accepting_imports, tmp_path):
    text = (FIXTURES / "plants.csv").read_text(encoding="utf-8").replace("kind", "class")
    (tmp_path / "plants.csv").write_text(text, encoding="utf-8")
    data = QMimeData()
    data.setUrls([QUrl.fromLocalFile(tmp_path / "plants.csv")])
    none = Qt.MouseButton.NoButton, Qt.KeyboardModifier.NoModifier
    app.window.dropEvent(QDropEvent(QPointF(), Qt.DropAction.CopyAction, data, *none))
    app.until(lambda: app.experiment.data.name.endswith("plants.csv"))
    app.edit(gamma=2.0**20)
    app.settle()
    assert "nearly every kernel value is 0" in app.advice_text
    app.edit(gamma=1.0)
    app.settle()
    assert not app.advice_text


def test_a_pasted_table_is_opened(app, accepting_imports, tmp_path, monkeypatch):
    monkeypatch.setattr("platformdirs.user_data_path", lambda *_, **__: tmp_path)
    QApplication.clipboard().setText("a\tb\tkind\n" + "1.5\t2\t<b>x\n3\t4.5\t=1+1\n" * 5)
    app.command("File/Paste data")
    app.until(lambda: "pasted" in app.experiment.data.name)
    assert app.settle().stream.classes == ("<b>x", "=1+1")
    QApplication.clipboard().clear()
    assert [str(file) for file in tmp_path.glob("pasted-*/*")] == [app.experiment.data.name]


def test_a_lesson_carries_a_pasted_table(app, accepting_imports, tmp_path, monkeypatch):
    monkeypatch.setattr("platformdirs.user_data_path", lambda *_, **__: tmp_path)
    QApplication.clipboard().setText("a\tb\tkind\n" + "1.5\t2\tripe\n3\t4.5\tgreen\n" * 5)
    app.command("File/Paste data")
    app.until(lambda: "pasted" in app.experiment.data.name)
    QApplication.clipboard().clear()
    pasted, file = app.settle().stream, Path(app.experiment.data.name)
    teacher = LessonDriver(app, monkeypatch)
    teacher.add_page("Fruit", "Which is ripe?")
    teacher.type(teacher.pane.title, "Mine")
    teacher.will_save_to(tmp_path / "mine.json")
    teacher.click(teacher.pane.save)
    file.unlink()
    teacher.begin(tmp_path / "mine.json")
    stream = app.settle().stream
    assert app.lesson.lesson.title == "Mine" and Path(app.experiment.data.name).is_file()
    assert stream.classes == pasted.classes and (stream.x == pasted.x).all()


@pytest.mark.parametrize("text", ["a,b\n" + "1,x\n2,y\n" * 5, "Dear Ann,\nthis is no table.\n"])
def test_a_cancelled_paste_is_deleted(app, tmp_path, monkeypatch, text):
    monkeypatch.setattr("platformdirs.user_data_path", lambda *_, **__: tmp_path)
    QApplication.clipboard().setText(text)
    app.command("File/Paste data")
    QApplication.clipboard().clear()
    assert len(list(tmp_path.glob("pasted-*/*"))) == 1
    QApplication.activeModalWidget().reject()
    app.until(lambda: not list(tmp_path.glob("pasted-*")))
