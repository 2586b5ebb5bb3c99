"""The window comes back as it was left, and no unsaved work is dropped without a question."""

import os
import shutil
from dataclasses import replace
from pathlib import Path

import pytest
from PySide6.QtWidgets import QApplication, QFileDialog

from bmpa.data.dataset import DataSource
from bmpa.explain.sandbox import Sandbox
from bmpa.formats.experiment_file import Document, open_experiment, save_document
from bmpa.formats.session_file import Session, read_session, save_session
from bmpa.learners.registry import LEARNERS
from bmpa.run.experiment import Experiment, Lane
from bmpa.study.study_stages import run_study
from bmpa_gui.app.main_window import MainWindow
from bmpa_gui.app.startup import StartupActions, what_to_open
from bmpa_gui.documents import opening, plugin_commands, saving
from bmpa_gui.main import parse
from bmpa_gui.state.autosave import AutosavedFile
from bmpa_gui.study.form_values import StudyFormValues
from bmpa_gui.widgets import closing_question, save_dialog
from driver import Driver

FIXTURES = Path(__file__).parents[1] / "fixtures"
LEFT = read_session(FIXTURES / "session-v1.json")
BLANK = Experiment(DataSource("drawing"), (Lane("bmpa-o"),))
DRAWING = replace(BLANK, data=DataSource("drawing", points=((0.5, 0.5, 0), (-0.5, 0.5, 1))))


@pytest.fixture
def answers(monkeypatch):
    """What the user will reply to each question, file dialogs included."""
    replies = []
    for module in (opening, plugin_commands, saving, save_dialog, closing_question):
        monkeypatch.setattr(module, "ask", lambda *_: replies.pop(0))
    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_: (str(replies.pop(0)), ""))
    yield replies
    assert replies == []


@pytest.fixture
def file(tmp_path):
    """The path of a session that an earlier window may have left."""
    (tmp_path / "sessions").mkdir()
    return tmp_path / "sessions" / "session-left.json"


@pytest.fixture
def launch(qtbot, settings):
    """Return a function that starts a window as `bmpa-gui` would with its arguments."""
    drivers = []

    def start(*arguments):
        args = parse(list(map(str, arguments)))
        window = MainWindow(settings)
        window.show()
        driver = Driver(window, qtbot)
        drivers.append(driver)
        StartupActions(window, args, what_to_open(args)).begin()
        return driver

    yield start
    for driver in drivers:
        driver.close()
        driver.window.deleteLater()


def wait_for_data(app, name):
    app.until(lambda: Path(app.experiment.data.name).name == name and not app.busy)


def test_all_comes_back_and_each_change_is_written_without_closing(launch, file, monkeypatch):
    monkeypatch.setattr("platformdirs.user_cache_path", lambda *_: file.parent / "cache")
    values = StudyFormValues.from_saved(LEFT.study_form)
    run_study(replace(values.study(), repeats=1))
    save_session(replace(LEFT, study_results=LEFT.study_form), file)
    app = launch()
    wait_for_data(app, "moons")
    assert (app.experiment, app.path) == (LEFT.document.experiment, LEFT.path)
    assert app.window.isWindowModified()
    page = app.window.pages[app.window.page]
    app.until(lambda: not page.running)
    assert (page.form.values, page.status.text()[:11]) == (values, "2 of 4 runs")

    app.window.show_page("Race")
    app.start()
    assert app.settle().step == 150
    app.command("Edit/Undo")
    app.edit(budget=31)
    app.seek(200)
    document = Document(replace(LEFT.document.experiment, budget=31), 200)
    expected = replace(LEFT, document=document, page="Race", study_results=LEFT.study_form)
    app.until(lambda: read_session(file) == expected)
    assert list(file.parent.glob("*.json")) == [file]


def test_the_sandbox_comes_back_with_all_its_charts_and_its_changes_are_written(launch, file):
    left = read_session(FIXTURES / "session-v1-sandbox.json")
    save_session(left, file)
    app = launch()
    wait_for_data(app, "moons")
    state = app.window.state.sandbox
    assert app.window.page == "Sandbox"
    assert state.current == Sandbox(((-0.5, 0.25), (0.1, -1)), gamma=4, forgotten=1, progress=0.5)
    app.window.pages["Sandbox"].reset_button.click()
    app.until(lambda: read_session(file).sandbox == Sandbox())


def test_work_that_is_discarded_on_closing_does_not_come_back(launch, file, answers):
    save_session(replace(LEFT, study_form=None, page="Race"), file)
    app = launch()
    wait_for_data(app, "moons")
    answers += [None, "Discard"]
    assert not app.window.close()
    assert app.window.close()
    session = read_session(file)
    assert (session.document.experiment, session.failed_restores) == (LEFT.saved_experiment, 0)


def test_closing_asks_about_a_studys_form_that_cannot_be_kept(launch, file, answers):
    file.parent.rmdir()
    file.parent.write_text("a file in the folder's place", encoding="utf-8")
    app = launch("moons")
    wait_for_data(app, "moons")
    app.until(lambda: app.banner_text.startswith("Your session cannot be saved"))
    assert app.window.sessions.may_close()
    app.window.show_page("Study")
    app.window.pages["Study"].restore(LEFT.study_form, None)
    answers += ["Try again", None]
    assert not app.window.close()
    file.parent.unlink()
    assert app.window.close()
    assert [read_session(each).study_form for each in file.parent.glob("*.json")] == [
        LEFT.study_form
    ]


def test_a_lesson_comes_back_at_its_page_with_the_users_changes(launch):
    first = launch("--lesson", "gamma")
    first.until(lambda: first.lesson.lesson)
    first.window.lessons.open("gamma", 1)
    first.until(lambda: first.lesson.page_index == 1)
    first.edit(budget=7)
    first.close()
    second = launch()
    second.until(lambda: second.lesson.lesson)
    assert (second.lesson.page_index, second.experiment) == (1, first.experiment)


@pytest.mark.parametrize("budget", [40, 33])
def test_a_revealed_change_and_the_students_own_come_back(launch, budget):
    first = launch("--lesson", str(FIXTURES / "lesson-v3-goal.json"))
    first.start()
    first.until(lambda: first.lesson.lesson)
    first.lesson.go_forward()
    if budget != 40:
        first.edit(budget=budget)
        first.settle()
        first.lesson.go_back()
    first.settle()
    first.close()
    second = launch()
    second.start()
    second.until(lambda: second.lesson.lesson)
    second.settle()
    assert (second.experiment.budget, second.step, second.lesson.revealed) == (budget, 600, True)


def test_starting_on_other_data_keeps_unsaved_work_and_offers_it(launch, file):
    save_session(Session(Document(DRAWING), BLANK), file)
    app = launch("moons")
    app.until(lambda: "unsaved work on drawing" in app.banner_text)
    assert app.experiment.data.name == "moons"
    app.window.banner.action.click()
    wait_for_data(app, "drawing")
    assert app.experiment.data == DRAWING.data
    assert app.window.isWindowModified()
    assert [item.text()[:5] for item in app.menu_items("File/Earlier sessions")] == ["moons"]


def test_a_second_window_leaves_the_session_of_the_first_alone(launch, file):
    save_session(LEFT, file)
    first_window = AutosavedFile(file)
    assert first_window.claim()
    app = launch()
    app.edit(budget=5)
    app.until(lambda: len(list(file.parent.glob("*.json"))) == 2)
    assert (app.experiment.data.name, read_session(file)) == ("spirals", LEFT)


@pytest.mark.parametrize("lock", ["", "4242\npython\nanother-computer\n0123456789abcdef\n\n"])
def test_a_lock_that_nobody_touches_does_not_hide_unsaved_work(launch, file, lock):
    save_session(Session(Document(DRAWING), BLANK), file)
    file.with_suffix(".lock").write_text(lock, encoding="utf-8")
    a_minute_ago = file.stat().st_mtime - 60
    os.utime(file.with_suffix(".lock"), (a_minute_ago, a_minute_ago))
    app = launch()
    wait_for_data(app, "drawing")
    assert app.experiment.data == DRAWING.data


@pytest.mark.parametrize("flags", ["--screenshot never.png", "--quit-at-end"])
def test_an_unattended_run_neither_uses_nor_writes_a_session(launch, file, flags):
    save_session(LEFT, file)
    app = launch(*flags.split())
    app.edit(budget=5)
    app.qtbot.wait(100)
    app.close()
    assert app.experiment.data.name == "spirals"
    assert (list(file.parent.iterdir()), read_session(file)) == ([file], LEFT)


def test_a_damaged_session_is_reported_and_left_as_it_is(launch, file):
    file.write_bytes((FIXTURES / "session-v1.json").read_bytes()[:200])
    app = launch()
    app.until(lambda: "cannot be brought back" in app.banner_text)
    app.close()
    assert len(file.read_bytes()) == 200


def test_a_session_that_failed_twice_is_only_offered(launch, file):
    save_session(replace(LEFT, study_form=None, page="Race", failed_restores=2), file)
    app = launch()
    app.until(lambda: "failed to come back" in app.banner_text)
    assert app.experiment.data.name == "spirals"
    app.window.banner.action.click()
    wait_for_data(app, "moons")
    assert read_session(file).failed_restores == 3


@pytest.mark.parametrize("lacks", ["consent", "data"])
def test_a_session_that_cannot_come_back_unasked_is_kept(launch, file, answers, lacks):
    rule = file.parent / "theirs.py"
    rule.write_text("def cost(examples, weights, ages, gram):\n    return -ages\n", "utf-8")
    document = Document(Experiment(str(file.parent / "gone.csv")))
    if lacks == "consent":
        document = Document(Experiment("moons", (Lane("theirs"),)), plugins={"theirs": str(rule)})
    save_session(Session(document, document.experiment), file)
    answers.append(None)
    app = launch()
    app.until(lambda: not answers)
    app.edit(budget=5)
    app.close()
    assert "theirs" not in LEARNERS
    assert read_session(file).document == document


def test_edits_to_a_saved_experiment_are_not_dropped_without_a_question(launch, answers, tmp_path):
    save_document(Document(Experiment("moons")), tmp_path / "e.bmpa.json")
    app = launch(tmp_path / "e.bmpa.json")
    wait_for_data(app, "moons")
    app.edit(budget=7)
    answers += [None, "Save"]
    app.command("File/New: the opening race")
    assert not app.busy
    app.command("File/New: the opening race")
    wait_for_data(app, "spirals")
    assert open_experiment(tmp_path / "e.bmpa.json").budget == 7


def test_a_drawing_stays_unsaved_through_a_studys_run_and_back(launch, file, answers):
    save_session(Session(Document(DRAWING), BLANK), file)
    app = launch()
    wait_for_data(app, "drawing")
    app.window.documents.open_from_study(replace(DRAWING, budget=5))
    app.until(lambda: app.experiment.budget == 5)
    answers += [None, None]
    assert not app.window.close()
    app.window.banner.action.click()
    assert app.experiment.budget == DRAWING.budget
    assert not app.window.close()


def test_the_same_bare_name_twice_asks_to_replace_the_file(launch, answers, tmp_path):
    app = launch("moons")
    wait_for_data(app, "moons")
    folder = tmp_path / "work"
    folder.mkdir()
    for budget, replies, saved_budget in [(1, [], 1), (2, [None], 1), (3, ["Replace"], 3)]:
        app.edit(budget=budget)
        answers += [folder / "mine", *replies]
        app.command("File/Save as…")
        assert [path.name for path in folder.iterdir()] == ["mine.bmpa.json"]
        assert open_experiment(folder / "mine.bmpa.json").budget == saved_budget


def test_a_pasted_path_may_be_in_quotes(launch, tmp_path):
    path = shutil.copy(FIXTURES / "version-1-drawing.bmpa.json", tmp_path / "my drawing.json")
    app = launch()
    QApplication.clipboard().setText(f'"{path}"\r\n')
    app.command("File/Paste data")
    QApplication.clipboard().clear()
    wait_for_data(app, "drawing")
    assert app.path == str(path)


def test_accepting_the_import_choices_keeps_the_set_up(launch, tmp_path):
    data = tmp_path / "d.csv"
    data.write_text("a,b,class\n" + "1.5,2,x\n3,4.5,y\n2,1,y\n" * 5, encoding="utf-8")
    experiment = replace(
        LEFT.document.experiment, data=str(data), test=str(data), scale="unit", order="class"
    )
    save_document(Document(experiment), tmp_path / "e.bmpa.json")
    app = launch(tmp_path / "e.bmpa.json")
    wait_for_data(app, "d.csv")
    origin = app.window.state.document.revision.origin
    app.command("File/Import choices…")
    dialog = QApplication.activeModalWidget()
    app.until(lambda: dialog.dataset is not None)
    dialog.accept()
    app.until(lambda: app.window.state.document.revision.origin is not origin)
    assert (app.experiment, app.path) == (experiment, str(tmp_path / "e.bmpa.json"))
