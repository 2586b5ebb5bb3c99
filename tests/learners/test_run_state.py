"""What a user's code keeps outside its model, and the modules beside a plugin."""

import pickle
import sys
from unittest import mock

import pytest
from numpy.testing import assert_array_equal

from bmpa import DataSource, Experiment, Lane, load_plugin, run_experiment
from bmpa.learners.user.plugin import register_plugin
from bmpa.run.results import finish_lane
from bmpa.run.run import Run
from bmpa.run.stream import open_stream
from bmpa.study.trial_planner import TrialPlanner

SPIRALS = DataSource("spirals", 300)
# A learner that looks each example up among those that it has seen, and so is sure on a second run.
LEARNER = """
{top}
class Learner:
    {body}
    def predict_one(self, x):
        return dict({seen}).get(x[0])
    def learn_one(self, x, y):
        {seen}.append((x[0], y))
"""
PLACES = {
    "class": ("", "seen = []", "self.seen"),
    "made late": (
        "",
        "def __init__(self): Learner.seen = getattr(Learner, 'seen', [])",
        "self.seen",
    ),
    "module": ("SEEN = []", "", "SEEN"),
    "default": ("", "def __init__(self, seen=[]): self.seen = seen", "self.seen"),
    "closure": ("get = (lambda seen: lambda: seen)([])", "", "get()"),
    "alias": ("SEEN = []", "def __init__(self): self.seen = SEEN", "self.seen"),
    "beside": ("import notes", "", "notes.SEEN"),
    "from beside": ("from notes import SEEN", "", "SEEN"),
    "package": ("import shelf.notes", "", "shelf.notes.SEEN"),
    "imported late": ("def get():\n    import notes\n    return notes.SEEN", "", "get()"),
}
RULE = "def cost(examples, weights, ages, gram):\n    "


def write(folder, **texts):
    for name, text in texts.items():
        file = folder / f"{name.replace('__', '/')}.py"
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(text, encoding="utf-8")
    return file


def run_of(lane):
    stream = open_stream(Experiment(SPIRALS, [lane], budget=5))
    return Run(stream, stream.experiment.plan(stream.experiment.lanes[0]), 10**7)


def check_that_it_starts_afresh(lane):
    first, second = run_of(lane), run_of(lane)
    for run in (first, second):
        run.finish()
        assert not run.trace.record.prediction.any()
    assert 300 * 11 < first.learner.memory_bytes() < 300 * 20
    first.seek(260)  # from the checkpoint at 256
    x, y = first.stream.x, first.stream.y
    assert not first.learner.copy().learn(x[260:], y[260:]).prediction.any()
    assert_array_equal(first.learner.scores(x[:260]).argmax(axis=1), y[:260])


@pytest.mark.parametrize("place", PLACES)
def test_what_a_plugin_keeps_anywhere_belongs_to_one_run_and_counts(tmp_path, place):
    top, body, seen = PLACES[place]
    text = LEARNER.format(top=top, body=body, seen=seen)
    file = write(tmp_path, notes="SEEN = []", shelf__notes="SEEN = []", mine=text)
    check_that_it_starts_afresh(load_plugin(file).name)


@pytest.mark.parametrize("as_object", [False, True])
def test_the_same_holds_for_a_class_from_python(as_object):
    class Looker:
        seen = []  # noqa: RUF012 (the slip under test)

        def predict_one(self, x):
            return dict(self.seen).get(x[0])

        def learn_one(self, x, y):
            self.seen.append((x[0], y))

    check_that_it_starts_afresh(Lane(Looker() if as_object else Looker))
    assert Looker.seen == []


def test_a_learner_keeps_its_classes_list_through_a_pickle(tmp_path):
    text = LEARNER.format(top="", body="seen = []", seen="self.seen")
    run = run_of(load_plugin(write(tmp_path, mine=text)).name)
    run.finish()
    scores = pickle.loads(pickle.dumps(run.learner)).scores(run.stream.x)
    assert_array_equal(scores.argmax(axis=1), run.stream.y)
    check_that_it_starts_afresh("mine")


def test_a_constant_costs_no_bytes(tmp_path):
    def size(top, seen):
        text = LEARNER.format(top=top, body="def __init__(self): self.seen = []", seen=seen)
        load_plugin(write(tmp_path, mine=text))
        return run_experiment(Experiment(SPIRALS, ["mine"]))[0].memory_bytes

    table = "TABLE = {str(n): [n] for n in range(1000)}"
    assert size(table, "(TABLE and self.seen)") == size("", "self.seen")


@pytest.mark.parametrize(
    "text",
    [
        f"calls = 0\n{RULE}global calls; calls += 1; return ages * (calls % 7 - 3)",
        f"from random import random\n{RULE}return [random() for _ in ages]",
        f"import numpy as np\nrng = np.random.default_rng(0)\n{RULE}return rng.random(len(ages))",
    ],
    ids=["counter", "global generator", "own generator"],
)
def test_a_rule_gives_the_same_run_each_time_and_after_going_back(tmp_path, text):
    name = load_plugin(write(tmp_path, mine=text)).name
    first, second = run_of(name), run_of(name)
    first.finish()
    for step in (100, 10, 290, 260, 300):
        second.seek(step)
    assert_array_equal(first.trace.record.removed, second.trace.record.removed)
    assert len(set(first.trace.record.slot)) > 3


def test_two_plugins_each_import_the_settings_beside_them(tmp_path):
    rule = f"from settings import SIGN\n{RULE}import settings; return SIGN * settings.SIZE * ages"
    load_plugin(write(tmp_path / "ann", settings="SIGN = -1; SIZE = 1", ann=rule))
    load_plugin(write(tmp_path / "bob", settings="SIGN = 1; SIZE = 1", bob=rule))
    ann, bob, oldest = run_experiment(Experiment(SPIRALS, ["ann", "bob", "bmpa-o"], budget=5))
    assert ann.mistakes == oldest.mistakes != bob.mistakes
    assert "settings" not in sys.modules


def test_a_child_process_runs_the_modules_as_they_were_loaded(tmp_path):
    rule = f"import random, numpy\nfrom settings import SIGN\n{RULE}return SIGN * ages"
    never = "raise SystemExit"  # What is installed comes before a file of its name.
    register_plugin(write(tmp_path, random=never, numpy=never, settings="SIGN = -1", mine=rule))
    write(tmp_path, settings="SIGN = 1")
    stream = open_stream(Experiment(SPIRALS, budget=5))
    mine, oldest = (
        finish_lane(stream, stream.experiment.plan(Lane(n))) for n in ("mine", "bmpa-o")
    )
    assert mine[0].mistakes == oldest[0].mistakes


@pytest.mark.parametrize("folder", ["", "elsewhere"])
@pytest.mark.parametrize("kind", [f"{RULE}return ages", "def Learner(): pass"])
def test_a_studys_key_follows_the_modules_that_a_plugin_imports(
    tmp_path, monkeypatch, kind, folder
):
    def key(constant):
        write(tmp_path / folder, deep__down=constant, settings="from deep.down import K")
        monkeypatch.syspath_prepend(tmp_path / "elsewhere")
        with mock.patch.dict(sys.modules):
            load_plugin(write(tmp_path, mine=f"from settings import K\n{kind}"))
        return TrialPlanner().trial(Experiment(SPIRALS, ["mine"])).key

    assert key("K = 1") == key("K = 1") != key("K = 2")
