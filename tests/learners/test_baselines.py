import numpy as np
import pytest

from bmpa import DataSource, Event, Experiment, load_plugin, run_experiment
from bmpa.learners.registry import LEARNERS
from bmpa.run.run import Run
from bmpa.run.stream import open_stream
from oracles import baselines
from oracles.streams import create

ORACLES = {"no-change": baselines.no_change, "majority": baselines.majority}


@pytest.mark.parametrize("seed", range(10))
@pytest.mark.parametrize("name", ORACLES)
def test_a_baseline_guesses_as_its_oracle_in_any_chunks(name, seed):
    random = np.random.RandomState(seed)
    y = np.repeat(random.randint(4, size=60), random.randint(1, 4, size=60))
    learner = create(name, np.zeros((1, 2)), classes=4)
    chunks = np.split(y, np.sort(random.randint(len(y), size=8)))
    guesses = [learner.learn(np.zeros((len(part), 2)), part).prediction for part in chunks]
    assert np.concatenate(guesses).tolist() == ORACLES[name](y.tolist())


def test_the_windows_baselines_are_these_learners():
    events = [Event("drift", 200, 1), Event("noise", 300, 20)]
    stream = open_stream(Experiment("room", list(ORACLES), limit=3000, holdout=0.2, events=events))
    no_change, majority = (Run(stream, stream.experiment.plan(x)) for x in stream.experiment.lanes)
    no_change.finish()
    majority.finish()
    assert (no_change.trace.mistakes == stream.no_change_mistakes).all()
    assert (majority.trace.mistakes == stream.majority_mistakes).all()
    steps = np.array([100, 200, 201, 3000])
    errors = [majority.holdout_error(majority.learner_at(step)) for step in steps]
    assert stream.majority_holdout_errors(steps) == pytest.approx(errors)


@pytest.mark.parametrize(
    ("data", "order", "persist"),
    [
        ("room", None, True),
        ("room", "shuffle", False),
        ("weather", None, False),
        ("vehicle", "class", True),
        (DataSource("drawing"), None, False),
    ],
)
def test_labels_persist_where_no_change_clearly_beats_the_majority(data, order, persist):
    assert open_stream(Experiment(data, order=order)).labels_persist == persist


@pytest.mark.parametrize("length", [10, 30, 1000])
def test_luck_is_not_taken_for_persistence(length):
    streams = [open_stream(Experiment(DataSource("moons", length), seed=s)) for s in range(50)]
    assert not any(stream.labels_persist for stream in streams)


def test_a_plugin_may_have_the_name_of_a_baseline(tmp_path):
    file = tmp_path / "majority.py"
    file.write_text(
        "class Learner:\n"
        "    def predict_one(self, x): return 3\n"
        "    def learn_one(self, x, y): pass\n"
    )
    name = load_plugin(file).name
    try:
        theirs, ours = run_experiment(Experiment("vehicle", [name, "majority"], limit=50))
    finally:
        del LEARNERS[name]
    assert set(theirs.predictions) == {"van"} != set(ours.predictions)
