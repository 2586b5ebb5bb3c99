"""What a report and a web page both need for the picture of a page: its moment, and its words."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from PySide6.QtCore import QByteArray
from PySide6.QtSvg import QSvgRenderer

from bmpa.errors import BmpaError
from bmpa.explain.sandbox import Sandbox
from bmpa.lessons.lesson import PageStudy
from bmpa.lessons.report import FormulaPicture
from bmpa.pictures.frames import Frame
from bmpa_gui.charts.chart_page import ChartPage
from bmpa_gui.export.picture_footer import SEPARATOR, setup_line, step_line
from bmpa_gui.lessons.controller import LessonController
from bmpa_gui.lessons.rich_text import FORMULA_SIZE
from bmpa_gui.state.lane_titles import lane_title
from bmpa_gui.widgets.page_window import PageWindow
from bmpa_gui.widgets.typesetter import SVG_EM


def is_at_rest(window: PageWindow, controller: LessonController) -> bool:
    """Return whether the page in front shows all that was asked of it."""
    frame = window.state.playback.current_frame
    if frame is None or not frame.settled or (controller.lesson and controller.is_running):
        return False
    page = window.pages[window.page]
    try:
        return not isinstance(page, ChartPage) or page.is_ready_to_export(frame)
    except BmpaError:
        return True  # The page says itself why it has nothing to show.


def run_lines(frame: Frame, lane_titles: Sequence[str]) -> list[str]:
    """Return what was run, and how far."""
    return [
        f"{setup_line(frame)}{SEPARATOR}{step_line(frame)}",
        f"Lanes: {SEPARATOR.join(lane_titles)}",
    ]


def study_lines(study: PageStudy) -> list[str]:
    """Return a study's ranges, data and learners."""
    ranges = [f"{name}: {values}" for name, values in study.ranges.items()]
    if study.tune:
        ranges.append("γ tuned for each")
    lines = [SEPARATOR.join([f"A study of {study.repeats:,} shuffles", *ranges])]
    for base in study.bases:
        learners = ", ".join(lane_title(lane) for lane in base.lanes)
        lines.append(f"{Path(base.data.name).name}, from seed {base.seed}: {learners}")
    return lines


def sandbox_lines(sandbox: Sandbox) -> list[str]:
    """Return a sandbox's γ and examples."""
    examples = [f"{weight:.3g} at {place:.3g}" for place, weight in sandbox.examples]
    parts = ["The sandbox", f"γ = {sandbox.gamma:.3g}", f"example {sandbox.forgotten + 1} goes"]
    return [SEPARATOR.join(parts), f"Weights: {SEPARATOR.join(examples)}"]


def formula_pictures(svgs: Mapping[str, str]) -> dict[str, FormulaPicture]:
    """Return typeset formulas with the lengths that HTML needs."""
    pictures = {}
    for latex, svg in svgs.items():
        box = QSvgRenderer(QByteArray(svg.encode())).viewBoxF()  # Its baseline is at y = 0.
        scale = FORMULA_SIZE / SVG_EM
        pictures[latex] = FormulaPicture(svg, box.height() * scale, box.bottom() * scale)
    return pictures
