"""Lanes made of an object with predict_one and learn_one: River's, a plugin's or a program's."""

import json
import pickle
import queue
import random
import sys
from collections import Counter, defaultdict

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal
from river import compose, ensemble, forest, linear_model, naive_bayes, neighbors, tree

from bmpa import (
    BmpaError,
    DataSource,
    Experiment,
    Lane,
    load_plugin,
    open_experiment,
    run_experiment,
    save_experiment,
)
from bmpa.cli.main import main
from bmpa.learners.registry import spec_of
from bmpa.learners.user import plugin_process, river_models
from bmpa.learners.user.plugin import example_plugin, register_plugin
from bmpa.pictures.data_map import Box
from bmpa.pictures.downsampled_trace import DownsampledTrace
from bmpa.pictures.region_search import predicted_regions
from bmpa.run.results import finish_lane
from bmpa.run.run import Run
from bmpa.run.stream import open_stream
from bmpa.study.trial_planner import TrialPlanner
from bmpa.study.trials import run_trial

TREE = "river:tree.HoeffdingTreeClassifier"
SPIRALS = DataSource("spirals", 600)
BLANK = "class Learner:\n    def learn_one(self, x, y): pass\n    def predict_one(self, x):"


class Majority:
    def __init__(self):
        self.counts = Counter()
        self.unused = defaultdict(lambda: 0)  # which `pickle` alone would refuse

    def predict_one(self, x):
        return max(self.counts, key=self.counts.get, default=None)

    def learn_one(self, x, y):
        self.counts[y] += 1


class Guesser:
    """Draws from both global generators and from its own, also when it predicts."""

    def __init__(self):
        self.seed = None
        self.draws = np.random.default_rng()

    def predict_one(self, x):
        return (random.randrange(3) + np.random.randint(3) + self.draws.integers(3)) % 3

    def learn_one(self, x, y):
        pass


class Pruner(Majority):
    """Stores two examples in three, and drops every other one when it is over budget."""

    def __init__(self, budget=100):
        super().__init__()
        self.budget = budget
        self.kept = []

    def learn_one(self, x, y):
        if self.counts.total() % 3:
            self.kept.append(self.counts.total())
        elif len(self.kept) >= self.budget - 1:
            del self.kept[::2]
        super().learn_one(x, y)

    def stored(self):
        return self.kept


def run_of(lane, data=SPIRALS, **settings):
    stream = open_stream(Experiment(data, [lane], **settings))
    return Run(stream, stream.experiment.plan(stream.experiment.lanes[0]), 10**7)


def predictions_of(lane, **settings):
    run = run_of(lane, **settings)
    run.finish()
    return run.trace.record.prediction


def predictions_by_itself(model, stream):
    found = []
    for row, label in zip(stream.x.tolist(), stream.y.tolist(), strict=True):
        found.append(model.predict_one(dict(enumerate(row))) or 0)
        model.learn_one(dict(enumerate(row)), label)
    return found


@pytest.fixture
def plugin(tmp_path):
    def plugin(text, load=load_plugin):
        (tmp_path / "mine.py").write_text(text, encoding="utf-8")
        return load(tmp_path / "mine.py").name

    return plugin


@pytest.mark.parametrize(
    ("name", "params", "model"),
    [
        (
            TREE,
            {"grace_period": "20", "tau": 1, "max_depth": "3", "split_criterion": "gini"},
            tree.HoeffdingTreeClassifier(20, 3, "gini", tau=1.0),
        ),
        (
            "river:forest.ARFClassifier",
            {"n_models": 2, "max_features": "None", "disable_weighted_vote": "on"},
            forest.ARFClassifier(2, None, disable_weighted_vote=True, seed=5),
        ),
        (
            "river:ensemble.BaggingClassifier",
            {"model": f"{TREE}(grace_period=30, tau=1)", "n_models": 2, "seed": 9},
            ensemble.BaggingClassifier(tree.HoeffdingTreeClassifier(30, tau=1), 2, seed=9),
        ),
        (
            "river:ensemble.VotingClassifier",
            {"models": f"[{TREE}(tau=1, max_depth=2), river:naive_bayes.GaussianNB]"},
            ensemble.VotingClassifier(
                [tree.HoeffdingTreeClassifier(tau=1, max_depth=2), naive_bayes.GaussianNB()]
            ),
        ),
    ],
    ids=["tree", "forest", "bagging", "voting"],
)
def test_a_river_lane_predicts_as_river_does_by_itself(name, params, model):
    run = run_of(Lane(name, params), seed=5)
    run.finish()
    assert run.trace.record.prediction.tolist() == predictions_by_itself(model, run.stream)


@pytest.mark.parametrize(
    "name",
    [
        "river:os.system",
        "river:tree",
        "river:..os.PathLike",
        "river:datasets.Phishing",
        "river:tree.HoeffdingTreeRegressor",
        "river:base.Classifier",
        "river:tree.Missing",
        "river:tree.hoeffding_tree.collections.Counter",
        f"{TREE}()",
    ],
)
def test_a_saved_file_can_name_only_rivers_own_classifiers(tmp_path, name):
    bagging = {"learner": "river:ensemble.BaggingClassifier", "params": {"model": f"{name}(a)"}}
    for lane in ({"learner": name}, bagging):
        content = {"data": "moons", "lanes": [lane]}
        text = json.dumps({"format": "bmpa-experiment", "version": 1, "experiment": content})
        (tmp_path / "e.json").write_text(text, encoding="utf-8")
        with pytest.raises(BmpaError, match=r"River|as in river:"):
            run_experiment(open_experiment(tmp_path / "e.json"))


@pytest.mark.parametrize(
    ("lane", "message"),
    [
        (Lane(TREE, {"depth": 3}), "no parameter 'depth' .*max_depth"),
        (Lane(TREE, {"grace_period": "long"}), "grace_period must be a number"),
        (Lane("river:ensemble.BaggingClassifier"), "its parameter model needs a value"),
        (Lane("river:linear_model.LogisticRegression"), "only two classes .* has 3"),
    ],
)
def test_a_river_lane_that_cannot_run_says_why(lane, message):
    with pytest.raises(BmpaError, match=message):
        run_of(lane)


def test_a_keyword_cannot_be_an_object():
    with pytest.raises(BmpaError, match="give the Lane the whole model"):
        Lane(TREE, {"splitter": object()})


def test_without_river_the_message_says_to_install_it(monkeypatch):
    monkeypatch.setattr(river_models, "is_river_installed", lambda: False)
    with pytest.raises(BmpaError, match="pip install river"):
        spec_of(TREE)


def test_rivers_own_gamma_is_not_the_kernels():
    experiment = Experiment("moons", gamma=16)
    assert "gamma" not in experiment.plan(Lane("river:tree.SGTClassifier")).params


def test_a_lane_takes_a_copy_of_the_object_and_none_is_the_first_class():
    model = Majority()
    experiment = Experiment(SPIRALS, [Lane(model), model])
    model.learn_one({}, 2)
    first, second = run_experiment(experiment)
    assert model.counts == {2: 1}
    stream = open_stream(experiment)
    expected = [stream.classes[number] for number in predictions_by_itself(Majority(), stream)]
    assert first.predictions.tolist() == second.predictions.tolist() == expected
    assert (first.learner, first.predictions[0]) == ("Majority", stream.classes[0])
    assert Lane(model).learner == "Majority-2"


def test_what_is_no_learner_is_refused_and_an_object_is_not_saved(tmp_path):
    with pytest.raises(BmpaError, match="predict_one and learn_one, not int"):
        Lane(3)
    model = Majority()
    with pytest.raises(BmpaError, match="a file cannot hold the lane Majority"):
        save_experiment(Experiment("moons", [model]), tmp_path / "e.json")
    model.rows = (row for row in ())
    with pytest.raises(BmpaError, match="must pickle"):
        Lane(model)


@pytest.mark.parametrize(
    "model",
    [
        Guesser,
        forest.ARFClassifier(2),
        neighbors.KNNClassifier(engine=neighbors.SWINN(5, warm_up=30)),
    ],
    ids=["guesser", "forest", "knn"],
)
def test_a_run_depends_on_its_seed_and_not_on_jumps_or_pictures(model):
    data = DataSource("spirals", 300)
    outside = random.getstate(), np.random.get_state()[1].tolist()
    straight = predictions_of(model, data=data)
    run = run_of(model, data)
    for step in (40, 270, 10, 280, 260, 300):
        run.seek(step)
        run.learner.scores(run.stream.x[:3])
    assert_array_equal(run.trace.record.prediction, straight)
    run.seek(265)
    replayed = run.learner.learn(run.stream.x[265:], run.stream.y[265:])
    assert_array_equal(replayed.prediction, straight[265:])
    assert (random.getstate(), np.random.get_state()[1].tolist()) == outside


def test_another_seed_gives_other_draws():
    order = {"data": "vehicle", "order": "file"}
    assert (predictions_of(Guesser, **order) != predictions_of(Guesser, seed=1, **order)).any()


@pytest.mark.parametrize("pruning", [False, True])
def test_the_membership_chart_follows_what_the_learner_says_it_stores(pruning):
    name = Pruner if pruning else load_plugin(example_plugin("forgetful")).name
    run = run_of(name, DataSource("spirals", 200), budget=8)
    stored = []
    for _ in range(200):
        run.advance(1)
        with run.learner._state.reading() as model:
            stored.append(sorted(model.stored()))
    occupants = DownsampledTrace(run.trace, 200, 8).membership(200).occupants
    assert [sorted(column[column >= 0]) for column in occupants.T] == stored


def test_the_size_is_that_of_the_numbers_and_not_of_code_or_generators():
    model = Guesser()
    model.draws = random.Random()
    model.numbers = np.zeros(1000)
    assert 8000 < run_of(model).learner.memory_bytes() < 8300


def test_a_users_learner_gets_the_largest_budget_that_fits_and_a_tree_goes_over():
    name = load_plugin(example_plugin("forgetful")).name
    mine, grown = run_experiment(Experiment(SPIRALS, [name, forest.AMFClassifier(1)], memory=2000))
    assert (mine.params["budget"], mine.over_memory_at) == (2000 // 32, None)
    assert mine.mistake_rate < 0.2
    assert 0 < grown.over_memory_at < 600


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("class Learner: pass", r"must have the method predict_one\(x\)"),
        (BLANK + " return 1 / 0", "line 3: ZeroDivisionError"),
        (BLANK + " return 'a'", "a class from 0 to 2, .* not 'a'"),
        (BLANK + " return -1", "not -1"),
        (BLANK + " return 0.5", "not 0.5"),
        (BLANK + " pass\n    def __init__(self, size): pass", "size needs a value"),
        (BLANK + " pass\n    def stored(self): return [7]", "returned 7 after example 0"),
        (BLANK + " pass\n    def memory_bytes(self): pass", "must return a number, not None"),
    ],
)
def test_a_faulty_plugin_is_named_with_its_fault(plugin, text, message):
    with pytest.raises(BmpaError, match=rf"^mine\.py.*{message}"):
        run_experiment(Experiment(SPIRALS, [plugin(text)]))


def test_a_looping_learner_is_stopped_in_its_own_process(plugin, monkeypatch):
    lane = Lane(plugin(BLANK + "\n        while True: pass", register_plugin))
    monkeypatch.setattr(plugin_process, "RULE_SECONDS", 1.0)
    stream = open_stream(Experiment(SPIRALS, [lane]))
    with pytest.raises(BmpaError, match=r"^mine\.py, line 4: the learner was stopped"):
        finish_lane(stream, stream.experiment.plan(lane))


def test_the_command_line_passes_keywords_to_river(capsys):
    flags = ["--learner", TREE, "--param", "grace_period=20", "--limit", "600", "--json"]
    main(["run", "spirals", *flags])
    model = tree.HoeffdingTreeClassifier(grace_period=20)
    (expected,) = run_experiment(Experiment("spirals", [model], limit=600))
    assert json.loads(capsys.readouterr().out)["mistakes"] == expected.mistakes


def test_a_studys_key_changes_with_the_state_and_with_any_of_the_users_code(
    plugin, tmp_path, monkeypatch
):
    def key(lane):
        return TrialPlanner().trial(Experiment(SPIRALS, [lane])).key

    def key_with_helper(text):
        (tmp_path / "elsewhere" / "lane_helper.py").write_text(text, encoding="utf-8")
        monkeypatch.delitem(sys.modules, "lane_helper", raising=False)
        return key(plugin("from lane_helper import ANSWER\n" + BLANK + " return ANSWER"))

    (tmp_path / "elsewhere").mkdir()
    monkeypatch.syspath_prepend(tmp_path / "elsewhere")
    assert key_with_helper("ANSWER = 0") == key_with_helper("ANSWER = 0")
    assert key_with_helper("ANSWER = 0") != key_with_helper("ANSWER = 1 + 1")
    weak, strong = (linear_model.SoftmaxRegression(l2=l2) for l2 in (0, 1))
    assert key(weak) == key(linear_model.SoftmaxRegression(l2=0)) != key(strong)
    assert key(Lane(TREE, {"tau": 1})) != key(TREE)


def test_an_object_of_a_class_that_cannot_be_imported_runs_in_a_child_process():
    lane = Lane(Majority())
    stream = open_stream(Experiment(SPIRALS, [lane]))
    summary, *_ = finish_lane(stream, stream.experiment.plan(lane))
    assert summary.mistakes == run_experiment(stream.experiment)[0].mistakes


def test_a_learner_from_a_child_process_runs_no_code_when_it_is_unpickled(plugin, tmp_path):
    learner = run_of(plugin(BLANK + " return 1")).learner
    sent = pickle.dumps(learner)
    del sys.modules["bmpa_rule_mine"]
    assert pickle.loads(sent).steps == 0


def test_the_regions_are_found_by_asking_only_near_their_boundaries(monkeypatch):
    asked = queue.SimpleQueue()  # A run would get its own copy of a list.

    class Disc(Majority):
        def predict_one(self, x):
            asked.put(x)
            return x[0] ** 2 + x[1] ** 2 < 0.5

    monkeypatch.setattr("bmpa.pictures.region_search._SECONDS_PER_CELL", np.inf)
    monkeypatch.setattr("bmpa.pictures.region_search._FIRST_ROUND_SECONDS", np.inf)
    regions = predicted_regions(run_of(Disc).learner, Box(-1, -1, 2, 2), (264, 264))
    centres = (np.arange(264) + 0.5) / 132 - 1
    assert np.mean(regions != (centres**2 + centres[:, None] ** 2 < 0.5)) < 0.001
    assert asked.qsize() < 264**2 / 8


def test_a_study_leaves_blank_what_a_black_box_does_not_tell():
    models = (Majority, load_plugin(example_plugin("forgetful")).name)
    trials = TrialPlanner().trials(Experiment(SPIRALS, [model], budget=8) for model in models)
    silent, telling = (run_trial(trial.experiment, trial.dataset) for trial in trials)
    assert (silent.projection_error, silent.turnover, telling.projection_error) == (None,) * 3
    assert telling.turnover == pytest.approx((telling.mistakes - 8) / 600, abs=1.5 / 600)


@pytest.mark.parametrize("name", ["MultinomialNB", "ComplementNB"])
def test_a_classifier_of_counts_says_which_scaling_it_needs(name):
    lanes = [f"river:naive_bayes.{name}"]
    with pytest.raises(BmpaError, match=r"some here are negative; .* scaling none"):
        run_experiment(Experiment("vehicle", lanes, limit=40))
    [result] = run_experiment(Experiment("vehicle", lanes, limit=40, scale="none"))
    assert result.examples == 40


def with_a_leak(model):
    table = pd.DataFrame(np.random.RandomState(3).rand(300, 2), columns=["leak", "noise"])
    [result] = run_experiment(Experiment((table, table["leak"].to_numpy() > 0.5), [model]))
    return result


@pytest.mark.parametrize(
    "step",
    [
        compose.Discard("leak"),
        compose.Discard(0),
        compose.Select("noise"),
        compose.Renamer({"leak": "spoiler"}) | compose.Discard("spoiler"),
        compose.FuncTransformer(lambda x: {key: x[key] for key in x if key != "leak"}),
        compose.FuncTransformer(lambda x: {"noise": x[1]}),
    ],
    ids=["name", "number", "select", "renamed", "function", "function of numbers"],
)
def test_a_river_pipeline_loses_the_feature_that_it_leaves_out(step):
    without = with_a_leak(step | naive_bayes.GaussianNB())
    assert without.mistake_rate > 0.4
    assert with_a_leak(naive_bayes.GaussianNB()).mistake_rate < 0.1


@pytest.mark.parametrize(
    "model",
    [
        compose.Discard("lake") | naive_bayes.GaussianNB(),
        compose.Select("noise", "lake") | naive_bayes.GaussianNB(),
        tree.HoeffdingTreeClassifier(nominal_attributes=["lake"]),
    ],
    ids=["discard", "select", "nominal"],
)
def test_a_river_model_that_picks_a_feature_it_never_meets_is_refused(model):
    with pytest.raises(BmpaError, match=r"picks the feature 'lake'.* has 'leak', 'noise'"):
        with_a_leak(model)
