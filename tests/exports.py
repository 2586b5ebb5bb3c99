"""Answers the export dialogs, and reads back what was saved."""

from xml.etree import ElementTree

from PySide6.QtWidgets import QFileDialog

SVG = "{http://www.w3.org/2000/svg}"


def answer_with(monkeypatch, path):
    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_: (str(path), ""))
    return path


def texts_in(path):
    return [element.text for element in ElementTree.parse(path).iter(f"{SVG}text")]
