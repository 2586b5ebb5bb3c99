from bmpa.pictures.data_map import DataMap
from bmpa.playback.lane_runner import LaneRunner, LaneSetup
from bmpa.run.experiment import Experiment, Lane
from bmpa.run.stream import open_stream


def test_looking_ahead_never_takes_an_unbounded_lane_past_its_limit():
    stream = open_stream(Experiment("spirals"))
    setup = LaneSetup(run_id=1, plan=stream.experiment.plan(Lane("mpa")), most_stored=10)
    runner = LaneRunner(setup, DataMap(stream))
    while runner.status().can_look_ahead:
        runner.look_ahead()
    assert runner.status().known == 10
    while runner.status().step < runner.status().last_step:
        runner.go_towards(len(stream))
    assert runner.run.learner.support_size == 10
