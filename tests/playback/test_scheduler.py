"""The scheduler with its real threads and child processes. The tests wait for news, not time."""

import math
import queue
import sys
import threading
from dataclasses import replace

import numpy as np
import psutil
import pytest

from bmpa import DataSource, Event, Experiment, Lane
from bmpa.errors import BmpaError
from bmpa.learners.user import plugin_process
from bmpa.learners.user.plugin import register_plugin
from bmpa.pictures.frames import Failure, Move, RenderOptions, Request
from bmpa.playback.questions import StepQuestion, SummaryQuestion, WeightQuestion
from bmpa.playback.scheduler import Scheduler
from bmpa.run.trace import Trace

LENGTH = 2000
PATIENCE = 300  # seconds, enough to compile on a slow machine
HEAD = "def cost(examples, weights, ages, gram):\n"


def experiment_of(*learners, **changes):
    lanes = tuple(map(Lane, learners))
    data = DataSource("spirals", LENGTH, 0.03)
    return Experiment(data, lanes, 10, 16.0, scale="none", order="file", **changes)


class Client:
    def __init__(self):
        self.news = queue.SimpleQueue()
        self.scheduler = Scheduler(self.news.put)
        self.generation = 0

    def send(self, experiment, move=None, speed=0):
        self.generation += 1
        options = RenderOptions(parts=frozenset({"model", "membership"}))
        request = Request(self.generation, experiment, options=options, speed=speed, move=move)
        self.scheduler.send(request)

    def until(self, condition):
        while True:
            news = self.news.get(timeout=PATIENCE)
            self.scheduler.taken()
            if news.generation == self.generation and condition(news):
                return news

    def seek(self, experiment, step):
        self.send(experiment, Move("to", step))
        return self.until(lambda frame: frame.settled)

    def ask(self, state, question):
        return self.scheduler.ask(state.frame.run_id, question).result(PATIENCE)


@pytest.fixture
def client():
    """Every test also checks that stopping leaves no thread and no child process behind."""
    threads = set(threading.enumerate())
    children = set(psutil.Process().children())
    client = Client()
    yield client
    started = set(threading.enumerate()) - threads
    client.scheduler.stop()
    assert client.scheduler.join(PATIENCE)
    assert all(thread.name.startswith("bmpa-") and not thread.is_alive() for thread in started)
    assert set(psutil.Process().children()) <= children


@pytest.fixture
def rule(tmp_path):
    def rule(text):
        (tmp_path / "mine.py").write_text(text, encoding="utf-8")
        return register_plugin(tmp_path / "mine.py").name

    return rule


def test_a_stream_that_cannot_be_made_is_reported_and_the_next_request_works(client):
    client.send(replace(experiment_of("bmpa-o"), data=DataSource("absent.csv")))
    failure = client.until(lambda _: True)
    assert isinstance(failure, Failure) and "absent.csv" in failure.message
    assert client.seek(experiment_of("bmpa-o"), 10).step == 10


def test_a_question_to_a_lane_that_is_gone_fails(client):
    [old] = client.seek(experiment_of("bmpa-o"), 10).lanes
    [new] = client.seek(experiment_of("bmpa-s"), 10).lanes
    assert client.ask(new, SummaryQuestion(10)).learner == "bmpa-s"
    client.scheduler.stop()
    assert client.scheduler.join(PATIENCE)
    for state in (old, new):
        with pytest.raises(BmpaError, match="replaced or closed"):
            client.ask(state, SummaryQuestion(10))


def test_a_rule_in_its_child_gives_the_frames_and_answers_of_its_built_in_twin(
    client, rule, tmp_path, monkeypatch
):
    runs = tmp_path / "runs"
    name = rule(f"with open({str(runs)!r}, 'a') as f: f.write('x')\n{HEAD}    return -ages")
    sections = []
    append = Trace.append
    monkeypatch.setattr(Trace, "append", lambda t, s: (sections.append(s), append(t, s)))
    experiment = experiment_of("bmpa-o", name, holdout=0.1)
    client.seek(experiment, 1500)
    assert sum(section.stop - section.start for section in sections) <= LENGTH

    events = (Event("budget", 700, 4), Event("outliers", 900, 20))
    for changed in (replace(experiment, events=events), replace(experiment, budget=15)):
        client.seek(changed, 1800)
        twin, mine = client.seek(changed, 1000).lanes
        for ours, theirs in zip(mine.frame.trace.record, twin.frame.trace.record, strict=True):
            np.testing.assert_allclose(ours[:1800], theirs[:1800], atol=1e-5)
        assert mine.frame.trace.budget_cuts.keys() == twin.frame.trace.budget_cuts.keys()
        np.testing.assert_equal(mine.frame.rates, twin.frame.rates)
        np.testing.assert_equal(mine.frame.membership, twin.frame.membership)

    step = int(np.flatnonzero(mine.frame.trace.record.removed >= 0)[0]) + 1
    assert client.ask(mine, StepQuestion(step)).explanation.removed == 0
    assert client.ask(mine, WeightQuestion(0, math.inf)).left == step
    assert client.ask(mine, SummaryQuestion(500)).mistakes == twin.frame.trace.mistakes[500]
    # The file ran once to be checked and once in the lane's child, which served all three runs.
    assert runs.read_text() == "xx"


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("while True: pass", "mine.py, line 3: the rule was stopped"),
        ("os._exit(7)", "mine.py: the rule's process ended with exit code 7"),
        pytest.param(
            "os.kill(os.getpid(), signal.SIGSEGV)",
            "mine.py, line 3: the rule crashed its process (segmentation fault)",
            marks=pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals"),
        ),
    ],
)
def test_a_rule_that_loops_exits_or_crashes_stops_only_its_lane(
    client, rule, monkeypatch, body, message
):
    name = rule(f"import os, signal\n{HEAD}    {body}")
    monkeypatch.setattr(plugin_process, "RULE_SECONDS", 2.0)
    other, mine = client.seek(experiment_of("bmpa-o", name), LENGTH).lanes
    assert other.frame.step == LENGTH
    assert mine.failed and mine.problem.startswith(message)


def test_a_lane_starts_a_new_child_after_its_rule_has_exited(client, rule):
    name = rule(f"import os\n{HEAD}    return ages if len(ages) > 11 else os._exit(1)")
    assert client.seek(experiment_of(name), 500).lanes[0].failed
    [state] = client.seek(replace(experiment_of(name), budget=20), 500).lanes
    assert not state.failed and state.frame.step == 500


def test_the_race_ends_while_a_rule_sleeps_and_stopping_ends_its_child(
    client, rule, monkeypatch, tmp_path
):
    asleep = tmp_path / "asleep"
    name = rule(f"import time\n{HEAD}    open({str(asleep)!r}, 'w').close(); time.sleep(10**6)")
    monkeypatch.setattr(plugin_process, "RULE_SECONDS", 10**6)
    experiment = experiment_of("bmpa-o", name)
    mine = client.seek(experiment, 0).lanes[1]
    while not asleep.exists():
        client.send(experiment, Move("to", 0), speed=math.inf)
        client.until(lambda frame: frame.stopped)
        client.send(experiment)
        client.until(lambda _: True)
    client.send(experiment, Move("to", 0), speed=math.inf)
    frame = client.until(lambda frame: frame.stopped)
    assert frame.lanes[0].frame.step == LENGTH and not frame.lanes[1].failed
    answer = client.scheduler.ask(mine.frame.run_id, SummaryQuestion(0))
    client.scheduler.stop()
    assert isinstance(answer.exception(PATIENCE), BmpaError)
