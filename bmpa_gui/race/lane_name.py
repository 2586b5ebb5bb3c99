"""A lane's marker and title, above a chart that is not in the lane's own column."""

from PySide6.QtCore import QPointF, QRectF, QSize
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from bmpa_gui.state.document import ExperimentDocument
from bmpa_gui.widgets import painting
from bmpa_gui.widgets.theme import LANE_SYMBOLS, colours_of, theme

_MARKER_SIZE = 10  # pixels


class LaneName(QWidget):
    """One line in the lane's colour."""

    def __init__(self, document: ExperimentDocument, index: int) -> None:
        super().__init__()
        self._document = document
        self._index = index
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        document.changed.connect(self.update)

    @property
    def title(self) -> str:
        return self._document.lane_titles[self._index]

    def sizeHint(self) -> QSize:
        return QSize(0, round(painting.line_height()))

    def paintEvent(self, event: QPaintEvent) -> None:
        colour_index = self._document.colour_indices[self._index]
        colour = colours_of(self).lane(colour_index)
        size = theme.px(_MARKER_SIZE)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            centre = QPointF(size, self.height() / 2)
            painting.marker(painter, centre, LANE_SYMBOLS[colour_index], size, colour)
            box = QRectF(self.rect()).adjusted(2 * size, 0, 0, 0)
            painting.text(painter, box, self.title, colour, bold=True)
