"""The source of the learner's step function, with one stage's lines marked."""

import io
import keyword
import tokenize
from collections.abc import Sequence

from PySide6.QtCore import QRectF, QSize, Qt
from PySide6.QtGui import (
    QColor,
    QFont,
    QFontDatabase,
    QPainter,
    QPaintEvent,
    QTextCharFormat,
    QTextCursor,
    QTextFormat,
)
from PySide6.QtWidgets import QFrame, QPlainTextEdit, QSizePolicy, QTextEdit, QWidget

from bmpa.explain.step_source import SourceLine, StepSource
from bmpa_gui.step.stage_heading import paint_stage_number
from bmpa_gui.step.stage_text import StageText
from bmpa_gui.widgets import painting
from bmpa_gui.widgets.basic import Caption, column, row
from bmpa_gui.widgets.theme import colours_of, theme

_MISSING = "This learner has no step function, or its source file is not installed."
_USUAL_PAGE_WIDTH = 1000  # The type grows once the page is both wider and taller than this.
_USUAL_PAGE_HEIGHT = 700
_LARGEST_FONT_SCALE = 1.3
_PLAIN_STYLE = "QPlainTextEdit { background: transparent; border: none; padding: 0; }"
_GUTTER_WIDTH = 66  # pixels


class CodeView(QWidget):
    """A step function. Beside each line are its number and its stages."""

    def __init__(self) -> None:
        super().__init__()
        self.source: StepSource | None = None
        self.caption = Caption()
        self.editor = QPlainTextEdit(_MISSING, readOnly=True)
        self.editor.setAccessibleName("The code of the step")
        self.editor.setLineWrapMode(QPlainTextEdit.LineWrapMode.NoWrap)
        self.editor.setFrameShape(QFrame.Shape.NoFrame)
        self.editor.setStyleSheet(_PLAIN_STYLE)
        self.editor.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self._gutter = _Gutter(self.editor)
        self._stage = 0
        self._font_scale = 1.0
        self.setLayout(column(self.caption, row(self._gutter, self.editor, spacing=0), spacing=0))
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        theme.changed.connect(self._restyle)

    def show_source(
        self, source: StepSource | None, texts: Sequence[StageText], stage: int
    ) -> None:
        """Show a step function, and mark the lines of one of the stages that `texts` describe."""
        lines = source.lines if source else ()
        self._gutter.show_lines(lines, texts)
        self.caption.set("The code", _remark(source, texts[stage].title) if source else "")
        is_another = source != self.source
        if is_another:
            self.source = source
            self.editor.setPlainText("\n".join(line.text for line in lines) or _MISSING)
        if is_another or stage != self._stage:
            self._stage = stage
            self._restyle()

    def fit(self, page_size: QSize, most_height: int) -> None:
        """Choose the type for a page of this size, and be as tall as the function or the limit."""
        room = min(page_size.width() / _USUAL_PAGE_WIDTH, page_size.height() / _USUAL_PAGE_HEIGHT)
        font_scale = round(min(max(room / theme.scale, 1.0), _LARGEST_FONT_SCALE), 1)
        if font_scale != self._font_scale:
            self._font_scale = font_scale
            self._restyle()
        document = self.editor.document()
        line = document.documentLayout().blockBoundingRect(document.firstBlock()).height()
        height = self.editor.blockCount() * line + 2 * document.documentMargin() + 2
        self.setFixedHeight(min(round(height) + self.caption.sizeHint().height(), most_height))

    def hide_scroll_bars(self) -> None:
        """Leave out the scroll bars, which a picture has no use for."""
        self.editor.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.editor.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)

    def _restyle(self) -> None:
        font = QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont)
        font.setStyleHint(QFont.StyleHint.Monospace)
        font.setPointSizeF(theme.font(0.92 * self._font_scale).pointSizeF())
        self.editor.document().setDefaultFont(font)
        self._gutter.setFixedWidth(theme.px(_GUTTER_WIDTH * self._font_scale))
        marked = self._marked_lines()
        self.editor.setExtraSelections([*marked, *self._syntax_colours()])
        for selection in (*marked[-1:], *marked[:1]):  # This scrolls them into view.
            self.editor.setTextCursor(selection.cursor)

    def _marked_lines(self) -> list[QTextEdit.ExtraSelection]:
        style = QTextCharFormat()
        style.setBackground(QColor(colours_of(self).tint))
        style.setProperty(QTextFormat.Property.FullWidthSelection, True)
        return [
            self._selection((index, 0), (index, 0), style)
            for index, line in enumerate(self.source.lines if self.source else ())
            if self._stage in line.stages
        ]

    def _syntax_colours(self) -> list[QTextEdit.ExtraSelection]:
        if self.source is None:
            return []
        colours = colours_of(self)
        selections = []
        for token in tokenize.generate_tokens(io.StringIO(self.editor.toPlainText()).readline):
            style = QTextCharFormat()
            if token.type in (tokenize.COMMENT, tokenize.STRING):
                style.setForeground(QColor(colours.muted))
            elif keyword.iskeyword(token.string):
                style.setForeground(QColor(colours.accent))
            else:
                continue
            start, end = ((line - 1, offset) for line, offset in (token.start, token.end))
            selections.append(self._selection(start, end, style))
        return selections

    def _selection(
        self, start: tuple[int, int], end: tuple[int, int], style: QTextCharFormat
    ) -> QTextEdit.ExtraSelection:
        """Return a style for the text between two places, each a line and a column from 0."""
        document = self.editor.document()
        first, last = (
            document.findBlockByNumber(line).position() + at for line, at in (start, end)
        )
        cursor = QTextCursor(document)
        cursor.setPosition(first)
        cursor.setPosition(last, QTextCursor.MoveMode.KeepAnchor)
        selection = QTextEdit.ExtraSelection()
        selection.cursor = cursor
        selection.format = style
        return selection


class _Gutter(QWidget):
    """The number of each line in its file, and the numbers of its stages."""

    def __init__(self, editor: QPlainTextEdit) -> None:
        super().__init__()
        self._editor = editor
        self._lines: Sequence[SourceLine] = ()
        self._texts: Sequence[StageText] = ()
        editor.updateRequest.connect(lambda *_: self.update())

    def show_lines(self, lines: Sequence[SourceLine], texts: Sequence[StageText]) -> None:
        self._lines = lines
        self._texts = texts
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        colours = colours_of(self)
        document = self._editor.document()
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for index, line in enumerate(self._lines):
                if index < self._editor.firstVisibleBlock().blockNumber():
                    continue
                place = self._editor.cursorRect(QTextCursor(document.findBlockByNumber(index)))
                box = QRectF(0, place.top(), self.width(), place.height())
                painting.text(painter, box, str(line.number), colours.muted, size=0.8)
                circle = QRectF(0, box.top() + 0.5, box.height() - 1, box.height() - 1)
                circle.moveRight(box.right() - 2)
                for stage in reversed(line.stages):
                    paint_stage_number(painter, circle, stage, self._texts[stage], colours)
                    circle.translate(-box.height(), 0)


def _remark(source: StepSource, stage_title: str) -> str:
    if not any(line.stages for line in source.lines):
        return f"{source.file}. This learner's lines are not marked by stage."
    remark = f"{source.file}. The lines of {stage_title} are marked."
    if source.pauses:
        remark += " At “pause”, plain Python takes over the removal."
    return remark
