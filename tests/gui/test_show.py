"""`bmpa.show` opens the window in a process of its own."""

import sys

import pytest

import bmpa
from bmpa import BmpaError, Experiment, Lane
from bmpa.adapters import show
from bmpa.learners.registry import OPENING_LEARNERS
from bmpa.learners.user.plugin import example_plugin
from bmpa_gui.app.startup import what_to_open
from bmpa_gui.main import parse
from oracles.streams import clouds

X, Y = clouds(100)


@pytest.fixture(autouse=True)
def _own_folders(tmp_path, monkeypatch):
    monkeypatch.setattr("platformdirs.user_data_path", lambda *_, **__: tmp_path)
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path))


def test_the_window_races_a_notebooks_own_learner_after_show_has_returned(monkeypatch, tmp_path):
    class Last:
        label = None

        def predict_one(self, x):
            return self.label

        def learn_one(self, x, y):
            self.label = y

    start = show.start_module
    picture = tmp_path / "window.png"
    flags = ["--play", "--quit-at-end", f"--screenshot={picture}"]
    monkeypatch.setattr(show, "start_module", lambda *given: start(*given, *flags))
    process = bmpa.show(Experiment((X, Y), [Lane(), Lane(Last())]))
    try:
        assert process.returncode is None
        assert process.wait(300) == 0 and picture.exists()
    finally:
        process.kill()


@pytest.fixture
def opened(monkeypatch, tmp_path):
    """Return a function that calls `show`, and gives what the window would then open."""

    class StandIn:
        def __init__(self, module, *flags):
            self.flags = flags
            self.stdin = (tmp_path / "sent").open("wb")
            (tmp_path / "answer").write_text(show.READY)
            self.stdout = (tmp_path / "answer").open("rb")

    def opened(*arguments):
        args = parse(bmpa.show(*arguments).flags)
        args.pickled_request = (tmp_path / "sent").read_bytes()
        return what_to_open(args)

    monkeypatch.setattr(show, "start_module", StandIn)
    return opened


def test_arrays_get_the_opening_race_and_are_kept_only_once(opened, tmp_path):
    experiment = opened(X, Y).document.experiment
    assert tuple(lane.learner for lane in experiment.lanes) == OPENING_LEARNERS
    assert opened((X, Y)).document.experiment == experiment
    assert len(list(tmp_path.glob("shown-*/*.npz"))) == 1


def test_an_experiment_arrives_whole_with_its_plugin_and_has_no_file_to_save_to(opened):
    rule = bmpa.load_plugin(example_plugin()).name
    lanes = [Lane("bmpa-s", {"cap": 0.5}), Lane(rule)]
    experiment = Experiment((X[:80], Y[:80]), lanes, budget=7, seed=3, test=(X[80:], Y[80:]))
    expected = bmpa.run_experiment(experiment)
    content = opened(experiment)
    assert content.path is None
    bmpa.load_plugin(example_plugin())  # the window would run it only in a child process
    results = bmpa.run_experiment(content.document.experiment)
    for result, wanted in zip(results, expected, strict=True):
        assert result.trace.equals(wanted.trace) and result.holdout_error == wanted.holdout_error


@pytest.mark.skipif(sys.platform != "linux", reason="the other systems always have a display")
def test_without_a_display_it_says_so(monkeypatch):
    for name in ("QT_QPA_PLATFORM", "DISPLAY", "WAYLAND_DISPLAY"):
        monkeypatch.delenv(name, raising=False)
    with pytest.raises(BmpaError, match="cannot open the window: there is no display"):
        bmpa.show(X, Y)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([X], "needs the labels too"),
        (["nothing.csv"], "no file or data set is called"),
        ([Experiment("moons", ["bmpa"])], "no learner 'bmpa'"),
        ([Experiment("moons"), Y], "an Experiment alone"),
    ],
)
def test_what_cannot_be_shown_is_refused_in_the_program(opened, arguments, message):
    with pytest.raises(BmpaError, match=message):
        opened(*arguments)
