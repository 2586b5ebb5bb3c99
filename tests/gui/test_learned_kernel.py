"""A lane that learns its kernel shows it: on the map, as bars, or as an image."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from PySide6.QtCore import QPointF

from bmpa.learners.registry import spec_of
from bmpa.pictures.class_colours import class_pixels
from bmpa.pictures.data_map import Box
from bmpa.pictures.learned_kernel import kernel_outline
from bmpa.pictures.model_image import grid_points, region_image
from bmpa.run.experiment import Experiment, Lane
from bmpa_gui.race.lane_name import LaneName
from bmpa_gui.widgets.basic import Caption
from exports import save_picture, texts_in
from race_driver import RaceDriver

AUTO = Lane("bmpa-auto")
PLAIN = Lane("bmpa-p")


def learner_of(frame):
    """Learn what the frame's first lane has learned, without the window."""
    stream = frame.stream
    learner = spec_of("bmpa-auto").create({"budget": 12}, stream.x, len(stream.classes))
    learner.learn(stream.x[: frame.step], stream.y[: frame.step])
    return learner


def test_the_map_shows_the_tilted_kernel_its_regions_and_the_moves(app):
    app.open(Experiment("stripes", (AUTO, PLAIN), budget=12), step=1500)
    frame = app.settle()
    app.window.grab()
    chart, plain = (RaceDriver(app).chart("model", lane) for lane in (0, 1))
    learner = learner_of(frame)
    support = learner.support()
    assert plain.kernel_ellipse() is None
    assert "importance" not in app.window.state.view.options.rows

    app.follow(int(support.ids[3]))
    app.settle()
    offsets = chart.kernel_ellipse() - support.points[3]
    assert_allclose(np.exp(-(support.mapped(offsets) ** 2).sum(axis=1)), 0.5)
    longest = offsets[np.linalg.norm(offsets, axis=1).argmax()]
    assert longest[1] / longest[0] == pytest.approx(0.75, abs=0.1)  # the slope of the stripes
    assert_allclose(chart.places, support.points)
    assert_allclose(chart.model_image.learned_kernel.arrivals, frame.stream.x[support.ids])

    centres = np.linspace(-0.475, 0.475, 20)
    winners = learner.scores(grid_points(centres, centres)).argmax(axis=1).reshape(20, 20)
    image = region_image(learner, Box(-0.5, -0.5, 1, 1), (20, 20))
    assert (image == class_pixels(winners, (image >> 24) / 255)).mean() > 0.95


def test_an_ellipse_without_end_is_cut_off_and_a_blank_kernel_has_none():
    box = Box(0, 0, 2, 1)
    outline = kernel_outline(np.diag([2.0, 0.0]), box)
    assert_allclose(np.abs(outline).max(axis=0), [np.log(2) ** 0.5 / 2, 8])
    assert not len(kernel_outline(np.zeros((2, 2)), box))


def test_the_bars_come_and_go_with_the_lane(app, monkeypatch, tmp_path):
    view = app.window.state.view
    app.open(Experiment("vehicle", (PLAIN,), budget=12), step=300)
    app.settle()
    before = view.options.rows
    app.add_lane(AUTO)
    app.until(lambda: view.options.rows == before | {"importance"})
    frame = app.settle()
    app.window.grab()
    plain, chart = (RaceDriver(app).chart("importance", lane) for lane in (0, 1))
    assert not plain.isVisible() and chart.width() > 0.9 * app.race_page.width()
    (name,) = [each for each in app.race_page.findChildren(LaneName) if each.isVisible()]
    assert name.title == "BMPA-auto"
    assert_allclose(chart.importance, learner_of(frame).importance())
    assert chart.feature_at(chart.to_pixel(5, 0.5)) == 4
    most = f"most: {frame.stream.dataset.feature_names[chart.importance.argmax()]}"
    picture = save_picture(app, monkeypatch, tmp_path / "bars.svg", chart)
    assert {"feature", "importance", most} <= set(texts_in(picture))

    app.command("View/What matters")  # The user's choice holds while the lanes stay.
    app.seek(400)
    assert view.options.rows == before
    app.command("View/What matters")
    app.remove_lane(1)
    app.until(lambda: view.options.rows == before)

    shown = app.race_page.charts()
    app.command("View/What matters")  # With nothing to show, the row is only its heading.
    app.settle()
    assert app.race_page.charts() == shown
    captions = [each for each in app.race_page.findChildren(Caption) if each.isVisible()]
    assert "no lane learns its kernel" in [caption.remark for caption in captions]


def test_for_digits_it_is_an_image_with_blank_corners(app):
    app.open(Experiment("mnist5k", (AUTO,), budget=12, limit=300), step=300)
    app.until(lambda: "importance" in app.window.state.view.options.rows)
    app.settle()
    chart = RaceDriver(app).chart("importance", 0)
    picture, box = chart.grab().toImage(), chart.image_box()

    def place(feature):
        row, column = divmod(int(feature), 28)
        return box.topLeft() + QPointF(column + 0.5, row + 0.5) * box.width() / 28

    def colour(feature):
        return picture.pixelColor(place(feature).toPoint() + chart.origin).name()

    top = chart.importance.argmax()
    assert chart.feature_at(place(top)) == top
    assert colour(top) == chart.colours.lane(app.window.state.document.colour_indices[0]).lower()
    assert colour(29) == chart.colours.surface.lower()


def test_the_gamma_slider_and_its_warning_are_off_when_no_lane_takes_gamma(app):
    slider = app.sidebar.controls["gamma"]
    app.open(Experiment("moons", (AUTO, PLAIN), gamma=2.0**-20))
    assert any("γ is so small" in line for line in app.settle().advice)
    assert slider.isEnabled() and app.sidebar.previews["gamma"].isVisible()
    app.remove_lane(1)
    assert not app.settle().advice
    assert not slider.isEnabled() and not app.sidebar.previews["gamma"].isVisible()
    assert not app.sidebar.controls["kernel"].isEnabled()


@pytest.mark.parametrize(
    ("lanes", "drawn"),
    [((Lane("bmpa-o"), PLAIN, AUTO), ["Oldest", "Least error"]), ((AUTO,), ["BMPA-auto"])],
)
def test_a_learned_kernels_error_shares_no_axis(app, lanes, drawn, monkeypatch, tmp_path):
    app.open(Experiment("stripes", lanes, budget=12), step=50)
    app.settle()
    chart = RaceDriver(app).chart("error")
    assert [series.title for series in chart.series] == drawn
    texts = texts_in(save_picture(app, monkeypatch, tmp_path / "error.svg", chart))
    assert ("Not drawn, as on another scale: BMPA-auto" in texts) == (len(lanes) > 1)
