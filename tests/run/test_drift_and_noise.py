from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from bmpa import BmpaError, DataSource, Event, Experiment, open_experiment, run_experiment
from bmpa.cli.main import main
from bmpa.run.stream import open_stream

FIXTURES = Path(__file__).parents[1] / "fixtures"


@pytest.mark.parametrize("data", ["vehicle", "rotating"])
def test_drift_moves_every_later_label_on_and_the_held_out_ones_too(data):
    experiment = Experiment(data, holdout=0.2)
    calm = open_stream(experiment)
    stream = open_stream(replace(experiment, events=[Event("drift", 300, 1)]))
    classes = len(calm.classes)
    assert (stream.x == calm.x).all() and (stream.y[:300] == calm.y[:300]).all()
    assert (stream.y[300:] == (calm.y[300:] + 1) % classes).all()
    assert (stream.held_out(300)[1] == calm.held_out(300)[1]).all()
    assert (stream.held_out(301)[1] == (calm.held_out(301)[1] + 1) % classes).all()


def test_noise_redraws_its_share_of_the_later_labels_from_all_classes():
    experiment = Experiment("letter", holdout=0.1, events=[Event("noise", 1000, 20)])
    stream = open_stream(experiment)
    changed = stream.y != stream.y_without_events
    assert not changed[:1000].any()
    assert changed[1000:].mean() == pytest.approx(0.2 * 25 / 26, abs=0.015)
    assert len(np.unique(stream.y[changed])) == 26
    assert (stream.held_out(5000)[1] == stream.held_out(0)[1]).all()
    assert (open_stream(replace(experiment, limit=2000)).y == stream.y[:2000]).all()


def test_noise_is_at_most_all_labels():
    with pytest.raises(BmpaError, match="at most 100"):
        Event("noise", 0, 101)


def test_a_version_3_file_holds_both_events():
    experiment = open_experiment(FIXTURES / "version-3-events.bmpa.json")
    assert experiment.events == (Event("drift", 100, 1), Event("noise", 200, 20))
    assert run_experiment(experiment)[0].mistakes == 30


@pytest.mark.parametrize(("text", "share"), [("20%", 0.2), (" 0.7 % ", 0.007), ("1/4", 0.25)])
def test_a_share_may_be_written_in_per_cent(text, share):
    assert DataSource("moons", noise=text) == DataSource("moons", noise=share)
    assert Experiment("moons", holdout=text).holdout == share


@pytest.mark.parametrize("text", ["20", "120%", "%", "2%0", "20%%", "lots"])
def test_other_text_is_no_label_noise(text, capsys):
    assert main(["run", "moons", "--noise", text]) == 1
    assert "such as 0.2 or 20%" in capsys.readouterr().err
