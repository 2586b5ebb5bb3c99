"""A lane's header and its map, and leaving presenter mode."""

from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtCore import QPoint, QPointF, QSizeF, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from bmpa.data.dataset import DRAWING, DataSource
from bmpa.pictures.class_colours import class_glyphs
from bmpa.run.experiment import Experiment, Lane
from bmpa_gui.app.main_window import MainWindow
from bmpa_gui.charts.dot_layer import DotLayer, paint_squares
from bmpa_gui.charts.legend import ClassLegend

LEFT = Qt.MouseButton.LeftButton
NO_KEY = Qt.KeyboardModifier.NoModifier


def turn_wheel(app, chart, position, notches):
    at, turn = QPointF(position), QPoint(0, 120 * notches)
    phase = Qt.ScrollPhase.NoScrollPhase
    event = QWheelEvent(at, at, QPoint(), turn, Qt.MouseButton.NoButton, NO_KEY, phase, False)
    QApplication.sendEvent(chart, event)
    app.until(lambda: app.view.map_box == chart.zoom)
    return app.settle()


def drag(chart, start, shift):
    QTest.mousePress(chart, LEFT, pos=start)
    QTest.mouseMove(chart, start + shift)
    QTest.mouseRelease(chart, LEFT, pos=start + shift)


def test_a_header_says_what_it_chooses_and_its_costs_give_way_first(app):
    app.seek(50)
    header = app.race_page.columns[0].header
    assert header.text.startswith("Forget Oldest")
    assert "a step" not in header.text
    assert "a step" in header.toolTip()
    assert header.picker.menu().layoutDirection() == Qt.LayoutDirection.LeftToRight
    app.edit(lanes=(Lane("bmpa-p", {"project": False}), Lane("bmpa-p")))
    app.window.resize(2400, 720)
    app.settle()
    assert header.text.startswith("Drop Forget Least error")
    assert "a step" in header.text


def test_the_maps_zoom_and_pan_together_and_a_click_still_follows(app):
    model = app.seek(300).lanes[0].frame.model_image
    first, second = (app.race_page.chart("model", lane) for lane in (0, 1))
    whole = first.spans
    position = app.point_on(first, *model.places[0])
    frame = turn_wheel(app, first, position, 6)
    assert (app.point_on(first, *model.places[0]) - position).manhattanLength() < 8
    assert np.ptp(first.spans[0]) == pytest.approx(np.ptp(whole[0]) * 0.8**6)
    assert np.allclose(first.spans, second.spans, atol=0.01)
    image, box = frame.lanes[0].frame.model_image.close_up
    assert box.left < first.spans[0][0] < first.spans[0][1] < box.left + box.width
    assert image.shape[1] > first.area.width()

    app.click_on(first, *model.places[0])
    assert app.followed == model.ids[0]
    left = first.spans[0][0]
    drag(first, first.rect().center(), QPoint(30, 0))
    app.until(lambda: second.spans[0][0] < left - 0.01)
    assert app.followed == model.ids[0]
    app.press("Esc")
    app.press("Esc")
    app.until(lambda: first.spans == whole)


def test_a_zoomed_drawing_is_painted_under_the_pointer_and_stays_put(app):
    app.open(Experiment(DataSource(DRAWING), scale="none"))
    app.settle()
    chart = app.race_page.chart("model", 0)
    turn_wheel(app, chart, app.point_on(chart, 0.5, 0.5), 4)
    zoom = app.view.map_box
    drag(chart, app.point_on(chart, 0.5, 0.5), QPoint(40, 0))
    app.until(lambda: len(app.experiment.data.points) == 2)
    assert app.experiment.data.points[0][:2] == pytest.approx((0.5, 0.5), abs=0.02)
    assert zoom is not None
    assert chart.zoom == zoom


@pytest.mark.parametrize(
    ("names", "glyphs"),
    [
        ("a b c d e f", ""),
        ("0 1 2 3 4 5 10", "0 1 2 3 4 5 10"),
        ("brick cement foliage grass path sky window", "B C F G P S W"),
        ("ash alder beech birch elm oak pine", "As Al Be Bi El Oa Pi"),
        ("type0 type1 type2 type3 type4 type5 type6", "0 1 2 3 4 5 6"),
        ("treeA treeB treeC treeD treeE treeF treeG", "1 2 3 4 5 6 7"),
    ],
)
def test_many_classes_get_glyphs_that_differ(names, glyphs):
    assert class_glyphs(tuple(names.split())) == tuple(glyphs.split())


def test_the_legend_has_room_for_the_long_names_of_satimage(app):
    app.open(replace(app.experiment, data="satimage", limit=20))
    app.settle()
    (legend,) = [each for each in app.race_page.findChildren(ClassLegend) if each.isVisible()]
    app.until(lambda: legend.width() == legend.sizeHint().width())
    assert legend.shows_all
    assert "very damp grey soil" in legend.toolTip()


def test_one_esc_leaves_presenter_mode_for_the_maximised_window_despite_a_notice(app):
    app.window.showMaximized()
    app.press("F5")
    app.window.banner.show_notice("New here?")
    app.press("Esc")
    assert app.window.windowState() == Qt.WindowState.WindowMaximized


def test_a_window_that_was_stored_in_full_screen_does_not_start_in_it(app, qtbot, settings):
    app.window.showFullScreen()
    settings.setValue("geometry", app.window.saveGeometry())
    window = MainWindow(settings)
    qtbot.addWidget(window)
    assert not window.isFullScreen()


@pytest.mark.parametrize("pixel_ratio", [1, 2])
def test_shared_dots_are_where_painted_squares_would_be(qapp, pixel_ratio):
    pixels = np.array([[0.0, 0.0], [10.0, 20.0], [39.0, 30.0], [500.0, 5.0]])
    colour = QColor(255, 0, 0)
    shared, painted = (QImage(80, 80, QImage.Format.Format_RGB32) for _ in range(2))
    for image in (shared, painted):
        image.setDevicePixelRatio(pixel_ratio)
        image.fill(0)
    with QPainter(shared) as painter:
        DotLayer().paint(painter, QSizeF(40, 40), 4, pixels, None, lambda: [(colour, pixels)])
    with QPainter(painted) as painter:
        paint_squares(painter, [(colour, pixels)], 4)
    assert shared.pixelColor(10 * pixel_ratio, 20 * pixel_ratio) == colour
    assert shared == painted
