"""The notice that covers the stages when they are missing or out of date."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QPushButton, QWidget

from bmpa_gui.state.playback import Playback
from bmpa_gui.widgets.basic import column, label, row
from bmpa_gui.widgets.theme import colours_of, faded, theme

_TRANSLUCENT_OPACITY = 0.85


class StepNotice(QWidget):
    """A title and a sentence that lie over the stages."""

    def __init__(self, playback: Playback, parent: QWidget) -> None:
        super().__init__(parent)
        self._opacity = 1.0
        self._title = label(role="title")
        self._title.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._text = label(wrap=True)
        self._text.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._first_step = QPushButton("Learn the first example")
        self._first_step.setProperty("role", "primary")
        self._first_step.clicked.connect(lambda: playback.step_by(1))
        self._first_removal = QPushButton("Go to the first removal")
        self._first_removal.clicked.connect(lambda: playback.jump("removal", forward=True))
        buttons = row(None, self._first_step, self._first_removal, None, spacing=10)
        content = column(None, self._title, self._text, buttons, None, spacing=14)
        layout = row(None, content, None)
        layout.setStretchFactor(content, 3)
        self.setLayout(layout)

    def show_message(
        self, title: str, text: str = "", *, offer_start: bool = False, translucent: bool = False
    ) -> None:
        """Cover the stages with a message.

        `offer_start` adds buttons that go to a first step. `translucent` lets the stages show.
        """
        self._title.setText(title)
        self._title.setFont(theme.font(1.3, bold=True))
        self._text.setText(text)
        self._first_step.setVisible(offer_start)
        self._first_removal.setVisible(offer_start)
        self._opacity = _TRANSLUCENT_OPACITY if translucent else 1.0
        self.show()
        self.raise_()
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), faded(colours_of(self).surface, self._opacity))
