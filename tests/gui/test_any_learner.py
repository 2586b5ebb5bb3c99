"""The window with a budget in bytes, and with lanes that are River's or a plugin's."""

from PySide6.QtCore import Qt, QTimer
from PySide6.QtTest import QTest

from bmpa import Lane, run_experiment
from bmpa.learners.user.plugin import example_plugin, register_plugin
from race_driver import RaceDriver
from study_driver import StudyDriver

TREE = "river:tree.HoeffdingTreeClassifier"


def headers(app):
    return [column.header.accessibleName() for column in app.race_page.columns]


def test_a_size_typed_into_the_budget_gives_each_lane_the_largest_b_that_fits(app):
    app.edit(lanes=(Lane("bmpa-p"), Lane("rbp"), Lane("mpa")))
    app.type_into(app.control("budget").editor, "8kB")
    assert app.experiment.memory == 8000 and not app.control("budget").isVisible()
    assert app.control("memory").editor.text() == "8 kB"
    over = app.seek(3000).lanes[2].frame.over_memory_at
    assert over == run_experiment(app.experiment)[2].over_memory_at
    least_error, random, unbounded = headers(app)
    assert "B = 39," in least_error and "B = 200," in random
    assert f"over from step {over:,}" in unbounded
    assert RaceDriver(app).open_settings(0).controls["budget"].value == 39


def test_the_memory_can_be_halved_mistyped_and_given_up(app):
    app.type_into(app.control("budget").editor, "8kB")
    app.command("Lanes/Halve the budget")
    memory = app.control("memory")
    app.type_into(memory.editor, "3 apples")
    assert app.experiment.memory == 4000 and "such as 8kB" in memory.help.text()
    app.choose_data("moons")
    assert app.settle().experiment.memory == 4000
    app.type_into(memory.editor, "30")
    assert (app.experiment.memory, app.experiment.budget) == (None, 30)
    assert app.control("budget").isVisible() and not memory.isVisible()


def test_a_space_may_be_typed_before_the_unit(app):
    field = app.control("budget").editor
    field.findChild(QTimer).setInterval(3_600_000)  # so that a slow machine is no slow typist
    app.activate()
    field.setFocus()
    field.selectAll()
    QTest.keyClicks(field, "2 kB")
    QTest.keyClick(field, Qt.Key.Key_Return)
    assert app.experiment.memory == 2000 and not app.playing


def test_a_river_lane_and_a_plugins_learner_get_the_charts_and_the_timeline(app):
    race = RaceDriver(app)
    app.edit(lanes=(Lane(register_plugin(example_plugin("forgetful")).name),), limit=800)
    race.add_lane(TREE)
    app.until(lambda: len(app.experiment.lanes) == 2)
    settings = race.open_settings(1)
    app.type_into(settings.controls["grace_period"].editor, "20")
    settings.close()
    assert app.experiment.lanes[1] == Lane(TREE, {"grace_period": 20})

    early = [state.frame for state in app.seek(300).lanes]
    app.seek(800)
    mine, tree = (state.frame for state in app.seek(300).lanes)
    assert (mine.model_image.ids == early[0].model_image.ids).all() and mine.support_size == 20
    assert (tree.memory_bytes, tree.step) == (early[1].memory_bytes, 300)
    assert set(mine.membership.occupants[:, -1]) == set(mine.model_image.ids)
    assert tree.model_image.kind == "plane" and tree.model_image.image.any()
    assert not race.chart("membership", 1).isVisible()
    assert "stored" not in headers(app)[1] and "20 / 20 stored" in headers(app)[0]


def test_the_study_form_offers_rivers_learners_and_their_keywords(app):
    study = StudyDriver.open_in(app)
    study.add_learner("Hoeffding tree")
    study.until(lambda: TREE in study.values.learner_titles())
    study.add_range("grace_period")
    assert study.ranges["grace_period"] == "200"
    size = study.values.study().size()
    study.type_range("grace_period", "50..200:3")
    assert study.values.study().size() > size
