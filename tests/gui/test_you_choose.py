"""The user plays a round of "You choose" in the real window."""

from pathlib import Path

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from bmpa.explain.rounds import OPENING_ROUNDS
from bmpa.run.events import Event
from bmpa.run.experiment import Experiment, Lane
from bmpa.run.fields import LARGEST_STEP
from bmpa.units import percent
from bmpa_gui.state.document import opening_experiment
from bmpa_gui.state.playback import FLAT_OUT

SAVED = Path(__file__).parents[1] / "fixtures" / "version-2-choices.bmpa.json"


def turn(app, lane=0):
    """Wait until the race has stopped for a choice, and return the chart to choose on."""
    app.until(lambda: not app.playing and app.frame and app.frame.awaits_choice)
    app.settle()
    return app.race_page.chart("model", lane)


def start(app, title="On the line"):
    app.command(f"Play/You choose {title.lower()}")
    app.until(lambda: app.experiment.lanes[0].is_by_hand)
    app.set_speed(FLAT_OUT)
    return turn(app)


def position_of(app, chart, example):
    index = chart.model_image.ids.tolist().index(example)
    return app.point_on(chart, *chart.places[index])


def click(app, chart, example):
    QTest.mouseClick(chart, Qt.MouseButton.LeftButton, pos=position_of(app, chart, example))


@pytest.mark.parametrize("title", OPENING_ROUNDS)
def test_a_round_is_played_by_keyboard_to_its_scores(app, title):
    start(app, title)
    bar = app.window.rounds.bar
    for number in range(1, 13):
        chart = turn(app)
        assert bar.heading.title == f"Removal {number} of 12. Your turn."
        oldest, step = chart.model_image.ids.min(), app.step
        for _ in range(5):
            if chart.candidate != oldest:
                app.press("Left")
        assert (chart.candidate, app.step) == (oldest, step)
        app.press("Return")
    frame = app.settle()
    assert frame.step == app.experiment.events[-1].step
    error = percent(frame.lanes[1].frame.rates["holdout"].values[-1])
    you, by_age, *_ = bar.tiles
    assert (you.heading.title, by_age.heading.title) == (f"You: {error}", f"Oldest: {error}")
    assert by_age.detail.remark == "same choice in 12 of 12"

    app.press("Right")  # The arrow keys move the playhead again, and nothing holds it back.
    assert app.settle().step == frame.step + 1
    assert bar.heading.remark.endswith(f"after step {frame.step}:")
    assert app.play_to_end().step == 100
    seed = app.experiment.seed
    bar.new_stream.click()
    turn(app)
    assert (app.experiment.seed, app.experiment.events) == (seed + 1, ())


def test_pointing_previews_a_click_chooses_and_undo_takes_it_back(app):
    chart = start(app)
    assert (app.step, len(chart.model_image.ids), chart.model_image.removed) == (5, 6, None)
    click(app, chart, 5)  # the newcomer
    assert app.experiment.events == ()
    plain = chart.grab().toImage()
    QTest.mouseMove(chart, position_of(app, chart, 0))
    app.until(lambda: chart.preview)
    error = chart.preview.error
    assert chart.grab().toImage() != plain
    click(app, chart, 0)
    click(app, chart, 1)  # too early, as the next turn is not on screen yet
    assert app.experiment.events == (Event("remove", 6, 1),)
    turn(app)
    assert app.frame.lanes[0].frame.trace.record.error[5] == pytest.approx(error)
    assert app.window.rounds.bar.last_choice.remark.startswith("You forgot #1, as Oldest")

    next_turn = app.step
    assert app.seek(LARGEST_STEP).step == next_turn > 5
    assert not app.seek(3).awaits_choice
    app.window.rounds.bar.go_on.click()
    turn(app)
    assert app.step == next_turn
    app.command("Edit/Undo")
    turn(app)
    assert (app.step, app.experiment.events) == (5, ())


def test_a_saved_round_opens_and_another_budget_asks_again(app):
    app.open_file(SAVED)
    app.until(lambda: app.experiment.events)
    bar = app.window.rounds.bar
    assert app.seek(30).step == 30
    assert bar.heading.title == "The round is over."
    app.edit(budget=3)
    turn(app)
    assert bar.heading.title == "Removal 1 of 3. Your turn."
    app.command("Edit/Undo")
    assert app.seek(30).step == 30

    app.window.show_page("Study")
    assert bar.isHidden()
    assert app.window.pages["Study"].form.values.study().bases[0].lanes == (Lane("bmpa-p"),)
    app.window.show_page("Race")
    app.set_lane(0, Lane("bmpa-o"))
    app.settle()
    assert bar.isHidden()


@pytest.mark.parametrize("data", ["mnist5k", "vehicle"])
def test_other_data_can_be_played_from_any_lane(app, data):
    app.open(Experiment(data, ["bmpa-s", "bmpa-you"], budget=4, limit=60))
    app.until(lambda: app.experiment.data.name == data)
    app.seek(60)
    turn(app, lane=1)
    app.window.rounds.bar.show_model.click()
    chart = turn(app, lane=1)
    assert app.race_page.charts() == [chart]
    app.press("Right")
    app.until(lambda: chart.preview)
    example = chart.candidate
    click(app, chart, example)
    assert app.experiment.events == (Event("remove", app.step + 1, example + 1),)


def test_an_animation_is_refused_while_a_choice_is_due(app, tmp_path):
    start(app)
    app.window.exporting.save_gif(str(tmp_path / "round.gif"))
    app.until(lambda: "Finish the round first" in app.banner_text)


def test_an_early_arrow_key_does_not_pause_the_round(app):
    start(app)
    app.seek(0)
    app.set_speed(0.01)
    app.window.rounds.bar.go_on.click()
    app.press("Left")
    assert app.playing
    app.press("Space")
    app.press("Right")  # While it is paused, the keys move the playhead.
    assert app.settle().step > 0


@pytest.mark.parametrize("by_way_of_a_lesson", [False, True])
def test_the_speed_from_before_a_round_comes_back(app, by_way_of_a_lesson):
    playback = app.window.state.playback
    app.set_speed(100)
    for title, experiment in OPENING_ROUNDS.items():
        app.command(f"Play/You choose {title.lower()}")
        app.until(lambda seed=experiment.seed: app.experiment.seed == seed and playback.speed == 5)
    if by_way_of_a_lesson:
        app.window.lessons.open("curse")
        app.until(lambda: app.window.lessons.controller.lesson)
    app.command("File/New: the opening race")
    app.until(lambda: app.experiment == opening_experiment())
    assert playback.speed == 100


def test_the_play_menu_adds_one_lane_to_the_race_on_screen(app):
    lanes = app.experiment.lanes
    app.set_speed(FLAT_OUT)
    for _ in range(2):
        app.command("Play/You choose in this race")
    app.until(lambda: not app.playing and app.frame and app.frame.awaits_choice)
    assert app.experiment.lanes[:3] == lanes
    assert [lane.is_by_hand for lane in app.experiment.lanes[3:]] == [True]
