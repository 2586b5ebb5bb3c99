"""The commands that move the playhead."""

from functools import partial

from PySide6.QtCore import Qt

from bmpa.playback.landmarks import LANDMARKS
from bmpa.run.fields import LARGEST_STEP
from bmpa_gui.app.transport import Transport
from bmpa_gui.state.app_state import AppState
from bmpa_gui.state.playback import Playback
from bmpa_gui.widgets.page_window import PageWindow

_LANDMARK_KEYS = {"mistake": "M", "removal": "X", "veteran": "V", "error": "E", "disagreement": "D"}
_SKIPS_PER_STREAM = 20


def add_play_commands(window: PageWindow, transport: Transport) -> None:
    """Add the Play commands. The jumps are in the timeline's context menu."""
    state = window.state
    playback = state.playback
    window.commands.add("Play", "Play or pause", playback.toggle, "Space")
    add = partial(window.commands.add, "Play", in_menu=False)
    add("One step", partial(playback.step_by, 1), "Right")
    add("One step back", partial(playback.step_by, -1), "Left")
    add("Skip ahead", partial(_skip, playback, 1), "Shift+Right")
    add("Skip back", partial(_skip, playback, -1), "Shift+Left")
    add("Restart", partial(playback.move_to, 0), "R", "Home")
    add("Go to the end", partial(playback.seek, LARGEST_STEP), "End")
    add("Faster", partial(transport.change_speed, 1), "+", "=")
    add("Slower", partial(transport.change_speed, -1), "-")
    transport.timeline.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
    for which, modifier, forward in (("Next", "", True), ("Previous", "Shift+", False)):
        for kind, name in LANDMARKS.items():
            jump = partial(_jump, state, kind, forward)
            action = add(f"{which} {name}", jump, modifier + _LANDMARK_KEYS[kind])
            transport.timeline.addAction(action)


def _skip(playback: Playback, direction: int) -> None:
    if playback.frame:
        steps = max(1, len(playback.frame.stream) // _SKIPS_PER_STREAM)
        playback.step_by(direction * steps)


def _jump(state: AppState, kind: str, forward: bool) -> None:
    lane = state.document.lane_titles[state.selection.focus]
    which = "Next" if forward else "Previous"
    where = "" if kind == "disagreement" else f" in the lane “{lane}” (L picks another)"
    state.messages.show_status(f"{which} {LANDMARKS[kind]}{where}.")
    state.playback.jump(kind, forward)
