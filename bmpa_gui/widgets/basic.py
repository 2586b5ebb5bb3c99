"""Small widgets and layouts that all pages share. Their text is never markup."""

import html
from collections.abc import Callable

from PySide6.QtCore import QObject, QRectF, QSize, Qt, QTimer
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import (
    QBoxLayout,
    QFrame,
    QLabel,
    QLayout,
    QMessageBox,
    QSizePolicy,
    QToolButton,
    QWidget,
)

from bmpa_gui.widgets import painting
from bmpa_gui.widgets.icons import icon
from bmpa_gui.widgets.theme import colours_of, theme

Part = QWidget | QLayout | None  # None is a stretch


def row(*parts: Part, spacing: int = 6, margins: tuple[int, ...] = (0, 0, 0, 0)) -> QBoxLayout:
    """Return a layout with the parts from left to right."""
    return _box_layout(QBoxLayout.Direction.LeftToRight, parts, spacing, margins)


def column(*parts: Part, spacing: int = 6, margins: tuple[int, ...] = (0, 0, 0, 0)) -> QBoxLayout:
    """Return a layout with the parts from top to bottom."""
    return _box_layout(QBoxLayout.Direction.TopToBottom, parts, spacing, margins)


def _box_layout(
    direction: QBoxLayout.Direction, parts: tuple[Part, ...], spacing: int, margins: tuple[int, ...]
) -> QBoxLayout:
    layout = QBoxLayout(direction)
    layout.setSpacing(spacing)
    layout.setContentsMargins(*margins)
    for part in parts:
        if part is None:
            layout.addStretch(1)
        elif isinstance(part, QLayout):
            layout.addLayout(part)
        else:
            layout.addWidget(part)
    return layout


class Pane(QFrame):
    """A widget with the background of its role: surface, bar, side, popover, notice or problem."""

    def __init__(self, role: str, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self.setProperty("role", role)


def label(text: str = "", role: str = "", wrap: bool = False) -> QLabel:
    """Return a label of plain text. Its role in the style sheet may be title, help or error."""
    widget = QLabel(text, textFormat=Qt.TextFormat.PlainText, wordWrap=wrap)
    widget.setProperty("role", role)
    return widget


def set_role(widget: QWidget, role: str) -> None:
    """Give a widget another role in the style sheet."""
    if widget.property("role") != role:
        widget.setProperty("role", role)
        widget.style().polish(widget)


def tip(text: str) -> str:
    """Return text for a tooltip that wraps, and that shows markup as it was typed."""
    return f"<p>{html.escape(text)}</p>"


def literal(text: str) -> str:
    """Return text for a button or a menu, where a single & would mark a shortcut."""
    return text.replace("&", "&&")


def ask(parent: QWidget, question: str, detail: str, *answers: str) -> str | None:
    """Ask a question, and return the chosen answer or None for Cancel. The first is the default."""
    box = QMessageBox(
        QMessageBox.Icon.NoIcon, "BMPA Studio", f"{question}\n\n{detail}", parent=parent
    )
    box.setTextFormat(Qt.TextFormat.PlainText)
    buttons = [box.addButton(answer, QMessageBox.ButtonRole.AcceptRole) for answer in answers]
    box.addButton(QMessageBox.StandardButton.Cancel)
    box.setDefaultButton(buttons[0])
    box.exec()
    chosen = None
    for answer, button in zip(answers, buttons, strict=True):
        if button is box.clickedButton():
            chosen = answer
    box.deleteLater()
    return chosen


class Button(QToolButton):
    """A flat button that shows its name, or the icon called `shape` with its name as a tip."""

    def __init__(
        self, name: str, act: Callable[[], object] | None = None, shape: str = "", role: str = ""
    ) -> None:
        super().__init__()
        self.shape = shape
        self.setProperty("role", role)
        self.setAccessibleName(name)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        if shape:
            self.setToolTip(name)
        else:
            self.setText(literal(name))
        if act:
            self.clicked.connect(lambda: act())
        theme.changed.connect(self.restyle)
        self.restyle()

    def restyle(self) -> None:
        """Draw the icon again, for the present theme and `shape`."""
        if self.shape:
            is_on_accent = self.property("role") == "play"
            self.setIcon(icon(self.shape, theme.colours.on_accent if is_on_accent else None))
            self.setIconSize(QSize(theme.px(17), theme.px(17)))


class Caption(QWidget):
    """A bold title and a remark on one line. Changing them never moves the layout."""

    def __init__(
        self, align: Qt.AlignmentFlag = Qt.AlignmentFlag.AlignLeft, title_size: float = 0.95
    ) -> None:
        super().__init__()
        self._title_size = title_size
        self.title = ""
        self.remark = ""
        self._align = align
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)

    def set(self, title: str, remark: str = "") -> None:
        """Set the title and the remark."""
        if (title, remark) != (self.title, self.remark):
            self.title = title
            self.remark = remark
            self.setAccessibleName(f"{title} {remark}".strip())
            self.update()

    def shown_remark(self, room: float) -> str:
        """Return the remark to paint in so many pixels. One that is too long is cut short."""
        return self.remark

    def sizeHint(self) -> QSize:
        return QSize(40, round(painting.line_height(max(self._title_size, 1.0))))

    def paintEvent(self, event: QPaintEvent) -> None:
        box = QRectF(self.rect())
        colours = colours_of(self)
        with QPainter(self) as painter:
            if self.title:
                used = painting.text(
                    painter, box, self.title, colours.text, self._align, self._title_size, bold=True
                )
                box.adjust(used + theme.px(10), 0, 0, 0)
            painting.text(painter, box, self.shown_remark(box.width()), colours.muted, self._align)


class Throttle(QObject):
    """Call a function at once, and then at most once in each interval.

    The results of a drag then appear during the drag, without a new run for every pixel.
    """

    def __init__(self, act: Callable[[], object], parent: QObject, milliseconds: int = 100) -> None:
        super().__init__(parent)
        self._act = act
        self._due = False
        self._timer = QTimer(self, singleShot=True, interval=milliseconds)
        self._timer.timeout.connect(self.flush)

    @property
    def pending(self) -> bool:
        """Whether a call is waiting for the interval to pass."""
        return self._due

    def poke(self) -> None:
        """Ask for a call, now or as soon as the interval has passed."""
        self._due = True
        if not self._timer.isActive():
            self.flush()

    def flush(self) -> None:
        """Make the waiting call now, if there is one."""
        if self._due:
            self._due = False
            self._timer.start()
            self._act()
