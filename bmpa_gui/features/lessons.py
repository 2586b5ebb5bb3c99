"""Lessons."""

from PySide6.QtCore import QObject

from bmpa_gui.features.documents import Documents
from bmpa_gui.window import MainWindow


class Lessons(QObject):
    def __init__(self, window: MainWindow, documents: Documents) -> None:
        super().__init__(window)

    def open(self, name_or_path: str) -> None: ...

    def offer_on_first_launch(self) -> None: ...
