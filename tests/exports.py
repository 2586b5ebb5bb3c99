"""Helpers that work the export commands, and read back what was saved."""

from xml.etree import ElementTree

from PySide6.QtCore import QPoint
from PySide6.QtWidgets import QApplication, QFileDialog

SVG = "{http://www.w3.org/2000/svg}"


def answer_with(monkeypatch, path):
    """Make the save dialog answer with `path`."""
    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_: (str(path), ""))
    return path


def save_picture(app, monkeypatch, path, chart=None):
    """Save the page from the File menu, or a chart from its own menu."""
    answer_with(monkeypatch, path)
    kind = path.suffix[1:].upper()
    if chart is None:
        app.command(f"File/Export/Picture as {kind}…")
    else:
        chart.menu_requested.emit(QPoint())
        menu = QApplication.activePopupWidget()
        (save,) = [action for action in menu.actions() if action.text() == f"Save as {kind}…"]
        menu.close()
        save.trigger()
    app.settle()
    return path


def save_gif(app, path, then=None):
    """Start saving an animation, as the option --gif does."""
    app.window.exporting.save_gif(str(path), then)


def texts_in(path):
    return [element.text for element in ElementTree.parse(path).iter(f"{SVG}text")]
