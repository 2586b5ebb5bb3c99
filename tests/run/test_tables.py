import csv

import pytest

from bmpa import DataSource, Event, Experiment, Lane
from bmpa.errors import Cancelled
from bmpa.formats import run_tables
from bmpa.run.results import summarise
from bmpa.run.run import Run
from bmpa.run.stream import open_stream

LANES = (Lane("bmpa-o"), Lane("bmpa-p", {"cap": 0.5}))


def finished(experiment):
    stream = open_stream(experiment)
    runs = [Run(stream, stream.experiment.plan(lane)) for lane in experiment.lanes]
    for run in runs:
        run.finish()
    return runs


def traces(runs, steps=None):
    steps = steps or [run.step for run in runs]
    return [
        run_tables.LaneTrace(run.plan.learner, run.stream.classes, run.trace.view(), stop)
        for run, stop in zip(runs, steps, strict=True)
    ]


def read(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def labelled(folder, labels, name="data.csv"):
    with (folder / name).open("w", encoding="utf-8", newline="") as file:
        rows = ([i % 7 / 7, i % 5 / 5, labels[i % len(labels)]] for i in range(40))
        csv.writer(file).writerows([["a", "b", "label"], *rows])
    return Experiment(str(folder / name), budget=5)


@pytest.fixture
def runs():
    events = (Event("budget", 150, 4),)
    return finished(Experiment(DataSource("spirals", 300), LANES, budget=10, events=events))


def test_the_trace_agrees_with_each_lanes_summary(runs, tmp_path, monkeypatch):
    monkeypatch.setattr(run_tables, "_BLOCK", 64)
    run_tables.write_traces(tmp_path / "t.csv", traces(runs))
    for number, run in enumerate(runs, 1):
        rows = [row for row in read(tmp_path / "t.csv") if row["lane"] == str(number)]
        steps, summary = [row for row in rows if row["label"]], summarise(run)
        assert [int(row["step"]) for row in steps] == list(range(1, 301))
        assert sum(int(row["mistake"]) for row in steps) == summary.mistakes
        assert sum(row["label"] != row["prediction"] for row in steps) == summary.mistakes
        assert sum(float(row["error"]) for row in rows) == pytest.approx(summary.projection_error)
        stored = {row["step"] for row in rows if row["slot"]} - {row["removed"] for row in rows}
        assert stored == {str(example + 1) for example in run.learner.support().ids}


def test_the_trace_stops_at_each_lanes_step(runs, tmp_path):
    run_tables.write_traces(tmp_path / "t.csv", traces(runs, [0, 7]))
    written = [(row["lane"], int(row["step"])) for row in read(tmp_path / "t.csv")]
    assert written == [("2", step) for step in range(1, 8)]


def test_progress_can_cancel_the_trace(runs, tmp_path):
    def cancel(_):
        raise Cancelled

    with pytest.raises(Cancelled):
        run_tables.write_traces(tmp_path / "t.csv", traces(runs), progress=cancel)


def test_labels_stay_text(tmp_path):
    runs = finished(labelled(tmp_path, ["=1+1", "@SUM(A1)", 'a, "b"', "-x"]))
    run_tables.write_traces(tmp_path / "t.csv", traces(runs))
    labels = {row["label"] for row in read(tmp_path / "t.csv")}
    assert labels == {"'=1+1", "'@SUM(A1)", 'a, "b"', "'-x"}


@pytest.mark.parametrize(("labels", "marked"), [(["é", "猫"], True), (["e", "cat"], False)])
def test_a_byte_order_mark_is_there_when_excel_needs_it(tmp_path, labels, marked):
    run_tables.write_traces(tmp_path / "t.csv", traces(finished(labelled(tmp_path, labels))))
    assert (tmp_path / "t.csv").read_bytes().startswith(b"\xef\xbb\xbf") == marked
    assert {row["label"] for row in read(tmp_path / "t.csv")} == set(labels)


def test_the_summary_has_each_lanes_figures_and_set_up(runs, tmp_path):
    summaries = [summarise(run) for run in runs]
    run_tables.write_summaries(tmp_path / "s.csv", summaries, runs[0].stream.experiment)
    first, second = rows = read(tmp_path / "s.csv")
    assert [float(row["mistake_rate"]) for row in rows] == [s.mistake_rate for s in summaries]
    assert (first["cap"], second["cap"], first["holdout_error"]) == ("", "0.5", "")
    assert (first["data"], first["budget"], second["lane"]) == ("spirals", "10", "2")
    assert first["events"] == "at 150: budget set to 4"


def test_a_files_name_stays_text_in_the_summary(tmp_path):
    (run,) = finished(labelled(tmp_path, ["a", "b"], "=é.csv"))
    run_tables.write_summaries(tmp_path / "s.csv", [summarise(run)], run.stream.experiment)
    assert (tmp_path / "s.csv").read_bytes().startswith(b"\xef\xbb\xbf")
    assert read(tmp_path / "s.csv")[0]["data"] == "'=é.csv"
