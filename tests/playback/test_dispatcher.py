"""The dispatcher, with a fake clock and hosts that work only when told to. No thread runs."""

import gc
import itertools
import math
import pickle
from collections import deque
from dataclasses import FrozenInstanceError, replace
from types import FunctionType, ModuleType, SimpleNamespace

import numpy as np
import pytest

from bmpa import DataSource, Event, Experiment, Lane, run_experiment
from bmpa.errors import BmpaError
from bmpa.learners.base import Learner
from bmpa.learners.user.plugin import load_plugin
from bmpa.pictures.frames import Frame, Move, RenderOptions, Request
from bmpa.playback import lane_runner, lane_worker
from bmpa.playback.dispatcher import Dispatcher
from bmpa.playback.lane_host import ThreadHost
from bmpa.playback.lane_pool import LanePool
from bmpa.playback.questions import StepQuestion, SummaryQuestion, WeightQuestion
from bmpa.run import run
from bmpa.run.trace import Trace

LENGTH = 1500
TICK = 1 / 64  # seconds; exact in binary, and longer than the dispatcher's own tick
ALL_CHARTS = RenderOptions(parts=frozenset({"model", "membership", "confusion"}))


def experiment_of(*learners, **changes):
    lanes = tuple(map(Lane, learners))
    data = DataSource("spirals", LENGTH, 0.03)
    return Experiment(data, lanes, 10, 16.0, scale="none", order="file", **changes)


def mistakes(frame):
    return [int(state.frame.trace.mistakes[state.frame.step]) for state in frame.lanes]


def expected_mistakes(experiment, steps=None):
    return [result.mistakes for result in run_experiment(replace(experiment, limit=steps))]


def steps_shown(frame):
    return [state.frame.step if state.frame else None for state in frame.lanes]


class ManualHost(ThreadHost):
    """A host without a thread. While it is `held`, its job does not end."""

    def __init__(self):
        self.jobs = deque()
        self.held = False
        self.closed = False

    def submit(self, job):
        self.jobs.append(job)

    def close(self):
        self.closed = True

    def work(self):
        while self.jobs and not self.held and not self.closed:
            self.jobs.popleft()()


class Rig:
    """A dispatcher, and the window's part: it sends requests and takes frames."""

    def __init__(self, cores=4):
        self.now = 0.0
        self.hosts = []
        self.frames = []
        self.messages = []
        self.takes_frames = True
        self.frames_taken = 0
        self.request = Request(0, experiment_of("bmpa-o", "bmpa-p"), options=ALL_CHARTS)
        self.pool = LanePool(self._make_host, lambda: self.now, wake=lambda: None)
        self.dispatcher = Dispatcher(self.pool, self._receive, lambda: self.now, cores)

    def send(self, move=None, **changes):
        generation = self.request.generation + 1
        self.request = replace(self.request, generation=generation, move=move, **changes)
        self.dispatcher.accept([self.request], lambda _: None)

    def work(self):
        """Dispatch and do jobs until there are none, while the clock stands still."""
        while True:
            self.dispatcher.dispatch()
            ready = [host for host in self.hosts if host.jobs and not (host.held or host.closed)]
            if not ready:
                return
            for host in ready:
                host.work()

    def run_for(self, seconds):
        for _ in range(round(seconds / TICK)):
            self.now += TICK
            if self.takes_frames and self.frames_taken < len(self.frames):
                self.frames_taken = len(self.frames)
                self.dispatcher.frame_taken()
            self.work()
        return self.frames[-1]

    def seek(self, step, **changes):
        self.send(Move("to", step), **changes)
        return self.run_for(2 * TICK)

    def ask(self, lane, question):
        answer = self.pool.lanes[lane].ask(pickle.loads(pickle.dumps(question)))
        self.work()
        return pickle.loads(pickle.dumps(answer.result(timeout=0)))

    def _make_host(self, spec):
        self.hosts.append(ManualHost())
        return self.hosts[-1]

    def _receive(self, news):
        (self.frames if isinstance(news, Frame) else self.messages).append(news)


@pytest.fixture(autouse=True)
def _jobs_of_a_fixed_size(monkeypatch):
    """Jobs are sized by the time that learning takes. Let each call of it take a millisecond."""
    monkeypatch.setattr(run, "_clock", itertools.count(0, 0.001).__next__)
    clock = SimpleNamespace(monotonic=itertools.count(0, 0.003).__next__)
    monkeypatch.setattr(lane_runner, "time", clock)


@pytest.fixture
def rig():
    return Rig()


@pytest.fixture
def rule(tmp_path):
    def rule(name, body="return -ages"):
        file = tmp_path / f"{name}.py"
        file.write_text(f"def cost(examples, weights, ages, gram):\n    {body}\n", "utf-8")
        return load_plugin(file).name

    return rule


@pytest.mark.parametrize("speed", [10, 250])
def test_the_playhead_moves_at_the_set_speed(rig, speed):
    rig.seek(0, speed=speed)
    start = rig.dispatcher.step
    frame = rig.run_for(1)
    assert rig.dispatcher.step - start == speed
    assert steps_shown(frame) == [frame.step] * 2


def test_time_lost_to_a_stall_is_not_made_up_for(rig):
    rig.seek(0)
    rig.send(speed=100)
    rig.now += 60
    rig.work()
    assert rig.dispatcher.step == 25


def test_playing_flat_out_stops_where_it_is_told_with_the_numbers_of_a_plain_run(rig):
    frame = rig.seek(0, speed=math.inf, stop_at=700)
    assert (frame.step, frame.stopped, frame.settled) == (700, True, True)
    assert mistakes(frame) == expected_mistakes(frame.experiment, 700)


def test_no_frame_is_made_until_the_last_is_taken(rig):
    rig.takes_frames = False
    rig.send(speed=256)
    rig.run_for(TICK + 1)  # Unseen, the playhead moves at every fourth tick after the first.
    assert len(rig.frames) == 1 and rig.dispatcher.step == 260
    rig.dispatcher.frame_taken()
    rig.work()
    assert [frame.step for frame in rig.frames[1:]] == [260]


def test_the_playhead_moves_evenly_from_frame_to_frame(rig):
    rig.seek(0, speed=256)
    for _ in range(20):  # The window takes a frame only at every other tick.
        rig.takes_frames = not rig.takes_frames
        rig.run_for(TICK)
    assert np.diff([frame.step for frame in rig.frames[-6:]]).tolist() == [8] * 5


def test_a_paused_race_looks_ahead_and_then_falls_silent(rig):
    assert rig.seek(100).known < LENGTH
    frame = rig.run_for(1)
    assert (frame.step, frame.known) == (100, LENGTH)
    assert rig.run_for(1) is frame
    assert not rig.dispatcher.dispatch()


def test_a_short_replay_is_not_shown_but_a_long_one_is(rig):
    before = rig.seek(100)
    rig.hosts[1].held = True
    assert rig.seek(1000) is before
    frame = rig.run_for(0.5)
    assert (frame.step, frame.caught_up, frame.settled) == (1000, 0.1, False)
    rig.hosts[1].held = False
    assert rig.run_for(TICK).settled


def test_the_moves_of_skipped_requests_are_made_too(rig):
    moves = [Move("by", 7), Move("to", 50), Move("by", 2), None, Move("by", -1)]
    rig.dispatcher.accept([replace(rig.request, move=move) for move in moves], print)
    assert rig.run_for(TICK).step == 51
    assert rig.seek(10**9).step == LENGTH


def test_only_as_many_lanes_work_at_once_as_there_are_cores():
    rig = Rig(cores=2)
    rig.seek(0, experiment=experiment_of("bmpa-o", "bmpa-s", "bmpa-p"))
    rig.send(Move("to", 500))
    rig.dispatcher.dispatch()
    assert sum(lane.busy for lane in rig.pool.lanes) == 2
    assert steps_shown(rig.run_for(TICK)) == [500] * 3


def test_a_lane_that_compiles_is_shown_as_such(rig):
    rig.send()
    rig.hosts[0].held = True
    frame = rig.run_for(0.5)
    assert [state.compiling for state in frame.lanes] == [True, False]


@pytest.mark.parametrize("ready", [("bmpa-o", "bmpa-s", "bmpa-p"), ("mpa",)])
def test_lanes_that_compile_never_blank_the_others(ready):
    """Two learners are added, the playhead goes to the end, and the budget is cut there."""
    rig = Rig(cores=1)
    experiment = experiment_of(*ready, "bsgd", "rbp")
    for events in ((), (Event("budget", LENGTH, 5),)):
        rig.send(Move("to", LENGTH), experiment=replace(experiment, events=events))
        for lane in rig.pool.lanes[-2:]:
            lane.host.held = True
        frame = rig.run_for(1)
    assert steps_shown(frame) == [LENGTH] * len(ready) + [None, None]
    # The page skips some lanes while they catch up, since it counts on another frame to follow.
    assert frame.caught_up == 1 and not frame.settled
    assert all(0 not in steps_shown(shown) for shown in rig.frames)


def test_a_lane_that_is_built_late_learns_before_it_is_drawn(rig):
    rig.send(Move("to", LENGTH))
    rig.hosts[0].held = True
    rig.run_for(0.5)
    rig.hosts[0].held = False
    assert steps_shown(rig.run_for(0.5)) == [LENGTH] * 2
    assert all(0 not in steps_shown(shown) for shown in rig.frames)


def test_the_race_goes_on_while_one_lane_compiles_but_not_while_all_do(rig):
    rig.send(speed=256)
    for host in rig.hosts:
        host.held = True
    assert rig.run_for(1).step == 0
    rig.hosts[0].held = False
    frame = rig.run_for(1)
    assert frame.step > 200 and steps_shown(frame) == [frame.step, None]
    rig.hosts[1].held = False
    frame = rig.run_for(0.5)
    assert steps_shown(frame) == [frame.step] * 2


def test_a_change_replaces_only_the_lanes_that_it_touches_and_no_run_id_comes_back(rig):
    first = rig.seek(300)
    second = rig.seek(300, experiment=experiment_of("bmpa-o", "bmpa-s"))
    third = rig.seek(300, experiment=first.experiment)
    assert len({frame.lanes[0].frame.run_id for frame in (first, second, third)}) == 1
    assert len({frame.lanes[1].frame.run_id for frame in (first, second, third)}) == 3
    assert [host.closed for host in rig.hosts] == [False, True, True, False]


def test_an_event_keeps_the_past(rig):
    rig.seek(1200)
    changed = experiment_of("bmpa-o", "bmpa-p", events=(Event("flip", 1100, 50),))
    rig.send(experiment=changed)
    rig.hosts[-1].work()
    assert rig.pool.lanes[1].status.known == 1024  # the last checkpoint before the event
    assert mistakes(rig.seek(LENGTH)) == expected_mistakes(changed)


def test_data_that_cannot_be_loaded_leaves_the_lanes_as_they_were(rig):
    before = rig.seek(300)
    with pytest.raises(BmpaError):
        rig.send(experiment=replace(before.experiment, data=DataSource("absent.csv")))
    assert not rig.dispatcher.dispatch()
    assert rig.seek(300, experiment=before.experiment).lanes == before.lanes


def test_a_jump_looks_ahead_as_far_as_it_must(rig):
    rig.send(Move("error", 1, lane=1))
    frame = rig.run_for(2 * TICK)
    trace = frame.lanes[1].frame.trace
    assert trace.length == LENGTH and frame.step == trace.record.error.argmax() + 1
    rig.seek(LENGTH)
    rig.send(Move("mistake", 1))
    rig.work()
    assert rig.messages == ["There is no later mistake."]


def test_an_unbounded_lane_stops_at_its_limit(rig, monkeypatch):
    monkeypatch.setattr(lane_worker, "MOST_STORED", 50)
    frame = rig.seek(LENGTH, experiment=experiment_of("bmpa-o", "mpa"), reference=True)
    assert frame.settled and frame.lanes[0].frame.step == LENGTH
    for state in (frame.lanes[1], frame.reference):
        assert state.frame.support_size == 50
        assert "50 stored examples" in state.problem and not state.failed


@pytest.mark.parametrize(
    ("stuck", "other"),
    [("mpa", "bmpa-o"), ("mine", "bmpa-o"), ("mine", "mpa"), ("mine", "yours")],
)
def test_a_stuck_rule_or_unbounded_lane_holds_up_no_other(rig, rule, stuck, other):
    rule("mine")
    rule("yours")
    rig.seek(100, experiment=experiment_of(stuck, other))
    rig.send(speed=256)
    rig.run_for(TICK)
    rig.hosts[0].held = True
    frame = rig.run_for(1)
    assert frame.step > 100 + 250 and frame.lanes[1].frame.step == frame.step
    assert frame.lanes[0].frame.step < 110 and not frame.settled
    rig.hosts[0].held = False
    rig.send(speed=0)
    assert steps_shown(rig.run_for(0.1)) == [rig.dispatcher.step] * 2


def test_a_frame_waits_for_a_quick_rule(rig, rule):
    rig.seek(100, experiment=experiment_of("bmpa-o", rule("mine")), speed=256)
    rig.hosts[1].held = True
    shown = len(rig.frames)
    rig.run_for(2 * TICK)
    rig.hosts[1].held = False
    rig.run_for(2 * TICK)
    assert len(rig.frames) > shown
    assert all(steps_shown(frame) == [frame.step] * 2 for frame in rig.frames[shown:])


def test_a_rule_fails_only_when_the_playhead_gets_there(rig, rule):
    name = rule("mine", "return ages if ages.max() < 400 else 1 / 0")
    rig.seek(50, experiment=experiment_of("bmpa-o", name))
    assert not rig.run_for(1).lanes[1].failed
    frame = rig.seek(LENGTH)
    assert frame.lanes[0].frame.step == LENGTH and frame.settled
    assert frame.lanes[1].failed and "mine.py, line 2" in frame.lanes[1].problem
    with pytest.raises(BmpaError, match="line 2"):
        rig.ask(1, SummaryQuestion(10))


def test_a_lane_with_invalid_parameters_fails_alone(rig):
    lanes = (Lane("bmpa-o"), Lane("bmpa-p", {"budget": -1}))
    frame = rig.seek(200, experiment=replace(rig.request.experiment, lanes=lanes))
    assert steps_shown(frame) == [200, None]
    assert frame.lanes[1].failed and "budget" in frame.lanes[1].problem


def test_a_frame_is_read_only_and_leads_to_nothing_live(rig):
    frame = rig.seek(600, options=ALL_CHARTS._replace(followed=0), reference=True)
    lane = frame.lanes[1].frame
    trace = lane.trace
    for column in (trace.labels, trace.mistakes, trace.total_error, *trace.record):
        with pytest.raises(ValueError, match="read-only"):
            column[0] = 1
    with pytest.raises(FrozenInstanceError):
        lane.step = 0

    reached, waiting = {}, [frame]
    while waiting:
        item = waiting.pop()
        if id(item) not in reached and not isinstance(item, type | ModuleType):
            assert not isinstance(item, run.Run | Learner | Trace | FunctionType)
            reached[id(item)] = item
            waiting += gc.get_referents(item)
    assert id(trace.record) in reached

    columns = [column.copy() for column in trace.record]
    rig.seek(LENGTH)
    rig.seek(0)
    np.testing.assert_equal(list(trace.record), columns)


def test_questions_are_answered_and_leave_the_lane_where_it_is(rig):
    frame = rig.seek(600)
    summary = rig.ask(1, SummaryQuestion(400))
    assert (summary.examples, summary.mistakes) == (400, frame.lanes[1].frame.trace.mistakes[400])
    images = rig.ask(1, StepQuestion(300))
    assert images.explanation.step == 300 and len(images.maps) == 4
    while not (series := rig.ask(0, WeightQuestion(0, seconds=0))).complete:
        pass  # each question does a little more of the work
    assert series.steps.tolist() == list(range(1, series.left)) and series.step == 600
    with pytest.raises(BmpaError, match="no step"):
        rig.ask(1, StepQuestion(0))
    assert rig.run_for(TICK).lanes == frame.lanes


def test_a_question_to_a_busy_lane_fails_as_soon_as_the_lane_is_replaced(rig):
    rig.seek(100)
    rig.hosts[1].held = True
    old = rig.pool.lanes[1]
    early = old.ask(SummaryQuestion(100))
    cancelled = old.ask(SummaryQuestion(100))
    assert cancelled.cancel()
    rig.send(experiment=experiment_of("bmpa-o"))
    for answer in (early, old.ask(SummaryQuestion(100))):
        assert isinstance(answer.exception(timeout=0), BmpaError)
