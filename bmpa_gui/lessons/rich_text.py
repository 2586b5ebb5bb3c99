"""The layout and painting of a lesson's markup: bold, italics and formulas.

The text is put into the document span by span, and never as HTML.
"""

import math
from collections.abc import Mapping, Sequence

from PySide6.QtCore import QByteArray, QPointF, QRectF, QSize, Qt, QUrl
from PySide6.QtGui import (
    QAbstractTextDocumentLayout,
    QColor,
    QFont,
    QFontInfo,
    QFontMetricsF,
    QImage,
    QPainter,
    QPaintEvent,
    QPalette,
    QTextCharFormat,
    QTextCursor,
    QTextDocument,
    QTextImageFormat,
    QTextListFormat,
    QTransform,
)
from PySide6.QtSvg import QSvgRenderer
from PySide6.QtWidgets import QSizePolicy, QWidget

from bmpa.lessons.markup import TextSpan, parse_markup, plain_text
from bmpa_gui.widgets.theme import theme
from bmpa_gui.widgets.typesetter import SVG_COLOUR, SVG_EM

FORMULA_SIZE = 1.12  # The formulas' typeface looks smaller than the text's at the same size.
_FORMULA_RESOLUTION = 3  # image pixels for each pixel of the layout, to be sharp on any screen
_MOST_RAISED = 1.0  # pixels, by which a formula may be raised so that its line need not grow
_LARGEST_FORMULA = 2000  # pixels in each direction


class RichText:
    """Markup laid out in one font and colour. With `bullets`, it is a list."""

    def __init__(
        self,
        paragraphs: Sequence[str],
        svgs: Mapping[str, str],
        font: QFont,
        colour: str,
        bullets: bool = False,
    ) -> None:
        self._svgs = svgs
        self._font = font
        self._colour = colour
        self.document = QTextDocument()
        self.document.setDocumentMargin(0)
        self.document.setDefaultFont(font)
        self.document.setIndentWidth(QFontInfo(font).pixelSize() * 1.2)
        cursor = QTextCursor(self.document)
        if bullets:
            cursor.createList(QTextListFormat.Style.ListDisc)
        for index, paragraph in enumerate(paragraphs):
            if index:
                cursor.insertBlock()
            for span in parse_markup(paragraph):
                self._insert(cursor, span)

    def size(self, width: float = -1) -> QSize:
        """Return the size that the text takes when wrapped to a width, or by default unwrapped."""
        self.document.setTextWidth(width)
        return QSize(
            math.ceil(self.document.idealWidth()), math.ceil(self.document.size().height())
        )

    def paint(self, painter: QPainter, corner: QPointF, width: float = -1) -> None:
        """Paint the text with its top left at `corner`, wrapped to a width if one is given."""
        self.document.setTextWidth(width)
        context = QAbstractTextDocumentLayout.PaintContext()
        palette = QPalette()
        palette.setColor(QPalette.ColorRole.Text, QColor(self._colour))
        context.palette = palette
        painter.save()
        painter.translate(corner)
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
        self.document.documentLayout().draw(painter, context)
        painter.restore()

    def _insert(self, cursor: QTextCursor, span: TextSpan) -> None:
        if span.is_formula and span.text in self._svgs:
            self._insert_formula(cursor, self._svgs[span.text])
            return
        style = QTextCharFormat()
        style.setFontItalic(span.italic)
        if span.bold:
            style.setFontWeight(QFont.Weight.Bold)
        cursor.insertText(f"${span.text}$" if span.is_formula else span.text, style)

    def _insert_formula(self, cursor: QTextCursor, svg: str) -> None:
        """Insert a formula as an image that is padded so that its baseline meets the text's."""
        renderer = QSvgRenderer(QByteArray(svg.replace(SVG_COLOUR, self._colour).encode()))
        box = renderer.viewBoxF()  # Its baseline is at y = 0.
        scale = FORMULA_SIZE * QFontInfo(self._font).pixelSize() / SVG_EM
        scale = min(scale, _LARGEST_FORMULA / max(box.width(), box.height(), 1))
        drawn = QTransform.fromScale(scale, scale).mapRect(box)
        alignment, baseline, height = _padding(drawn, QFontMetricsF(self._font))
        size = QSize(math.ceil(drawn.width()) + 1, height)
        image = QImage(size * _FORMULA_RESOLUTION, QImage.Format.Format_ARGB32_Premultiplied)
        image.fill(Qt.GlobalColor.transparent)
        with QPainter(image) as painter:
            painter.scale(_FORMULA_RESOLUTION, _FORMULA_RESOLUTION)
            renderer.render(painter, drawn.translated(-drawn.left(), baseline))
        name = f"formula-{cursor.position()}"
        self.document.addResource(QTextDocument.ResourceType.ImageResource, QUrl(name), image)
        style = QTextImageFormat()
        style.setName(name)
        style.setWidth(size.width())
        style.setHeight(size.height())
        style.setVerticalAlignment(alignment)
        cursor.insertImage(style)


def _padding(
    formula: QRectF, metrics: QFontMetricsF
) -> tuple[QTextCharFormat.VerticalAlignment, float, int]:
    """Return how to align a formula's image, how far down its baseline is, and its height."""
    if formula.bottom() <= metrics.descent() + _MOST_RAISED:
        # Qt puts the bottom of such an image at the font's descent.
        below = max(metrics.descent(), formula.bottom())
        height = max(math.ceil(below - formula.top()), 1)
        return QTextCharFormat.VerticalAlignment.AlignBaseline, height - below, height
    # Qt centres such an image a quarter of an x above the baseline, if it fills the line.
    middle = metrics.xHeight() / 4
    above = max(-formula.top(), metrics.ascent())
    reach = math.ceil(max(above - middle, formula.bottom() + middle))
    return QTextCharFormat.VerticalAlignment.AlignMiddle, reach + middle, 2 * reach


class RichLabel(QWidget):
    """A label of markup, which wraps as a QLabel's plain text does."""

    def __init__(self, type_size: float = 1.0) -> None:
        super().__init__()
        self._type_size = type_size
        self._content: tuple[tuple[str, ...], Mapping[str, str], bool] = ((), {}, False)
        self.rich_text = self.laid_out((), {})
        policy = QSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        policy.setHeightForWidth(True)
        self.setSizePolicy(policy)
        theme.changed.connect(self._lay_out)

    def text(self) -> str:
        """Return the words that are shown, without their styles."""
        return "\n".join(map(plain_text, self._content[0]))

    def show_markup(
        self, paragraphs: Sequence[str], svgs: Mapping[str, str], bullets: bool = False
    ) -> None:
        """Show paragraphs of markup. A formula that has no SVG is shown as it was typed."""
        content = (tuple(paragraphs), svgs, bullets)
        if content != self._content:
            self._content = content
            self.setAccessibleName(self.text())
            self._lay_out()

    def laid_out(
        self, paragraphs: Sequence[str], svgs: Mapping[str, str], bullets: bool = False
    ) -> RichText:
        """Return markup as this label would show it."""
        return RichText(paragraphs, svgs, theme.font(self._type_size), theme.colours.text, bullets)

    def heightForWidth(self, width: int) -> int:
        return self.rich_text.size(width).height()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            self.rich_text.paint(painter, QPointF(), self.width())

    def _lay_out(self) -> None:
        self.rich_text = self.laid_out(*self._content)
        self.updateGeometry()
        self.update()
