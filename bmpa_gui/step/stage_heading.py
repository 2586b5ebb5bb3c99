"""The heading of a stage: its number, title, outcome and sentence."""

from PySide6.QtCore import QRectF, QSize, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from bmpa_gui.step.stage_text import StageText
from bmpa_gui.widgets import painting
from bmpa_gui.widgets.theme import Colours, colours_of, theme

_WRAPPED = Qt.AlignmentFlag.AlignTop | Qt.TextFlag.TextWordWrap
_TITLE_SIZE = 1.1
_BODY_SIZE = 0.9
_NUMBER_SIZE = 0.78  # of the type of a number whose circle is as high as a line of text
_SMALLEST_NUMBER_SIZE = 0.72
_SENTENCE_SIZES = (_BODY_SIZE, 0.85, 0.8, 0.74, 0.68)  # The first at which it fits is used.


def paint_stage_number(
    painter: QPainter, circle: QRectF, stage: int, text: StageText, colours: Colours
) -> None:
    """Paint the number of a stage, which is one more than its index, in a circle."""
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(QColor(colours.faint if text.idle else colours.accent))
    painter.drawEllipse(circle)
    size = max(circle.height() / painting.line_height(1.0) * _NUMBER_SIZE, _SMALLEST_NUMBER_SIZE)
    centred = painting.Align.AlignHCenter
    painting.text(painter, circle, str(stage + 1), colours.on_accent, centred, size, bold=True)


class StageHeading(QWidget):
    """A heading that paints its own text, so that a longer sentence never moves the layout."""

    def __init__(self, stage: int) -> None:
        super().__init__()
        self._stage = stage
        self._is_marked = False
        self._text: StageText | None = None
        self._font_scale = 1.0
        self._sentence_lines = 4
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)

    def show_text(self, text: StageText) -> None:
        """Show a stage's title, outcome and sentence."""
        self._text = text
        self.setAccessibleName(f"{text.title}: {text.outcome}. {text.sentence}")
        self.update()

    def set_marked(self, is_marked: bool) -> None:
        """Shade the title as the lines of this stage's code are shaded, or stop doing so."""
        self._is_marked = is_marked
        self.update()

    def set_text_size(self, font_scale: float, sentence_lines: int) -> None:
        """Scale the type, and make room for this many lines of the sentence."""
        self._font_scale = font_scale
        self._sentence_lines = sentence_lines
        self.updateGeometry()
        self.update()

    def sizeHint(self) -> QSize:
        line = theme.metrics(_BODY_SIZE * self._font_scale).lineSpacing()
        return QSize(40, round(self._title_height() + 9 + self._sentence_lines * line))

    def paintEvent(self, event: QPaintEvent) -> None:
        if self._text is None:
            return
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            colours = colours_of(self)
            height = self._title_height()
            if self._is_marked:
                painter.setPen(Qt.PenStyle.NoPen)
                painter.setBrush(QColor(colours.tint))
                painter.drawRoundedRect(QRectF(0, 0, self.width(), height), height / 2, height / 2)
            circle = QRectF(1, 1, height - 2, height - 2)
            paint_stage_number(painter, circle, self._stage, self._text, colours)
            self._paint_title(painter, self._text)
            self._paint_sentence(painter, self._text)

    def _title_height(self) -> float:
        return painting.line_height(_TITLE_SIZE * self._font_scale) + 3

    def _paint_title(self, painter: QPainter, text: StageText) -> None:
        colours = colours_of(self)
        height = self._title_height()
        left = height + theme.px(5)
        box = QRectF(left, 0, self.width() - left, height)
        colour = colours.muted if text.idle else colours.text
        size = _TITLE_SIZE * self._font_scale
        title_width = painting.text(painter, box, text.title, colour, size=size, bold=True)

        box.adjust(title_width + theme.px(8), 1, 0, 0)
        if not text.idle:
            colour = colours.error if text.is_mistake else colours.accent
        size = _BODY_SIZE * self._font_scale
        outcome = text.outcome
        if painting.text_width(outcome, size) > box.width():
            outcome, _, _ = outcome.partition(", ")  # "aggressive, τ = 0.5" becomes "aggressive".
        painting.text(painter, box, outcome, colour, size=size)

    def _paint_sentence(self, painter: QPainter, text: StageText) -> None:
        colours = colours_of(self)
        top = self._title_height() + 3
        box = QRectF(0, top, self.width(), self.height() - top - 2)
        for size in _SENTENCE_SIZES:
            painter.setFont(theme.font(size * self._font_scale))
            if painter.boundingRect(box, _WRAPPED, text.sentence).height() <= box.height():
                break
        painter.setPen(QColor(colours.muted if text.idle else colours.text))
        painter.drawText(box, _WRAPPED, text.sentence)
