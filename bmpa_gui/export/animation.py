"""A whole run as a GIF, recorded from an off-screen copy that has lanes of its own.

The GUI thread moves the copy from step to step and paints it. It hands each image to a Future,
and the task that writes the file takes the images from there, so that it touches no QObject.
"""

from collections import deque
from concurrent.futures import Future
from functools import partial
from pathlib import Path

from PIL import Image
from PySide6.QtCore import QObject, QPoint, QRectF, QSize
from PySide6.QtGui import QColor, QImage, QPainter
from PySide6.QtWidgets import QWidget

from bmpa.errors import BmpaError
from bmpa.pictures.class_colours import CLASS_COLOURS
from bmpa.pictures.frames import Frame
from bmpa.types import Progress
from bmpa_gui.charts.chart_page import ChartPage
from bmpa_gui.charts.chart_registry import chart_names
from bmpa_gui.export.destination import save_in_background
from bmpa_gui.export.gif import GifFrames
from bmpa_gui.export.off_screen import PageCopy
from bmpa_gui.export.picture_footer import setup_line, step_line
from bmpa_gui.state.app_state import AppState
from bmpa_gui.state.lane_titles import lane_titles
from bmpa_gui.state.task import Task, wait_for
from bmpa_gui.widgets import painting
from bmpa_gui.widgets.theme import Colours, theme

MOST_FRAMES = 50
_SMALLEST_SIZE = QSize(720, 480)
_LARGEST_SIZE = QSize(1280, 860)
_RECORDING_SHARE = 0.75  # of the progress bar; the rest is for encoding
_MOST_EXACT_CLASS_COLOURS = 10
_MARGIN = 12
_PROGRESS_BAR_HEIGHT = 4


def save_animation(page: ChartPage, frame: Frame, state: AppState, path: str) -> Task:
    """Start saving the whole run as `page` would show it, and return the task that does so."""
    if not len(frame.stream):
        raise BmpaError("there are no examples to animate yet")
    colours = theme.colours
    exact = [colours.surface, colours.text, colours.muted, colours.line, colours.accent]
    exact += [colours.lane(index) for index in state.document.colour_indices]
    exact += CLASS_COLOURS[: min(_MOST_EXACT_CLASS_COLOURS, len(frame.stream.classes))]
    recorder = AnimationRecorder(page, frame, state)
    gif = GifFrames((recorder.size.width(), recorder.size.height()), exact)
    task = save_in_background(state, path, partial(_write_gif, recorder.start(), gif))
    task.ended.connect(recorder.close)
    return task


def recorded_steps(length: int, count: int, crowding: int = 3) -> list[int]:
    """Return the steps to show of a stream. They are closest at first, where models change most."""
    steps = []
    for index in range(count):
        share = (index / (count - 1)) ** crowding
        steps.append(max(round(1 + (length - 1) * share), index + 1))
    return sorted({min(step, length) for step in steps})


def paint_page(page: QWidget, size: QSize, colours: Colours, enlargement: float = 1.0) -> QImage:
    """Return an image with a page at its top."""
    image = QImage(size * enlargement, QImage.Format.Format_RGB32)
    image.setDevicePixelRatio(enlargement)
    image.fill(QColor(colours.surface))
    page.render(image, QPoint())
    return image


def as_pillow_image(image: QImage) -> Image.Image:
    """Return a copy of an image that any thread may use."""
    image = image.convertToFormat(QImage.Format.Format_RGBX8888)
    return Image.frombytes("RGBX", (image.width(), image.height()), bytes(image.constBits()))


def _write_gif(
    images: deque[Future[Image.Image]], gif: GifFrames, path: Path, progress: Progress
) -> None:
    count = len(images)

    def report_recording(_: float = 0.0) -> None:
        progress(_RECORDING_SHARE * (1 - len(images) / count))

    while images:
        gif.add(wait_for(images.popleft(), report_recording))
        report_recording()
    gif.save(path, lambda done: progress(_RECORDING_SHARE + (1 - _RECORDING_SHARE) * done))


class AnimationRecorder(QObject):
    """A copy of a page that is painted at a series of steps, on the GUI thread."""

    def __init__(self, page: ChartPage, frame: Frame, state: AppState) -> None:
        super().__init__(state.tasks)
        self._colours = theme.colours
        self._scale = theme.scale
        self._steps = recorded_steps(len(frame.stream), MOST_FRAMES)
        self._to_paint: deque[tuple[int, Future[Image.Image]]] = deque()
        self._run_ids: list[int | None] = []  # of the lanes in the first image
        page_size = page.size().expandedTo(_SMALLEST_SIZE).boundedTo(_LARGEST_SIZE * theme.scale)
        self.size = page_size + QSize(0, round(painting.line_height()) + _MARGIN)
        view = state.view.options
        # What is maximised may be a chart of another page.
        maximised = view.maximised if view.shown_rows <= set(chart_names()) else None
        self._copy = PageCopy(
            page, state, page_size, self._colours, maximised=maximised, time_range=None
        )
        self._copy.state.previous_curves.clear()

    def start(self) -> deque[Future[Image.Image]]:
        """Start recording, and return the images that are to come."""
        self._to_paint = deque((step, Future()) for step in self._steps)
        state = self._copy.state
        state.playback.frame_ready.connect(self._on_frame)
        state.messages.error_posted.connect(self._fail)
        state.playback.seek(self._steps[0])
        state.playback.start()
        return deque(image for _, image in self._to_paint)

    def close(self) -> None:
        """Stop recording, and delete the copy of the page."""
        self._to_paint.clear()
        self._copy.close()
        self.deleteLater()

    def _on_frame(self, frame: Frame) -> None:
        if not self._to_paint:
            return
        step, image = self._to_paint[0]
        if frame.awaits_choice and frame.step < step:
            self._fail("a lane is waiting for your choice. Finish the round first.")
        if frame.step != step or not frame.settled:
            return
        if problem := self._problem_with(frame):
            self._fail(problem)
            return
        image.set_result(self._paint(frame))
        self._to_paint.popleft()
        if self._to_paint:
            next_step, _ = self._to_paint[0]
            self._copy.state.playback.seek(next_step)

    def _problem_with(self, frame: Frame) -> str:
        """Return why this frame cannot follow the earlier ones, or "" if it can."""
        for title, lane_state in zip(lane_titles(frame.experiment), frame.lanes, strict=True):
            if lane_state.failed:
                return f"{title} stopped. {lane_state.problem}"
        run_ids = [state.frame.run_id if state.frame else None for state in frame.lanes]
        self._run_ids = self._run_ids or run_ids
        if run_ids != self._run_ids:
            return "a rule was reloaded meanwhile."
        if theme.scale != self._scale:
            return "presenter mode changed the size of the type meanwhile."
        return ""

    def _fail(self, reason: str) -> None:
        if self._to_paint:
            _, image = self._to_paint[0]
            image.set_exception(BmpaError(f"the animation was not saved: {reason}"))
            self._to_paint.clear()

    def _paint(self, frame: Frame) -> Image.Image:
        image = paint_page(self._copy.page, self.size, self._colours)
        with QPainter(image) as painter:
            self._paint_footer(painter, frame)
        return as_pillow_image(image)

    def _paint_footer(self, painter: QPainter, frame: Frame) -> None:
        colours = self._colours
        width = self.size.width()
        top = self._copy.page.height() + 2
        box = QRectF(_MARGIN, top, width - 2 * _MARGIN, painting.line_height())
        right = painting.Align.AlignRight
        used = painting.text(painter, box, step_line(frame), colours.text, right, bold=True)
        painting.text(painter, box.adjusted(0, 0, -used - 16, 0), setup_line(frame), colours.muted)
        bar = QRectF(0, self.size.height() - _PROGRESS_BAR_HEIGHT, width, _PROGRESS_BAR_HEIGHT)
        painter.fillRect(bar, QColor(colours.line))
        bar.setWidth(round(width * frame.step / len(frame.stream)))
        painter.fillRect(bar, QColor(colours.accent))
