"""Taking charts and results away."""

from PySide6.QtCore import QObject

from bmpa_gui.window import MainWindow


class Exporting(QObject):
    def __init__(self, window: MainWindow) -> None:
        super().__init__(window)
