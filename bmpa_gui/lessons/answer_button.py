"""The button for one of a page's choices."""

from collections.abc import Mapping

from PySide6.QtCore import QPointF, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QAbstractButton

from bmpa.lessons.markup import plain_text
from bmpa_gui.lessons.rich_text import RichText
from bmpa_gui.widgets import painting
from bmpa_gui.widgets.basic import literal, tip
from bmpa_gui.widgets.theme import theme

_KEY_WIDTH, _PADDING = 26, 8


class AnswerButton(QAbstractButton):
    """A choice with its key, and later a tick or a cross in place of the key."""

    def __init__(self, number: int) -> None:
        super().__init__()
        self.number = number
        self._markup = ""
        self._svgs: Mapping[str, str] = {}
        self.picked = False
        self.right: bool | None = None  # None until the outcome is revealed
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setAttribute(Qt.WidgetAttribute.WA_Hover)
        self.setCursor(Qt.CursorShape.PointingHandCursor)

    @staticmethod
    def size_for(markup: str, svgs: Mapping[str, str]) -> QSize:
        """Return the size that a button needs for an answer."""
        size = RichText([markup], svgs, theme.font(bold=True), theme.colours.text).size()
        height = max(round(painting.line_height(1.0)) + theme.px(7), size.height() + theme.px(3))
        return QSize(size.width() + theme.px(_KEY_WIDTH + _PADDING + 2), height)

    def show_answer(
        self, markup: str, svgs: Mapping[str, str], picked: bool, right: bool | None
    ) -> None:
        """Show an answer, whether the user picked it, and whether it is right if that is known."""
        self._markup, self._svgs = markup, svgs
        self.picked, self.right = picked, right
        words = plain_text(markup)
        self.setText(literal(words))
        self.setToolTip(tip(words))
        name = f"{self.number}: {words}"
        if picked:
            name += ", your prediction"
        if right:
            name += ", the right answer"
        self.setAccessibleName(name)
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        colours, missed = theme.colours, self.picked and self.right is False
        fill, edge, text, mark = colours.surface, colours.border, colours.text, str(self.number)
        if self.right:
            fill, edge, text, mark = colours.accent, colours.accent, colours.on_accent, "✓"
        elif missed:
            fill, edge, text, mark = colours.alarm, colours.error, colours.error, "✗"
        elif self.right is False:
            fill, text = colours.tint, colours.muted
        elif self.picked or self.hasFocus() or (self.underMouse() and self.isEnabled()):
            edge = colours.accent
        bold = self.picked or bool(self.right)
        box, key = QRectF(self.rect()).adjusted(1, 1, -1, -1), theme.px(_KEY_WIDTH)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(theme.pen(edge, 2.0 if self.picked else 1.0))
            painter.setBrush(QColor(fill))
            painter.drawRoundedRect(box, 5, 5)
            mark_colour = colours.accent if self.right is None else text
            square = QRectF(box.left(), box.top(), key, box.height())
            painting.text(
                painter, square, mark, mark_colour, painting.Align.AlignHCenter, 1.0, True
            )
            words = RichText([self._markup], self._svgs, theme.font(bold=bold), text)
            size, room = words.size(), box.width() - key - 2
            scale = min(1.0, room / max(size.width(), 1))  # A long answer shrinks to fit.
            painter.translate(box.left() + key, box.center().y())
            painter.scale(scale, scale)
            words.paint(painter, QPointF(0, -size.height() / 2))
