from dataclasses import replace

from bmpa import run_experiment
from bmpa.data.dataset import DataSource
from bmpa.formats.experiment_file import save_experiment


def test_ctrl_z_takes_back_ctrl_n_a_removed_lane_and_a_whole_drag(app):
    app.choose_data("vehicle")
    app.settle()
    at_first = app.seek(300).experiment
    app.drag_slider("budget", [2, 3, 1])
    dragged = app.settle().experiment
    app.set_focus(0)
    app.press("Ctrl+Backspace")
    shortened = app.settle().experiment
    app.press("Ctrl+N")
    assert (app.settle().experiment.data.name, app.step) == ("spirals", 0)
    assert app.menu_items("Edit")[0].text() == "Undo opening an experiment"
    for expected in (shortened, dragged, at_first):
        app.press("Ctrl+Z")
        frame = app.settle()
        assert (frame.experiment, frame.step) == (expected, 300)
    results = run_experiment(replace(at_first, limit=300))
    assert [lane.frame.trace.mistakes[300] for lane in frame.lanes] == [r.mistakes for r in results]
    assert (app.colour_indices, app.control("budget").value) == ((0, 1, 2), 20)
    app.press("Ctrl+Shift+Z")
    assert app.settle().experiment == dragged != at_first


def test_an_edit_that_cannot_run_is_not_kept_for_undo(app):
    app.edit(budget=30)
    app.settle()
    app.edit(data=DataSource("spirals", length=10**9, noise=0.0))
    app.until(lambda: app.banner_text)
    app.settle()
    app.press("Ctrl+Z")
    assert app.settle().experiment.budget == 20


def test_undoing_back_to_a_file_that_has_gone_says_so_and_changes_nothing(app, tmp_path):
    data = tmp_path / "gone.csv"
    data.write_text("a,b,kind\n" + "1.5,2,x\n3,4.5,y\n" * 5, encoding="utf-8")
    save_experiment(replace(app.experiment, data=str(data)), tmp_path / "e.json")
    app.open_file(tmp_path / "e.json")
    app.settle()
    app.choose_data("moons")
    moons = app.settle().experiment
    data.unlink()
    app.press("Ctrl+Z")
    app.until(lambda: "gone.csv" in app.banner_text)
    assert (app.settle().experiment, app.path) == (moons, None)


def test_in_a_lesson_undo_takes_back_a_change_but_never_the_page(app):
    before = app.experiment
    app.open_lesson("curse")
    page = app.settle().experiment
    app.edit(gamma=2)
    for _ in range(3):
        app.press("Ctrl+Z")
        assert (app.settle().experiment, app.view.in_lesson) == (page, True)
    app.press("Ctrl+L")
    app.press("Ctrl+Z")
    assert (app.settle().experiment, app.view.in_lesson) == (before, False)
