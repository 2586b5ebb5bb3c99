import pytest

from bmpa.data.dataset import DataSource
from bmpa.data.defaults import default_gamma
from bmpa.data.read_options import ReadOptions
from bmpa.run.experiment import Experiment
from bmpa.study.grid import Study
from bmpa_gui.importing.import_dialog import ImportDialog


def table(rows):
    lines = [f"{i},{i * 37 % 101 * 9.5},{'ab'[i % 3 % 2]}\n" for i in range(rows)]
    return "run,size,class\n" + "".join(lines)


@pytest.fixture
def path(tmp_path):
    path = tmp_path / "sizes.csv"
    path.write_text(table(30))
    return path


def test_a_changed_file_is_announced_until_it_is_reloaded(app, path):
    app.open(Experiment(path))
    app.settle()
    app.edit(budget=7)
    app.settle()
    banner = app.window.file_watcher.banner
    draft = path.with_name("draft")
    draft.write_text(table(50))
    draft.replace(path)
    app.until(banner.isVisible)
    assert "sizes.csv has changed" in banner.words.text()
    assert len(app.settle().stream) == 30
    banner.dismiss.click()
    app.window.show_page("Study")
    assert banner.isVisible()

    banner.action.click()
    app.until(lambda: len(app.settle().stream) == 50)
    assert banner.isHidden()
    document = app.window.state.document
    assert (document.experiment.budget, document.saved_experiment.budget) == (7, 100)

    path.unlink()
    app.until(lambda: banner.isVisible() and "no longer" in banner.words.text())
    path.write_text(table(50))
    app.until(banner.isHidden)


@pytest.mark.parametrize("changed", ["sizes.csv", "test.csv"])
def test_a_study_of_a_changed_file_waits_for_the_reload(app, path, changed):
    test = path.with_name("test.csv")
    test.write_text(table(20))
    app.open(Experiment(path, test=test))
    app.settle()
    path.with_name(changed).write_text(table(50))
    app.window.show_page("Study")
    page = app.window.pages["Study"]
    page.run_study(Study(app.experiment, repeats=1))
    app.until(lambda: not page.running)
    assert f"{changed} has changed since the lanes read it" in page.problem.text()
    assert page.views.snapshot is None

    banner = app.window.file_watcher.banner
    app.until(banner.isVisible)
    before = app.settle().stream
    banner.action.click()
    app.until(lambda: app.settle().stream is not before)
    page.run()
    app.until(lambda: not page.running)
    assert (page.problem.text(), page.views.snapshot.results.finished) == ("", 1)


def test_a_default_gamma_follows_the_scaling_and_a_chosen_one_stays(app, path):
    app.open(Experiment(path))
    before = app.settle()
    document = app.window.state.document
    app.window.sidebar.controls["scale"].changed.emit("none")
    after = app.settle().experiment
    assert after.gamma == default_gamma(before.stream.dataset, "none") < before.experiment.gamma
    document.undo_stack.undo()
    assert document.experiment == before.experiment
    app.edit(gamma=3.0)
    app.window.sidebar.controls["scale"].changed.emit("none")
    assert (app.settle().experiment.scale, document.experiment.gamma) == ("none", 3.0)


def test_tick_boxes_in_the_preview_overrule_what_is_left_out(qtbot, path):
    dialog = ImportDialog(DataSource(str(path), reading=ReadOptions(ignore=("2",))))
    qtbot.addWidget(dialog)
    dialog.show()

    def click(name):
        qtbot.waitUntil(dialog.progress.isHidden, timeout=30_000)
        dialog.rows.tick_boxes[name].click()
        qtbot.waitUntil(dialog.progress.isHidden, timeout=30_000)

    click("size")  # the file was refused, as no feature was left
    assert dialog.dataset.feature_names == ("size",)
    assert "a counter" in dialog.rows.tick_boxes["run"].toolTip()
    click("run")
    click("size")
    assert dialog.dataset.feature_names == ("run",)
    assert dialog.source.reading == ReadOptions(keep=("run",), ignore=("size",))
