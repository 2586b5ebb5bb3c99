"""A chart of one file and one registration, which is all that a new chart needs."""

import json
from dataclasses import replace
from pathlib import Path

import pytest

from bmpa_gui.charts import chart_registry
from bmpa_gui.charts.chart import Chart
from bmpa_gui.charts.chart_registry import ChartSpec, register_chart
from exports import save_picture, texts_in
from race_driver import RaceDriver

LESSON = Path(__file__).parents[1] / "fixtures" / "lesson-v1.json"


class CorrectCountChart(Chart):
    def __init__(self, state):
        super().__init__("Correct predictions")
        self.restyle()

    def show_lane(self, shown):
        if shown.lane and shown.lane.confusion is not None:
            self.message = f"{shown.lane.confusion.trace()} correct"
            self.redraw()


CHART = ChartSpec(
    name="correct",
    title="Correct predictions",
    make=CorrectCountChart,
    caption=lambda frame, state: ("Correct predictions", "counted so far"),
    needs=frozenset({"confusion"}),
    shown_at_first=False,
    describe_picture=lambda chart, default: replace(default, x_title="my own axis"),
)


@pytest.fixture(autouse=True)
def _register_the_chart(monkeypatch):
    monkeypatch.setattr(chart_registry, "_CHARTS", dict(chart_registry._CHARTS))
    register_chart(CHART)


def test_a_new_chart_is_in_the_menu_on_the_page_in_export_and_in_lessons(
    app, monkeypatch, tmp_path
):
    race = RaceDriver(app)
    chart = race.chart("correct", 1)
    assert chart not in race.charts()
    (item,) = [item for item in app.menu_items("View") if item.text() == "Correct predictions"]
    assert item.shortcut().toString() == str(len(chart_registry.chart_names()))
    item.trigger()
    correct = f"{100 - app.seek(100).lanes[1].frame.trace.mistakes[100]} correct"
    assert chart in race.charts()
    assert chart.message == correct

    page = texts_in(save_picture(app, monkeypatch, tmp_path / "page.svg"))
    assert {"Correct predictions", "counted so far", correct} <= set(page)
    alone = texts_in(save_picture(app, monkeypatch, tmp_path / "chart.svg", chart))
    assert {"Correct predictions · Smallest weight", "my own axis", correct} <= set(alone)

    lesson = json.loads(LESSON.read_text(encoding="utf-8"))
    lesson["pages"] = lesson["pages"][:1]
    lesson["pages"][0]["view"]["rows"] = ["correct"]
    (tmp_path / "lesson.json").write_text(json.dumps(lesson), encoding="utf-8")
    app.open_lesson(tmp_path / "lesson.json")
    lanes = app.settle().lanes
    assert race.charts() == [race.chart("correct", lane) for lane in range(len(lanes))]


def test_two_charts_cannot_share_a_name():
    with pytest.raises(ValueError, match="already a chart named 'correct'"):
        register_chart(CHART)
