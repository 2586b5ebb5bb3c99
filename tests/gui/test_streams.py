"""Streams in time order, and drift and noise, in the window."""

import numpy as np

from bmpa.data.dataset import DataSource
from bmpa.data.loading import load
from bmpa.run.events import Event
from bmpa.run.experiment import Experiment, Lane
from bmpa_gui.race.gauge_strip import strip_height
from bmpa_gui.widgets import painting


def choose(app, name):
    app.choose_data(name)
    app.until(lambda: app.experiment.data.name == name)
    return app.settle()


def names_of_curves(app):
    app.seek(500)
    return [series.title for series in app.race_page.chart("mistakes").series]


def test_the_rate_is_windowed_for_as_long_as_the_data_is_in_time_order(app):
    choose(app, "weather")
    assert (app.experiment.order, app.view.metric) == ("file", "windowed")
    app.edit(order="shuffle")
    assert app.view.metric == "cumulative"
    app.press("Ctrl+Z")
    assert app.view.metric == "windowed"
    choose(app, "vehicle")
    assert app.view.metric == "cumulative"
    app.press("Ctrl+Z")
    assert app.view.metric == "windowed"
    app.press("C")
    app.edit(budget=7)
    assert app.view.metric == "cumulative"


def test_a_file_opens_on_the_windowed_rate_only_if_it_changes_over_time(app, tmp_path):
    for name, metric in (("swap", "windowed"), ("moons", "cumulative")):
        data, path = load(DataSource(name, 600)), tmp_path / f"{name}.csv"
        np.savetxt(path, np.column_stack([data.x, data.y]), "%g", ",")
        app.open(Experiment(path))
        app.settle()
        assert (app.experiment.data.name, app.view.metric) == (str(path), metric)


def test_no_change_is_drawn_unasked_where_labels_persist(app):
    choose(app, "room")
    assert "No-change guess" in names_of_curves(app)
    app.press("N")
    app.edit(budget=7)
    assert "No-change guess" not in names_of_curves(app)
    app.press("N")
    assert "No-change guess" in names_of_curves(app)
    choose(app, "weather")
    assert "No-change guess" not in names_of_curves(app)


def test_one_key_adds_drift_or_noise_on_real_data(app):
    choose(app, "vehicle")
    before = app.seek(300).lanes[0].frame.trace.mistakes[300]
    app.press("I")
    app.seek(500)
    app.press("Y")
    frame = app.seek(800)
    assert app.experiment.events == (Event("drift", 300, 1), Event("noise", 500, 20))
    assert frame.lanes[0].frame.trace.mistakes[300] == before
    assert app.view.metric == "windowed"
    app.command("Interfere/Take back all events")
    assert app.view.metric == "cumulative"


def test_label_noise_takes_per_cent_and_outlasts_a_change_of_data(app):
    app.sidebar.more.click()
    app.type_into(app.control("noise").editor, "20%")
    assert app.experiment.data.noise == 0.2
    choose(app, "moons")
    assert app.experiment.data.noise == 0.2
    choose(app, "vehicle")
    assert "label noise is kept for generated data" in app.status_text
    choose(app, "rings")
    assert app.experiment.data.noise == 0.2


def test_a_strip_above_the_windowed_rate_says_when_a_lane_forgets(app):
    lanes = ["bmpa-p", Lane("bmpa-auto", {"forgetting": 0.1}), "bmpa-auto"]
    app.open(Experiment(DataSource("moons", 4000), lanes, budget=15))
    app.settle()
    chart = app.race_page.chart("mistakes")
    app.seek(2000)
    assert chart.strips == []
    app.press("I")
    app.seek(4000)
    [strip] = chart.strips
    assert strip.lane.position == 2
    said = [chart.readout(step)[-1][1].split()[-1] for step in (2000, 2100, 4000)]
    assert said == ["settled", "forgetting", "settled"]

    label_room = chart.mark_room().right() - chart.area.right()
    assert painting.text_width(strip.label_at(2100)) + 11 < label_room

    image = chart.grab().toImage()
    y = round(chart.origin.y() - strip_height() / 2)
    before, during, after = (
        image.pixel(app.point_on(chart, step, 0).x(), y) for step in (1900, 2120, 3900)
    )
    assert before == after != during
