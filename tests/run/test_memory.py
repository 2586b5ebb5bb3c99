"""A budget in bytes."""

import json
from pathlib import Path

import pytest

from bmpa import (
    BmpaError,
    DataSource,
    Event,
    Experiment,
    Lane,
    open_experiment,
    run_experiment,
    save_experiment,
)
from bmpa.cli.main import main
from bmpa.cli.recipes import as_command
from bmpa.learners.params import MEMORY
from bmpa.learners.registry import LEARNERS
from bmpa.run.run import Run
from bmpa.run.stream import open_stream

SAVED = Path(__file__).parents[1] / "fixtures" / "version-2-memory.bmpa.json"
NOISY = DataSource("moons", length=600, noise=0.5)  # so that every learner fills its budget


def run_of(lane, **settings):
    stream = open_stream(Experiment(NOISY, [lane], gamma=64, **settings))
    return Run(stream, stream.experiment.plan(stream.experiment.lanes[0]))


def sizes(run):
    """Return the learner's bytes after each step, from 0."""
    found = [run.learner.memory_bytes()]
    for _ in range(len(run.stream)):
        run.advance(1)
        found.append(run.learner.memory_bytes())
    return found


@pytest.mark.parametrize(
    ("given", "count"),
    [
        ("8kB", 8000),
        (" 8 KB ", 8000),
        ("8k", 8000),
        ("8KiB", 8192),
        ("1.001kB", 1001),
        ("1.5MB", 1_500_000),
        ("500 bytes", 500),
        ("500B", 500),
        (8000, 8000),
        (8e3, 8000),
    ],
)
def test_a_size_is_read_with_or_without_a_unit(given, count):
    assert Experiment("moons", memory=given).memory == count
    assert MEMORY.parse(MEMORY.text(count)) == count


@pytest.mark.parametrize("given", ["", "kB", "-8kB", 0, "8,5kB", "8 apples", "2GB", True, "nan"])
def test_a_wrong_size_is_refused(given):
    with pytest.raises(BmpaError, match="memory must be a size from 1 byte to 1 GB, such as 8kB"):
        Experiment("moons", memory=given)


@pytest.mark.parametrize("name", [name for name, spec in LEARNERS.items() if spec.has("budget")])
def test_each_learner_gets_the_largest_budget_that_fits(name):
    run = run_of(name, memory="2kB")
    assert max(sizes(run)) <= 2000
    assert run.over_memory_at(run.step) is None
    one_more = run_of(name, budget=run.plan.params["budget"] + 1)
    assert max(sizes(one_more)) > 2000


@pytest.mark.parametrize("lane", [Lane("mpa"), Lane("bmpa-p", {"budget": 200})])
def test_a_learner_that_is_not_bounded_by_the_memory_says_when_it_went_over(lane):
    first = next(step for step, size in enumerate(sizes(run_of(lane))) if size > 8000)
    run = run_of(lane, memory=8000)
    run.finish()
    assert (run.over_memory_at(first - 1), run.over_memory_at(first)) == (None, first)


def test_a_memory_too_small_for_one_example_is_refused():
    with pytest.raises(BmpaError, match="does not fit in 30 bytes: on this data it needs 40 bytes"):
        run_of("bmpa-p", memory=30)


def auto_run(data, memory, **params):
    stream = open_stream(Experiment(data, [Lane("bmpa-auto", params)], memory=memory))
    return Run(stream, stream.experiment.plan(stream.experiment.lanes[0]))


def test_bmpa_auto_gives_up_its_tilt_only_where_that_takes_the_room_of_many_points():
    assert auto_run("segment", "8kB").learner.params == {"budget": 13, "tilt": False}
    assert auto_run("segment", "200kB").learner.params["tilt"]
    assert not auto_run("segment", "200kB", tilt=False).learner.params["tilt"]


@pytest.mark.parametrize(("data", "memory"), [("segment", 8000), ("spambase", 32_000)])
def test_in_a_small_memory_bmpa_auto_beats_bsgd(data, memory):
    bsgd, auto = run_experiment(Experiment(data, ["bsgd", "bmpa-auto"], memory=memory))
    assert auto.mistake_rate < 0.9 * bsgd.mistake_rate


def test_a_memory_with_too_few_points_for_bmpa_auto_is_refused():
    message = "does not fit in 2 kB: on this data it needs 3,000 bytes for B = 5, the fewest points"
    with pytest.raises(BmpaError, match=message):
        auto_run("segment", "2kB")
    assert auto_run("segment", 3000).learner.params["budget"] == 5


def test_an_event_can_lower_the_budget_but_not_raise_it_beyond_the_memory():
    run = run_of("bmpa-p", memory=2000, events=[Event("budget", 200, 5), Event("budget", 300, 99)])
    run.advance(250)
    assert run.learner.support_size == 5
    run.finish()
    assert run.learner.support_size == 18


def test_the_memory_is_saved_and_copied_as_a_flag(tmp_path):
    experiment = open_experiment(SAVED)
    bounded, unbounded = run_experiment(experiment)
    assert (bounded.params["budget"], bounded.over_memory_at) == (18, None)
    assert unbounded.over_memory_at > 62  # which is how many examples fit
    save_experiment(experiment, tmp_path / "e.json")
    assert open_experiment(tmp_path / "e.json").memory == 2000
    command = as_command(experiment).text
    assert "--memory 2000" in command and "--budget" not in command


def test_the_table_shows_each_budget_and_who_went_over(capsys):
    main(["run", str(SAVED), "--memory", "1kB"])
    table = capsys.readouterr().out
    assert "memory 1 kB" in table and "B = 11" in table and "over from step" in table


def test_a_budget_flag_replaces_a_saved_memory_but_not_a_given_one(capsys):
    main(["run", str(SAVED), "--budget", "7", "--learner", "bmpa-p", "--json"])
    assert json.loads(capsys.readouterr().out)["support_size"] == 7
    assert main(["run", "moons", "--budget", "7", "--memory", "1kB"]) != 0
    assert "not both" in capsys.readouterr().err


class NotesArrivals:
    """Keeps the steps at which its examples arrived, which take more digits as time passes."""

    def __init__(self, budget=100):
        self.budget = budget
        self.arrivals = []
        self.seen = 0

    def predict_one(self, x):
        return None

    def learn_one(self, x, y):
        self.arrivals = [*self.arrivals, self.seen][-self.budget :]
        self.seen += 400  # so that a short stream passes both 2^8 and 2^16


def test_a_full_learner_does_not_go_over_because_its_counts_grow():
    [result] = run_experiment(Experiment(NOISY, [Lane(NotesArrivals)], memory=150))
    assert result.over_memory_at is None
    assert 150 - 2 < result.memory_bytes <= 150
