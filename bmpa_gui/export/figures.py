"""Lays out a chart or a page for print. The live widgets pose for it, between two repaints."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from PySide6.QtCore import QCoreApplication, QEvent, QPointF, QRectF, QSize, Qt
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractSlider,
    QComboBox,
    QGraphicsView,
    QWidget,
)

from bmpa_gui.colours import CLASS_COLOURS, class_colour, class_symbol
from bmpa_gui.export.sheet import Sheet, printable
from bmpa_gui.export.wording import axis_titles, setup_line, step_line
from bmpa_gui.playback.frames import Frame
from bmpa_gui.playback.naming import lane_title, learner_title
from bmpa_gui.playback.session import Session
from bmpa_gui.playback.view import ROWS
from bmpa_gui.theme import theme
from bmpa_gui.views import ink
from bmpa_gui.views.board import Board
from bmpa_gui.views.captions import caption
from bmpa_gui.views.chart import Chart
from bmpa_gui.views.lane_header import LaneHeader

_MARGIN = 12
_ALONE = {"mistakes": (700, 340), "model": (460, 440), "confusion": (440, 400)}
_IN_TIME = (560, 280)
_ON_BOARD = {"mistakes": 250, "model": 315, "membership": 145, "error": 165, "confusion": 205}
_CONTROLS = (QAbstractButton, QAbstractSlider, QComboBox)


@contextmanager
def posing(session: Session, on_white: bool) -> Iterator[None]:
    """Without the cursor and, if wanted, in the light theme."""
    with ExitStack() as undo:
        undo.callback(session.point_at, session.cursor)
        session.point_at(None)
        if on_white and theme.is_dark:
            undo.callback(theme.apply, theme.mode)
            theme.apply("light")
        QCoreApplication.sendPostedEvents(None, QEvent.Type.LayoutRequest)
        yield


def only_chart(page: QWidget) -> tuple[Chart, str, int | None] | None:
    """The chart, its row and its lane, if the board shows just one."""
    if not isinstance(page, Board) or len(shown := page.charts()) != 1:
        return None
    for lane, column in enumerate(page.columns):
        for row, chart in column.charts.items():
            if chart is shown[0]:
                return chart, row, lane
    return page.mistakes, "mistakes", None


def chart_figure(
    chart: QWidget, row: str, lane: int | None, frame: Frame, session: Session
) -> Sheet:
    if row in ROWS:
        title, remark = caption(row, frame, session)
        remark = remark.removeprefix("against examples seen").removeprefix("; ")
        size = QSize(*_ALONE.get(row, _IN_TIME)) * theme.scale
    else:
        title, remark = chart.accessibleName(), chart.accessibleDescription()
        size = chart.size().expandedTo(QSize(500, 360) * theme.scale)
    if lane is not None:
        title += f": {lane_title(frame.experiment.lanes[lane])}"
    across, up = axis_titles(row, frame, lane, session.view.metric)
    line, left = ink.line_height(), _MARGIN + round(ink.line_height()) * bool(up)
    sheet = Sheet(left + size.width() + _MARGIN, 0, theme.colours.surface, title)
    y = _paragraph(sheet, _MARGIN - 2, title, theme.colours.text, 1.1, bold=True)
    y = _paragraph(sheet, y, remark[:1].upper() + remark[1:], theme.colours.muted)
    box = QRectF(left, round(y) + 6, size.width(), size.height())
    with _resized(chart, size):
        _copy(sheet, chart, box.topLeft(), box)
        plot = box
        if isinstance(chart, Chart):
            plot = chart.box.sceneBoundingRect().translated(box.topLeft())
    with sheet.painter() as painter:
        centred, colour = ink.Align.AlignHCenter, theme.colours.text
        ink.text(
            painter, QRectF(plot.x(), box.bottom(), plot.width(), line), across, colour, centred
        )
        painter.translate(_MARGIN - 2, plot.bottom())
        painter.rotate(-90)
        ink.text(painter, QRectF(0, 0, plot.height(), line), up, colour, centred)
    y = box.bottom() + line * bool(across) + 5
    if row in ("model", "membership") or (row not in ROWS and hasattr(chart, "cloud")):
        y = _legend(sheet, y, frame.scene.stream.classes)
    return _signed(sheet, y, frame, lane)


def page_figure(page: QWidget, name: str, frame: Frame, session: Session) -> Sheet:
    with ExitStack() as undo:
        size, lane, prefix = page.size(), None, ""
        if isinstance(page, Board):
            size = _board_size(session)
            undo.callback(setattr, session, "focus", session.focus)
            session.focus = -1  # no lane stands out
        else:
            lane = session.focus
            prefix = f"{lane_title(frame.experiment.lanes[lane])} · "
        undo.enter_context(_resized(page, size))
        sheet = Sheet(size.width(), 0, theme.colours.surface, name)
        _copy(sheet, page, QPointF(), QRectF(page.rect()))
        y = size.height() + 4.0
        if isinstance(page, Board) and _lacks_legend(page):
            y = _legend(sheet, y, frame.scene.stream.classes)
    return _signed(sheet, y, frame, lane, prefix)


def _board_size(session: Session) -> QSize:
    rows = session.view.shown_rows
    height = max(420, 70 + sum(_ON_BOARD.get(row, 200) for row in rows))
    return QSize(max(1000, 270 * len(session.styles)), height) * theme.scale


def _lacks_legend(board: Board) -> bool:
    shown = board.legend.isVisibleTo(board) and board.legend.width() > 0
    return not shown and bool(board.session.view.shown_rows & {"model", "membership"})


@contextmanager
def _resized(widget: QWidget, size: QSize) -> Iterator[None]:
    def resize(size: QSize) -> None:
        widget.resize(size)
        if layout := widget.layout():
            layout.activate()

    before = widget.size()
    try:
        resize(size)
        yield
    finally:
        resize(before)


def _copy(sheet: Sheet, widget: QWidget, at: QPointF, clip: QRectF) -> None:
    """A widget and all that is in it, but for controls."""
    clip = clip.intersected(QRectF(widget.rect()).translated(at))
    if isinstance(widget, _CONTROLS) or clip.isEmpty():
        return
    if isinstance(widget, Chart):
        with sheet.painter(at, clip) as painter:
            _paint_chart(painter, widget)
        return
    sheet.copy_widget(widget, at, clip)
    if isinstance(widget, LaneHeader):  # its name is on a button
        box = QRectF(widget.picker.geometry()).adjusted(theme.px(5), 0, 0, 0)
        with sheet.painter(at, clip) as painter:
            ink.text(
                painter, box, learner_title(widget.lane), theme.colours.text, size=1.08, bold=True
            )
    for child in widget.children():
        if isinstance(child, QWidget) and not child.isHidden() and not child.isWindow():
            _copy(sheet, child, at + QPointF(child.pos()), clip)


def _paint_chart(painter: QPainter, chart: Chart) -> None:
    # In export mode, markers are drawn as shapes and not from a cache of pixmaps.
    items = [item for item in chart.scene().items() if hasattr(item, "setExportMode")]
    pointer, chart.pointer = chart.pointer, None
    try:
        chart.plotItem.layout.activate()
        chart.scene().prepareForPaint()
        for item in items:
            item.setExportMode(True, {"antialias": True})
        whole = chart.viewport().rect()
        QGraphicsView.render(
            chart, painter, QRectF(whole), whole, Qt.AspectRatioMode.IgnoreAspectRatio
        )
    finally:
        chart.pointer = pointer
        for item in items:
            item.setExportMode(False)


def _signed(sheet: Sheet, y: float, frame: Frame, lane: int | None, prefix: str = "") -> Sheet:
    words = f"{prefix}{setup_line(frame, lane)} · {step_line(frame, lane)}"
    sheet.height = round(_paragraph(sheet, y, words, theme.colours.muted, 0.82, gap=" · ")) + 8
    return sheet


def _paragraph(
    sheet: Sheet,
    y: float,
    words: str,
    colour: str,
    size: float = ink.SMALL,
    bold: bool = False,
    gap: str = " ",
) -> float:
    """Breaks lines at `gap`, and returns where they end."""
    width, lines = sheet.width - 2 * _MARGIN, list[str]()
    for part in filter(None, printable(words).split(gap)):
        if lines and ink.text_width(lines[-1] + gap + part, size, bold) <= width:
            lines[-1] += gap + part
        else:
            lines.append(part)
    with sheet.painter() as painter:
        for line in lines:
            box = QRectF(_MARGIN, y, width, ink.line_height(size))
            ink.text(painter, box, line, colour, size=size, bold=bold)
            y = box.bottom()
    return y


def _legend(sheet: Sheet, y: float, classes: tuple[str, ...]) -> float:
    if len(classes) > len(CLASS_COLOURS):
        return y  # the colours repeat
    line, right = ink.line_height(), sheet.width - _MARGIN
    colour, indent = theme.colours.text, theme.px(14)
    with sheet.painter() as painter:
        x = _MARGIN + ink.text(painter, QRectF(_MARGIN, y, right, line), "Class", colour) + 10
        for index, name in enumerate(map(printable, classes)):
            if x + indent + ink.text_width(name) > right:
                x, y = _MARGIN, y + line
            at = QPointF(x + theme.px(5), y + line / 2)
            ink.marker(painter, at, class_symbol(index), theme.px(9), class_colour(index))
            box = QRectF(x + indent, y, right - x - indent, line)
            x += indent + ink.text(painter, box, name, colour) + theme.px(12)
    return y + line + 3
