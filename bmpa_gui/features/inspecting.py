"""One step opened up, and one example followed."""

from PySide6.QtCore import QObject

from bmpa_gui.window import MainWindow


class Inspecting(QObject):
    def __init__(self, window: MainWindow) -> None:
        super().__init__(window)
