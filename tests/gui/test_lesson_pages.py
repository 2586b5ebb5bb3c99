import base64
import json
import re

import pytest
from PySide6.QtCore import QPointF
from PySide6.QtGui import QFont, QImage

from bmpa.lessons.finding import shipped_lessons
from bmpa.study.run_store import RunStore
from bmpa_gui.app.main_window import MainWindow
from bmpa_gui.lessons.mark_overlay import _place_label
from bmpa_gui.widgets.basic import Caption
from bmpa_gui.widgets.theme import theme
from driver import Driver
from lesson_driver import MARKS_LESSON, LessonDriver


@pytest.fixture
def student(app, monkeypatch):
    return LessonDriver(app, monkeypatch)


def without_study(folder):
    content = json.loads(MARKS_LESSON.read_text(encoding="utf-8"))
    del content["pages"][2]
    (folder / "short.json").write_text(json.dumps(content), encoding="utf-8")
    return folder / "short.json"


def test_a_label_keeps_off_the_curve_of_a_line(app, student):
    app.open_lesson("bumps")
    app.settle()
    app.lesson.go_to_page(0, revealed=True)
    app.settle()
    (ring,) = student.marks(1)
    label = _place_label(ring, [ring.box])
    assert ring.curve and not any(map(label.contains, ring.curve))


def test_marks_are_on_what_they_name(app, student):
    student.begin()
    maps = [app.race_page.chart("model", lane) for lane in (0, 1)]

    def distance(shape, chart, example):
        at = app.point_on(chart, *app.frame.stream.x[example])
        return (shape.box.center() - student.place_of(chart, at)).manhattanLength()

    left, right, second = student.marks(3)
    assert distance(left, maps[0], 6) < 2 and distance(right, maps[1], 6) < 2
    assert distance(second, maps[1], 1) < 2 and not maps[0].rings_newest
    student.press("PgDown")
    _, lane, chart = student.marks(3)
    assert [lane.box.contains(student.place_of(each)) for each in maps] == [True, False]
    assert chart.box.contains(student.place_of(app.race_page.chart("mistakes")))
    app.edit(seed=5)  # Example 2 is now another point, which the page says nothing about.
    assert not any(shape.is_ring for shape in student.marks(2))
    student.press("PgDown")
    student.marks(1)
    columns = app.window.pages["Step"].panel.columns
    app.until(lambda: student.marks(1)[0].box.contains(student.place_of(columns[2])))
    student.press("Ctrl+L", "Ctrl+1")
    assert student.marks(0) == [] and maps[0].rings_newest


def test_a_lanes_frame_does_not_strike_through_a_caption(app, student):
    student.begin()
    student.press("PgDown")
    _, lane, _ = student.marks(3)
    captions = [each for each in app.race_page.findChildren(Caption) if each.isVisible()]
    caption = next(each for each in captions if each.title == "The model")
    picture = app.race_page.grab().toImage()

    def is_frame_beside(widget):
        place = QPointF(int(lane.box.right()), student.place_of(widget).y())
        pixel = (place * picture.devicePixelRatio()).toPoint()
        return picture.pixelColor(pixel).name() == theme.colours.accent

    assert is_frame_beside(app.race_page.chart("model", 0)) and not is_frame_beside(caption)


def test_text_is_styled_and_its_html_is_only_text(student):
    student.begin()
    document = student.strip.words.rich_text.document
    assert document.toPlainText() == 'Bold, slanted, \ufffc and <img src="x.png">.'
    assert document.find("Bold").charFormat().fontWeight() == QFont.Weight.Bold
    assert document.find("slanted").charFormat().fontItalic()
    assert sum(style.isImageFormat() for style in document.allFormats()) == 1


def test_the_list_goes_to_any_page_and_page_up_to_the_lesson_before(app, student):
    first, second = list(shipped_lessons().values())[:2]
    student.begin(first)
    assert not student.strip.back.isEnabled()
    student.choose(student.strip.pages.menu(), "3. ")
    assert (student.controller.page_index, app.step) == (2, 2)
    student.press("1", "PgDown", "PgDown")
    student.choose(student.strip.pages.menu(), "Recap")
    assert student.strip.tally.text() == "Predictions right: 1 of 1"
    student.press("PgDown")
    assert student.controller.lesson.path == second
    student.press("PgUp")
    assert student.controller.lesson.path == first and student.strip.heading.title == "Recap"
    student.press("PgUp")
    assert student.strip.heading.title == student.controller.lesson.pages[-1].title


def test_the_chooser_lists_each_lesson_with_its_summary_in_presenter_mode_too(app, student):
    student.begin("gamma")
    app.press("F5")
    chooser = student.open_chooser()
    assert chooser.titles.count() == len(shipped_lessons())
    assert chooser.summary.text() == student.controller.lesson.summary
    chooser.reject()
    app.window.activateWindow()
    app.until(app.window.isActiveWindow)
    student.choose_lesson("1. ")
    assert student.controller.lesson.path == next(iter(shipped_lessons().values()))


def test_answers_survive_a_restart_until_they_are_cleared(app, student, settings, monkeypatch):
    student.begin()
    student.press("2", "PgDown", "PgDown")
    student.type(student.strip.writing, "B is 1, so <small>")
    assert app.experiment.budget == 6  # The keys went into the answer, and not to the commands.
    app.close()
    again = Driver(MainWindow(settings), app.qtbot)
    again.window.show()
    again.start()
    student = LessonDriver(again, monkeypatch)
    student.begin()
    assert student.strip.choices[1].picked and not student.strip.writing.isVisible()
    student.choose(student.strip.pages.menu(), "2. ")
    student.click(student.strip.reset)
    assert student.strip.writing.toPlainText() == "B is 1, so <small>"
    student.will_answer("Clear")
    again.command("Lessons/Clear my answers…")
    student.begin()
    assert not student.strip.choices[1].picked and not student.controller.answers.of_page(1).written
    again.close()
    again.window.deleteLater()


def test_damaged_answers_are_reported_and_not_overwritten(app, student, tmp_path):
    student.begin()
    student.press("2", "Ctrl+L")
    app.until(lambda: not student.controller.answers.files[0].is_pending)
    (file,) = (tmp_path / "answers").glob("*.json")
    file.write_text("{ my essay", encoding="utf-8")
    student.begin()
    assert "earlier answers cannot be read" in app.banner_text
    student.press("1", "Ctrl+L")
    assert file.with_suffix(".unreadable").read_text(encoding="utf-8") == "{ my essay"


def test_the_report_has_the_answers_and_each_page_as_it_was_left(app, student, tmp_path):
    student.begin(without_study(tmp_path))
    app.edit(budget=12)
    student.press("1", "PgDown", "PgDown")  # Running the page takes the edit back.
    app.edit(budget=12)
    student.type(student.strip.writing, "They are <close>.")
    html = student.save_report("Ada & Co", tmp_path / "report.html")
    assert "Ada &amp; Co" in html and "They are &lt;close&gt;." in html
    assert "My prediction:</b> It is <img" in html
    assert re.findall(r"B = (\d+) .*? step (\d+) of 200", html) == [("6", "7"), ("12", "7")]
    pictures = [base64.b64decode(png) for png in re.findall(r'png;base64,([^"]*)', html)]
    assert [QImage.fromData(png).width() > 900 for png in pictures] == [True, True]
    assert set(re.findall(r'<img src="(.{5})', html)) == {"data:"}
    assert (student.controller.page_index, app.experiment.budget) == (1, 12)


def test_a_page_runs_its_study_and_then_explains(app, student, tmp_path, monkeypatch):
    monkeypatch.setattr("bmpa_gui.study.page.RunStore", lambda: RunStore(tmp_path / "store"))
    student.begin()
    student.choose(student.strip.pages.menu(), "3. ")
    page = app.window.pages["Study"]
    assert student.strip.isVisible() and page.views.snapshot is None
    student.press("PgDown")
    app.until(lambda: student.controller.revealed)
    assert page.views.snapshot.results.finished == 4 and page.views.view == "table"
    assert student.strip.words.text() == "It does."
    student.press("PgUp")
    assert page.views.snapshot is None and student.strip.forward.text() == "Run"
