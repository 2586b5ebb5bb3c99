"""The menu of data sets, with a line that describes the chosen one."""

from pathlib import Path

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QStandardItemModel
from PySide6.QtWidgets import QWidget

from bmpa.data.catalogue import CATALOGUE
from bmpa.data.dataset import DRAWING, Dataset
from bmpa.data.wording import counted
from bmpa.pictures.frames import Frame
from bmpa.run.experiment import is_file
from bmpa_gui.state.document import ExperimentDocument
from bmpa_gui.state.playback import Playback
from bmpa_gui.widgets.basic import column, label, tip
from bmpa_gui.widgets.control import DropDown


class DataPicker(QWidget):
    """A menu that shows the data that is open, and asks for other data with its signals."""

    chosen = Signal(str)
    file_requested = Signal()

    def __init__(self, document: ExperimentDocument, playback: Playback) -> None:
        super().__init__()
        self._document = document
        self.menu, self.about = DropDown("Data set"), label(role="help", wrap=True)
        self.setLayout(column(label("Data", "title"), self.menu, self.about, spacing=3))
        self.menu.activated.connect(self._on_activated)
        document.changed.connect(self._refill)
        playback.frame_ready.connect(self._describe)
        self._described: Dataset | None = None
        self._listed = ""
        self._refill()

    def _refill(self) -> None:
        source, menu = self._document.experiment.data, self.menu
        if source.name == self._listed:
            return
        self._listed = source.name
        menu.clear()
        for heading, generated in (("Generated", True), ("Real data", False)):
            self._add_heading(heading)
            for entry in (entry for entry in CATALOGUE.values() if entry.generated == generated):
                menu.addItem(entry.title, entry.name)
                menu.setItemData(
                    menu.count() - 1, tip(entry.description), Qt.ItemDataRole.ToolTipRole
                )
        self._add_heading("Your own")
        if is_file(source):
            menu.addItem(Path(source.name).name, source.name)
        menu.addItem("Draw points", DRAWING)
        menu.addItem("Open a file…", "")
        menu.setCurrentIndex(menu.findData(source.name))
        if entry_now := CATALOGUE.get(source.name):
            self.about.setText(entry_now.description)

    def _add_heading(self, text: str) -> None:
        self.menu.addItem(text.upper())
        model = self.menu.model()
        assert isinstance(model, QStandardItemModel)
        model.item(self.menu.count() - 1).setEnabled(False)

    def _describe(self, frame: Frame) -> None:
        dataset = frame.stream.dataset
        if dataset is self._described:
            return
        self._described = dataset
        entry = CATALOGUE.get(frame.experiment.data.name)
        classes = counted(len(dataset.classes), "class", "classes")
        size = f"{len(dataset.y):,} × {dataset.x.shape[1]:,}, {classes}."
        if frame.data_map.is_drawing:
            self.about.setText("Points that you paint on the map.")
        elif entry and entry.generated:
            self.about.setText(entry.description)
        else:
            self.about.setText(f"{entry.description} {size}" if entry else size)
        details = entry.credit if entry else " ".join(dataset.notes)
        self.about.setToolTip(tip(details) if details else "")

    def _on_activated(self) -> None:
        name, current = self.menu.currentData(), self._document.experiment.data.name
        # The menu shows the open data until the new data has loaded.
        self.menu.setCurrentIndex(self.menu.findData(current))
        self.menu.clearFocus()
        if not name:
            self.file_requested.emit()
        elif name != current:
            self.chosen.emit(name)
