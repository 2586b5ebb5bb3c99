"""Lanes are told apart by their titles, colours and previous curves."""

import pytest

from bmpa.learners.registry import LEARNERS
from bmpa.palette import choose_colours, own_colour
from bmpa.run.experiment import Experiment, Lane
from bmpa.study.chart_data import learner_style
from bmpa_gui.state.lane_titles import lane_titles


def least_error(**params):
    return Lane("bmpa-p", params)


@pytest.mark.parametrize(
    ("lanes", "titles"),
    [
        ([Lane("bmpa-o"), least_error(cap=1)], ["Oldest", "Least error, cap 1"]),
        ([least_error(project=False), least_error()], ["Drop", "Project"]),
        ([least_error(gamma=1, cap=2), least_error(cap=2)], ["γ = 1", "γ = 16"]),
        ([least_error(), least_error(cap=0.1)], ["No cap", "Cap 0.1"]),
        ([least_error(kernel="linear"), least_error()], ["Linear kernel", "Gaussian kernel"]),
        (
            [Lane("bmpa-o"), least_error(budget=5), least_error()],
            ["Oldest", "Least error, B = 5", "Least error, B = 100"],
        ),
        ([least_error()] * 3, ["Least error", "Least error, copy", "Least error, copy 2"]),
        (
            [Lane("bmpa-plus", {"averaged": False, "merge": False, "violators": False})],
            ["BMPA-plus, 3 switches off"],
        ),
        ([Lane("not-loaded"), Lane("bmpa-o")], ["not-loaded", "Oldest"]),
    ],
)
def test_lanes_are_titled_by_what_tells_them_apart(lanes, titles):
    assert lane_titles(Experiment("moons", tuple(lanes), gamma=16)) == titles


@pytest.mark.parametrize("rule", ["bmpa-o", "bmpa-s", "bmpa-p", "bmpa-r", "bmpa-plus"])
def test_a_rule_has_its_own_colour_in_any_race_and_any_study(rule):
    others = [name for name in LEARNERS if name != rule]
    for other in others:
        colours = choose_colours([*[Lane(other)] * 5, Lane(rule)])
        assert colours[-1] == own_colour(rule)
        assert len(set(colours)) == 6
    assert learner_style(rule, [*others, rule]).colour == own_colour(rule)


@pytest.mark.parametrize("shared", [{}, {"budget": 20}, {"budget": 20, "gamma": 4}])
def test_a_variant_of_a_rule_borrows_no_other_rules_colour(shared):
    drop, project = choose_colours([least_error(project=False), least_error(**shared)])
    assert project == own_colour("bmpa-p")
    assert drop not in [own_colour(name) for name in ("bmpa-o", "bmpa-s", "bmpa-p", "bmpa-r")]


def test_a_setting_changes_no_colour_and_the_last_copy_inherits_the_rules(app):
    app.duplicate_lane(2)
    colours = app.colour_indices
    app.set_lane(2, least_error(cap=1))
    assert app.colour_indices == colours
    app.remove_lane(2)
    assert app.colour_indices == (0, 1, 2)


def test_the_previous_curves_and_the_focus_follow_a_lane_whose_rule_is_switched(app):
    app.seek(100)
    app.set_lane(0, Lane("bmpa-r"))
    previous = app.window.state.previous_curves
    assert app.colour_indices[0] == own_colour("bmpa-r")
    assert previous.get(app.colour_indices[0]).lane == Lane("bmpa-o")
    assert app.focus == 2
    app.settle()
    app.press("Ctrl+Z")
    assert previous.get(app.colour_indices[0]).lane == Lane("bmpa-r")
