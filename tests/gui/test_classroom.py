"""The window in front of a class: its keys, its heading and the size of its text."""

from dataclasses import replace

import pytest
from PySide6.QtCore import QSize, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QDialog

from bmpa.lessons.finding import find_lesson
from bmpa.lessons.lesson_reader import read_lesson
from bmpa.run.events import Event
from bmpa_gui.app.main_window import MainWindow
from bmpa_gui.race.measure_tools import MeasureTools
from bmpa_gui.widgets.painting import SMALL
from bmpa_gui.widgets.theme import theme
from lesson_driver import LessonDriver


@pytest.fixture
def lessons(app, monkeypatch):
    return LessonDriver(app, monkeypatch)


def open_page(app, name, number):
    app.window.lessons.open(name, number - 1)
    app.settle()


def type_keys(app, *keys):
    """Send keys as the system does: to the window, which finds the widget in focus."""
    app.activate()
    for key in keys:
        QTest.keyClick(app.window.windowHandle(), key)
    app.settle()


def test_typing_goes_to_the_answer_without_a_click(app):
    open_page(app, "you-choose", 2)
    before = (app.experiment, app.view, app.step)
    type_keys(app, *"5 pbg of+", Qt.Key.Key_Backspace)
    assert app.lesson.answers.of_page(1).written == "5 pbg of"
    assert (app.experiment, app.view, app.step) == before
    type_keys(app, Qt.Key.Key_Escape, Qt.Key.Key_Left, Qt.Key.Key_Return)
    assert len(app.experiment.events) == 1
    type_keys(app, *" it")
    assert app.lesson.answers.of_page(1).written == "5 pbg of it"
    type_keys(app, Qt.Key.Key_PageDown)
    assert app.lesson.page_index == 2


def test_only_the_keys_of_a_pages_controls_work(app, lessons):
    open_page(app, "curse", 4)
    before = (app.experiment, app.view)
    QApplication.clipboard().setText("x,y\n1,a\n2,b")
    lessons.press(
        "G", "O", "F", "H", "1", "5", "S", "Shift+R", "Ctrl+D", "Ctrl+Backspace", "Ctrl+V"
    )
    assert (app.experiment, app.view) == before
    assert app.sidebar.isVisible() and not QApplication.activeModalWidget()
    lessons.press("Ctrl+B")
    assert not [each for each in app.window.findChildren(QDialog) if each.isVisible()]
    lessons.press("B")
    assert app.experiment.budget == 100
    lessons.press("Ctrl+L", "G")
    assert app.experiment.gamma == 32


def test_held_out_is_offered_only_where_the_page_holds_examples_out(app, lessons):
    open_page(app, "curse", 4)
    before = (app.experiment, app.view)
    lessons.press("T")
    assert (app.experiment, app.view) == before
    menu = app.window.findChild(MeasureTools).picker.menu()
    menu.aboutToShow.emit()
    assert [each.text() for each in menu.actions() if not each.isEnabled()] == ["Held-out"]
    pages = read_lesson(find_lesson("rules")).pages
    open_page(app, "rules", 1 + ["keys C and T" in page.text for page in pages].index(True))
    for key, metric in (("C", "cumulative"), ("T", "holdout")):
        lessons.press(key)
        assert app.view.metric == metric


def test_the_menus_that_change_the_race_are_off_during_a_lesson(app, lessons):
    menus = [app.window.commands.menu(name).menuAction() for name in ("Lanes", "Interfere")]
    open_page(app, "curse", 4)
    assert not any(menu.isEnabled() for menu in menus)
    lessons.press("Ctrl+L")
    assert all(menu.isEnabled() for menu in menus)


def test_a_lesson_hides_costs_and_authoring_but_the_editor_is_in_reach(app, lessons):
    open_page(app, "curse", 4)
    assert app.race_page.columns[1].header.toolTip().endswith("mistakes")
    listed = [each.text() for each in app.menu_items("Lessons") if each.isVisible()]
    assert not {"Add this view as a page", "Edit this lesson", "Check its claims"} & set(listed)
    chooser = lessons.open_chooser()
    chooser.titles.setCurrentRow(2)
    lessons.click(chooser.edit_button)
    assert lessons.pane.lesson.title == "Bumps and projection"
    assert app.lesson.lesson is None


def test_neither_a_macs_delete_key_nor_a_page_turn_wipes_a_round(app, lessons):
    open_page(app, "you-choose", 2)
    for count in (1, 2):
        type_keys(app, Qt.Key.Key_Left, Qt.Key.Key_Backspace)
        assert len(app.experiment.events) == count
    played = (app.experiment, app.step)
    for keys in (("PgDown", "PgUp"), ("PgUp", "PgDown", "PgDown")):  # The first page runs.
        lessons.press(*keys)
        assert (app.experiment, app.step) == played
    lessons.press("Home", "Backspace")
    assert app.experiment == played[0]


def test_the_examples_of_a_turn_are_numbered_apart(app):
    open_page(app, "you-choose", 4)
    labels = dict(app.race_page.chart("model", 0).example_labels())
    assert sorted(labels) == ["#1", "#2", "#3", "#4", "#5", "new, and stays"]
    assert sum(a.intersects(b) for a in labels.values() for b in labels.values()) == len(labels)


def test_the_heading_tells_streams_apart(app):
    data = app.experiment.data
    for changes, words in (
        ({"data": replace(data, noise=0)}, "no label noise"),
        ({"data": replace(data, length=300)}, "300 points"),
        ({"seed": 7}, "seed 7"),
        ({"order": "class"}, "class by class"),
        ({"scale": "standard"}, "standard scaling"),
        ({"events": (Event("flip", 0, 50),)}, "50 labels flipped"),
    ):
        assert words not in app.race_page.problem_line.text
        app.edit(**changes)
        app.settle()
        assert words in app.race_page.problem_line.text


def test_generated_classes_go_by_colour_on_screen_and_keep_their_names_in_files(app):
    assert app.frame.stream.class_titles == ("blue", "orange", "green")
    assert app.frame.stream.classes == ("A", "B", "C")
    app.choose_data("mnist5k")
    assert app.settle().stream.class_titles == tuple("0123456789")


def test_the_text_size_is_remembered_and_stays_within_the_screen(app, settings, monkeypatch):
    screen = type("Screen", (), {"size": lambda _: QSize(1280, 720)})
    screen.availableSize = screen.size
    monkeypatch.setattr(MainWindow, "screen", lambda _: screen())
    for _ in range(7):
        app.press("Ctrl+]")
    assert theme.scale == 1.5
    app.press("Ctrl+[")
    app.press("F5")
    assert theme.scale == 1.2  # Presenter mode has a size of its own.
    assert theme.font(SMALL) == theme.font() and theme.colours.muted == theme.colours.text
    app.press("F5")
    assert theme.scale == 1.4
    second = MainWindow(settings)
    assert theme.scale == 1.4
    second.close()
    second.deleteLater()


def test_a_lesson_can_be_chosen_in_presenter_mode(app, lessons):
    button = app.window.view_commands.choose_lesson
    assert not button.isVisible()
    app.press("F5")
    lessons.click(button)
    lessons.click(QApplication.activeModalWidget().open_button)
    assert app.view.in_lesson and button.isVisible() and app.window.menuBar().isHidden()
