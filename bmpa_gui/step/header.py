"""The bar at the top of the Step page."""

from functools import partial

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QIcon, QResizeEvent
from PySide6.QtWidgets import QBoxLayout, QSizePolicy, QWidget

from bmpa_gui.state.document import MOST_LANES, ExperimentDocument
from bmpa_gui.state.playback import Playback
from bmpa_gui.state.selection import Selection
from bmpa_gui.widgets import painting
from bmpa_gui.widgets.basic import Button, Caption, label, literal, row, tip
from bmpa_gui.widgets.icons import marker_icon
from bmpa_gui.widgets.theme import LANE_SYMBOLS, colours_of, theme

_JUMP_KEYS = {"mistake": "M", "removal": "X"}
# These lengths are in pixels.
_CAPTION_WIDTH = 230
_ICON_SIZE = 12
_BUTTON_PADDING = 26
_NARROWEST_TITLE = 60


class StepHeader(QWidget):
    """The example's name, with buttons to choose a lane and to jump to a step."""

    def __init__(
        self, document: ExperimentDocument, selection: Selection, playback: Playback
    ) -> None:
        super().__init__()
        self._document = document
        self._selection = selection
        self.caption = Caption()
        self._lane_buttons = [_lane_button(selection, index) for index in range(MOST_LANES)]
        self._jump_row = _jump_row(playback)
        self.setLayout(row(self.caption, *self._lane_buttons, self._jump_row, spacing=2))
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        for signal in (document.changed, selection.changed, theme.changed):
            signal.connect(self._refresh_lane_buttons)
        self._refresh_lane_buttons()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._refresh_lane_buttons()

    def _refresh_lane_buttons(self) -> None:
        """Show a button for each lane. If room is short, only the one in focus has a title."""
        titles = self._document.lane_titles
        icon_size = theme.px(_ICON_SIZE)
        room = self.width() - self._jump_row.sizeHint().width() - theme.px(_CAPTION_WIDTH)
        room -= len(titles) * (icon_size + _BUTTON_PADDING)
        all_titles_fit = sum(painting.text_width(title) for title in titles) <= room
        widest_title = max(theme.px(_NARROWEST_TITLE), room)
        for index, button in enumerate(self._lane_buttons):
            button.setVisible(index < len(titles))
        for index, title in enumerate(titles):
            button = self._lane_buttons[index]
            has_focus = index == self._selection.focus
            text = button.fontMetrics().elidedText(title, painting.ELIDE, widest_title)
            button.setText(literal(text) if all_titles_fit or has_focus else "")
            button.setChecked(has_focus)
            button.setIcon(self._lane_icon(self._document.colour_indices[index]))
            button.setIconSize(QSize(icon_size, icon_size))
            button.setAccessibleName(title)
            button.setToolTip(tip(title))

    def _lane_icon(self, colour_index: int) -> QIcon:
        return marker_icon(LANE_SYMBOLS[colour_index], colours_of(self).lane(colour_index))


def _lane_button(selection: Selection, index: int) -> Button:
    button = Button("", partial(selection.set_focus, index), role="chip")
    button.setCheckable(True)
    button.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
    return button


def _jump_row(playback: Playback) -> QBoxLayout:
    layout = row(spacing=0)
    for landmark, key in _JUMP_KEYS.items():
        jump_back = partial(playback.jump, landmark, forward=False)
        jump_forward = partial(playback.jump, landmark, forward=True)
        layout.addSpacing(10)
        layout.addWidget(Button(f"Previous {landmark} (Shift+{key})", jump_back, "back"))
        layout.addWidget(label(landmark.capitalize(), "help"))
        layout.addWidget(Button(f"Next {landmark} ({key})", jump_forward, "forward"))
    return layout
