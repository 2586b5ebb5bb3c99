"""LaTeX to SVG, in a background task since it is slow."""

import re
import threading
from collections.abc import Iterable, Mapping
from contextlib import suppress
from functools import lru_cache, partial

from PySide6.QtCore import QObject, Signal

from bmpa.types import Progress
from bmpa_gui.state.task import Task

# Every formula is typeset in this colour and size, and is recoloured and scaled when painted.
SVG_COLOUR = "#010203"
SVG_EM = 24
_MOST_KEPT = 200  # SVGs from earlier steps
_ziamath_lock = threading.Lock()  # Its fonts are shared, and a cancelled task may still be running.


class Typesetter(QObject):
    """A maker of SVGs from LaTeX, which works in the background and keeps the recent ones."""

    finished = Signal()
    failed = Signal(str)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._svgs: dict[str, str] = {}
        self._task: Task | None = None

    @property
    def svgs(self) -> Mapping[str, str]:
        """The SVGs that are ready, by their LaTeX."""
        return self._svgs

    def start(self, latex_parts: Iterable[str]) -> None:
        """Start to typeset these parts, in place of any earlier ones."""
        self.cancel()
        task = Task(partial(_typeset_all, list(latex_parts)), self)
        self._task = task
        task.done.connect(self._on_typeset)
        task.failed.connect(self.failed)
        task.start()

    def cancel(self) -> None:
        """Stop the work that is under way, if any."""
        if self._task:
            self._task.cancel()

    def _on_typeset(self, new_svgs: dict[str, str]) -> None:
        older = [(latex, svg) for latex, svg in self._svgs.items() if latex not in new_svgs]
        self._svgs = dict(older[-_MOST_KEPT:]) | new_svgs
        self.finished.emit()


def typeset_each(latex_parts: Iterable[str], progress: Progress) -> dict[str, str]:
    """Return the SVGs of formulas within a text, without those that cannot be typeset.

    This is slow, and is meant for a Task.
    """
    svgs = {}
    for latex in latex_parts:
        progress(0.0)
        # ziamath and its parser have no common class for their errors.
        with _ziamath_lock, suppress(Exception):
            svgs[latex] = _typeset(latex, inline=True)
    return svgs


def _typeset_all(latex_parts: list[str], progress: Progress) -> dict[str, str]:
    svgs = {}
    for index, latex in enumerate(latex_parts):
        with _ziamath_lock:
            progress(index / len(latex_parts))
            svgs[latex] = _typeset(latex)
    return svgs


@lru_cache(maxsize=256)
def _typeset(latex: str, inline: bool = False) -> str:
    # ziamath is slow to import, so that too happens in the background.
    from ziamath.config import config
    from ziamath.zmath import Latex

    config.svg2 = False  # Qt cannot draw SVG 2's <symbol>.
    formula = Latex(latex, size=SVG_EM, color=SVG_COLOUR, inline=inline)
    # The parser takes a command that it does not know for a name, backslash and all.
    if any(re.match(r"\\[A-Za-z]", text) for text in formula.mathml.itertext()):
        raise ValueError(f"{latex} has an unknown command")
    return str(formula.svg())
