import os
import threading

import pytest
from PySide6.QtWidgets import QWidget

from bmpa.data.dataset import DataSource
from bmpa.errors import Cancelled
from bmpa.learners.user.plugin import register_plugin
from bmpa.run.experiment import Experiment, Lane
from bmpa.run.stream import open_stream
from bmpa.study.bound import compute_bounds
from bmpa_gui.study import bound_dialog
from bmpa_gui.widgets.theme import theme
from driver import PATIENCE
from study_driver import BoundDriver


@pytest.fixture
def open_dialog(qtbot):
    """Return a function that opens the dialog for a lane, and returns its driver."""
    theme.apply()
    parent = QWidget()
    qtbot.addWidget(parent)

    def open_for(source, lane, **options):
        experiment = Experiment(source, (lane,), **options)
        dialog = bound_dialog.BoundDialog(open_stream(experiment), lane, experiment, "Lane", parent)
        dialog.show()
        return BoundDriver(dialog, qtbot)

    return open_for


@pytest.mark.parametrize(
    ("source", "lane", "kernel", "words"),
    [
        (DataSource("spirals", 300), Lane("bmpa-o", {"budget": 5}), "gaussian", "says nothing"),
        (DataSource("moons", 600, 0.0), Lane("mpa"), "gaussian", "promises at most"),
        (DataSource("moons", 1), Lane("bmpa-s"), "polynomial", "The lane makes"),
        (DataSource("moons", 50), Lane("bmpa-s"), "polynomial", "R² / k(x, x)"),
        (DataSource("moons", 50), Lane("bmpa-s", {"cap": 1}), "gaussian", "with a cap"),
    ],
)
def test_it_says_what_the_bound_is_worth(open_dialog, source, lane, kernel, words):
    dialog = open_dialog(source, lane, kernel=kernel)
    dialog.wait()
    assert words in dialog.text
    dialog.point_at_charts()
    if dialog.bounds:
        dialog.choose_comparator("Tightest bound")
        assert dialog.rate_curves[0].values[-1] == dialog.bounds.tightest.rate
        assert len(dialog.term_curves) == 3
        dialog.point_at_charts()
    dialog.close()


def test_its_two_charts_zoom_together(open_dialog):
    dialog = open_dialog(DataSource("moons", 200), Lane("bmpa-s"))
    dialog.wait()
    dialog.point_at_charts()
    (start, stop), terms = dialog.zoom_rates()
    assert stop - start == pytest.approx(200 * 0.8**3)
    assert terms == pytest.approx((start, stop))
    dialog.close()


def test_closing_stops_the_work_at_its_next_report_of_progress(qtbot, open_dialog, monkeypatch):
    closed = threading.Event()
    reports = []
    endings = []

    def compute_with_a_pause(stream, plan, progress):
        """Do the real work, but wait in its first report of progress until the dialog is closed."""

        def pause_and_report(fraction):
            reports.append(fraction)
            closed.wait()
            progress(fraction)

        try:
            compute_bounds(stream, plan, pause_and_report)
            endings.append("finished")
        except Cancelled:
            endings.append("cancelled")
            raise

    monkeypatch.setattr(bound_dialog, "compute_bounds", compute_with_a_pause)
    dialog = open_dialog(DataSource("spirals", 5_000), Lane("mpa"))
    qtbot.waitUntil(lambda: bool(reports), timeout=PATIENCE)
    dialog.close()
    closed.set()
    qtbot.waitUntil(lambda: bool(endings), timeout=PATIENCE)
    assert endings == ["cancelled"]
    assert len(reports) == 1
    assert reports[0] < 0.5


def test_a_users_rule_gets_its_bound_from_another_process(open_dialog, tmp_path):
    pids = tmp_path / "pids"
    source = (
        "import os\n"
        f"with open({str(pids)!r}, 'a') as file: print(os.getpid(), file=file)\n"
        "def cost(examples, weights, ages, gram): return -ages\n"
    )
    (tmp_path / "mine.py").write_text(source, encoding="utf-8")
    register_plugin(tmp_path / "mine.py")
    dialog = open_dialog(DataSource("moons", 50), Lane("mine"), budget=5)
    dialog.wait()
    assert dialog.bounds and dialog.bounds.least_loss.holds, dialog.text
    assert str(os.getpid()) not in pids.read_text(encoding="utf-8").split()
    dialog.close()


def test_the_command_opens_it_only_for_a_lane_that_has_one(app):
    app.open(Experiment(DataSource("moons", 100), (Lane("bmpa-s"), Lane("rbp"))))
    app.settle()
    app.set_focus(1)
    app.command("Lanes/Mistake bound…")
    assert BoundDriver.all_in(app) == []
    assert "has no mistake bound" in app.banner_text
    app.set_focus(0)
    app.command("Lanes/Mistake bound…")
    (dialog,) = BoundDriver.all_in(app)
    dialog.wait()
    assert "The lane makes" in dialog.text
