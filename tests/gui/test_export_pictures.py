from xml.etree import ElementTree

import numpy as np
import pytest
from PIL import Image, ImageColor
from PySide6.QtCore import QObject, QPointF
from PySide6.QtGui import QGuiApplication, QImage, QPainter
from PySide6.QtSvg import QSvgRenderer
from PySide6.QtWidgets import QWidget

from bmpa import Experiment
from bmpa.data.dataset import Dataset
from bmpa_gui.widgets.theme import DARK, LIGHT, theme
from exports import SVG, answer_with, save_picture, texts_in
from race_driver import RaceDriver

SETUP = "Spirals, 3 % label noise · B = 20 · γ = 16 · gaussian kernel · seed 0 · step 400 of 5,000"


@pytest.fixture
def save(app, monkeypatch, tmp_path):
    app.seek(400)
    return lambda name, chart=None: save_picture(app, monkeypatch, tmp_path / name, chart)


@pytest.fixture
def race(app):
    return RaceDriver(app)


class ChangeLog(QObject):
    """Every change of size, place, visibility or style within a window."""

    def __init__(self, window):
        super().__init__(window)
        self.changes = []
        for widget in window.findChildren(QWidget):
            widget.installEventFilter(self)

    def eventFilter(self, widget, event):
        if event.type().name in ("Resize", "Move", "Show", "Hide", "StyleChange", "PaletteChange"):
            self.changes.append((widget, event.type().name))
        return False


def pixels(path):
    return np.asarray(Image.open(path).convert("RGB")).astype(int)


def test_a_chart_says_what_it_shows(app, race, save):
    app.show(rows=app.view.rows | {"confusion"})
    app.settle()
    for row, wanted in {
        "model": {"The model · Smallest weight", "Class", "blue", "orange", "green"},
        "membership": {"Who is stored · Smallest weight", "examples seen", "slot", "300"},
        "error": {"Projection error", "examples seen", "Oldest", "Least error"},
        "confusion": {"Confusion matrix · Smallest weight", "true class", "predicted class"},
    }.items():
        texts = texts_in(save(f"{row}.svg", race.chart(row, None if row == "error" else 1)))
        assert wanted <= set(texts)
        assert SETUP in " · ".join(texts)


def test_the_page_has_every_lane_and_no_controls(app, race, save):
    texts = set(texts_in(save("page.svg")))
    assert {"Oldest", "Least error", "Who is stored", SETUP} <= texts
    assert set(race.rates()) <= texts
    assert not {"Windowed", "+ No budget"} & texts


def test_a_maximised_chart_is_exported_alone(app, race, save):
    race.double_click(race.chart("membership", 2))
    assert texts_in(save("one.svg"))[0] == "Who is stored · Least error"


def test_neither_the_windows_size_nor_the_pointer_shows(app, race, save):
    chart = race.chart("mistakes")
    first = save("first.png", chart)
    app.window.resize(1000, 600)
    app.until(lambda: chart.width() < 800)
    chart.pointer = QPointF(100, 20)
    app.point_at(200)
    second = save("second.png", chart)
    assert np.array_equal(pixels(first), pixels(second))
    assert Image.open(first).width > 2000
    assert (app.cursor, chart.pointer) == (200, QPointF(100, 20))


def test_the_dark_theme_exports_on_white_unless_told_not_to(app, race, save):
    chart = race.chart("model", 0)
    theme.apply("light")
    light = pixels(save("light.png", chart))
    theme.apply("dark")
    app.settle()
    assert np.array_equal(pixels(save("white.png", chart)), light)
    assert tuple(pixels(save("page.png"))[2, 2]) == (255, 255, 255)
    app.command("File/Export/Pictures on white")
    assert bytes(pixels(save("dark.png"))[2, 2].tolist()).hex() == DARK.surface[1:]


def test_the_svg_is_vectors_and_looks_like_the_png(app, race, save):
    chart = race.chart("mistakes")
    png, svg = pixels(save("a.png", chart)), save("a.svg", chart)
    assert not list(ElementTree.parse(svg).iter(f"{SVG}image"))
    image = QImage(png.shape[1], png.shape[0], QImage.Format.Format_RGB32)
    with QPainter(image) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        QSvgRenderer(str(svg)).render(painter)
    image.save(str(drawn := svg.with_name("drawn.png")))
    inked, differing = (png < 200).any(axis=2), (abs(pixels(drawn) - png) > 110).any(axis=2)
    assert differing.sum() < 0.25 * inked.sum()
    model = save("model.svg", race.chart("model", 0))
    (regions,) = ElementTree.parse(model).iter(f"{SVG}image")  # the markers are not images
    assert regions.get("{http://www.w3.org/1999/xlink}href").startswith("data:image/png")


def test_exporting_never_changes_the_live_window_or_the_theme(app, race, save, qtbot):
    theme.apply("dark")
    app.point_at(200)
    qtbot.wait(1)  # The layouts follow the new style sheet.
    before = app.race_page.grab().toImage()
    generation = app.frame.generation
    log = ChangeLog(app.race_page)
    with qtbot.assertNotEmitted(theme.changed):
        save("page.png")
        save("chart.svg", race.chart("membership", 0))
    assert log.changes == []
    assert app.race_page.grab().toImage() == before
    assert (theme.colours, app.cursor, app.frame.generation) == (DARK, 200, generation)


def test_lines_keep_their_weight_when_enlarged(race, save):
    chart = race.chart("error")
    png = save("a.png", chart)
    assert Image.open(png).info["dpi"] == pytest.approx((288, 288), abs=0.1)
    in_lane_colour = (pixels(png)[:, 900] == ImageColor.getrgb(LIGHT.lanes[0])).all(axis=1)
    assert 6 <= in_lane_colour.sum() <= 8  # 2.4 pixels, three times enlarged
    groups = ElementTree.parse(save("a.svg", chart)).iter(f"{SVG}g")
    lines = [group for group in groups if group.find(f"{SVG}path") is not None]
    (total,) = [group for group in lines if group.get("stroke") == LIGHT.lanes[0]]
    assert total.get("stroke-width") == "2.4"
    assert [path.get("vector-effect") for path in total] == ["none"]


def test_users_text_stays_text(app, race, save):
    classes, x = ("<b>&amp;", "a\x01\x0b\ufffeb", "]]>é"), np.random.RandomState(0).rand(60, 2)
    name = "</svg>\x02\udce9.csv"
    dataset = Dataset(name, x, np.arange(60, dtype=np.int32) % 3, classes, ("<x\x03>", '"y"'))
    app.open(Experiment("data.csv", budget=5), dataset, step=50)
    app.settle()
    path = save("text.svg", race.chart("model", 0))
    texts = texts_in(path)
    assert {"<b>&amp;", "a   b", "]]>é", '↑ "y"'} <= set(texts)
    assert any(text.startswith("</svg>") for text in texts)
    assert "<b>&amp;" in texts_in(save("page.svg"))


def test_the_step_page_and_each_of_its_charts(app, race, save):
    app.command("View/Step")
    path = save("page.svg")  # at once: it must wait for the page
    assert 'stroke="#000000"' not in path.read_text(encoding="utf-8")  # around the formulas
    texts = texts_in(path)
    assert "Predict" in texts and f"Least error · {SETUP}" in texts
    page = app.window.pages["Step"]
    assert page.charts()
    for chart in page.charts():
        texts = texts_in(save("chart.svg", chart))
        assert texts[0] == f"{chart.accessibleName()} · Least error"
    app.seek(0)
    assert not save("nothing.svg").exists()
    assert "no step to show" in app.banner_text


def test_copying_while_it_plays(app):
    QGuiApplication.clipboard().clear()
    app.play()
    app.until(lambda: app.step > 10)
    app.press("Ctrl+Shift+C")
    app.settle()
    assert QGuiApplication.clipboard().image().width() >= 3000
    QGuiApplication.clipboard().clear()


def test_names_and_places(app, save, monkeypatch, tmp_path):
    answer_with(monkeypatch, tmp_path / "figure 1.2")
    app.command("File/Export/Picture as PNG…")
    app.settle()
    assert Image.open(tmp_path / "figure 1.2.png").format == "PNG"
    save("missing/figure.png")
    assert app.banner_text.startswith("Cannot write")
