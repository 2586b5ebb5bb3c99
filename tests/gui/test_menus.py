"""The menus stay short, and the keys of all commands work and are listed."""

from PySide6.QtCore import QSize

from bmpa_gui.app.keys_dialog import KeysDialog
from bmpa_gui.widgets.theme import theme


def entries(menu):
    found = [action for action in menu.actions() if action.isVisible() and not action.isSeparator()]
    return found + [inner for action in found if action.menu() for inner in entries(action.menu())]


def test_the_menus_hold_at_most_60_entries(app):
    assert sum(len(entries(title.menu())) for title in app.window.menuBar().actions()) <= 60


def test_every_command_is_in_a_menu_or_has_a_key(app):
    listed = entries(app.window.menuBar())
    commands = app.window.commands.actions.items()
    reachable = [a for _, a in commands if a in listed or a.shortcuts() or not a.isVisible()]
    assert reachable == [action for _, action in commands]
    keys = [key.toString() for _, action in commands for key in action.shortcuts()]
    assert len(keys) == len(set(keys))


def test_all_keys_are_listed_on_a_small_screen_without_scrolling(app, monkeypatch):
    screen = type("Screen", (), {"availableSize": lambda _: QSize(1280, 690)})()
    monkeypatch.setattr(app.window, "screen", lambda: screen)
    app.press("F1")
    dialog = app.window.findChild(KeysDialog)
    text = dialog.text.toPlainText()
    commands = app.window.commands.actions.items()
    names = [path.rpartition("/")[2] for path, action in commands if action.shortcuts()]
    assert [name for name in names if name.removesuffix("…") not in text] == []
    assert "Pick a prediction" in text
    assert dialog.width() <= 1280 and dialog.height() <= 690
    assert dialog.text.verticalScrollBar().maximum() == 0
    assert dialog.text.horizontalScrollBar().maximum() == 0


def test_switching_the_theme_twice_follows_the_system_again(app):
    theme.apply("system")
    was_dark = theme.is_dark
    app.press("Ctrl+T")
    assert theme.is_dark != was_dark
    app.press("Ctrl+T")
    assert (theme.mode, theme.is_dark) == ("system", was_dark)
