"""The recording of a lesson or a race, and the task that writes it as a web page.

The GUI thread paints the pictures, and passes them through a queue to the task that encodes them.
"""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import asdict, replace
from functools import partial
from io import BytesIO
from pathlib import Path
from queue import Empty, SimpleQueue

from PIL import Image
from PySide6.QtCore import QObject, QSize, QTimer
from PySide6.QtWidgets import QWidget

from bmpa.errors import BmpaError
from bmpa.learners.registry import LEARNERS
from bmpa.lessons.web_page import WebContent, web_page_html
from bmpa.pictures.frames import Frame
from bmpa.types import Progress
from bmpa_gui.charts.chart_page import ChartPage
from bmpa_gui.charts.chart_registry import chart_names
from bmpa_gui.export.animation import MOST_FRAMES, as_pillow_image, paint_page
from bmpa_gui.export.destination import save_in_background
from bmpa_gui.export.picture_footer import data_title
from bmpa_gui.lessons.lesson_loading import LoadedLesson
from bmpa_gui.lessons.page_captions import formula_pictures, is_at_rest
from bmpa_gui.lessons.window_setup import StudyTab
from bmpa_gui.state.task import Task
from bmpa_gui.web.hidden_window import HiddenWindow
from bmpa_gui.web.page_scripts import PageScript, Script
from bmpa_gui.widgets.page_window import PageWindow
from bmpa_gui.widgets.theme import theme

_RUN_PICTURES_IN_A_LESSON = 120  # They are shared among its runs, so that the file stays small.
_FEWEST_RUN_PICTURES = 12
# A picture is laid out small, so that its type can be read on a tablet, and painted enlarged.
_PICTURE_SIZE = QSize(1040, 500)
_LARGEST_RACE_SIZE = QSize(1280, 720)
_ENLARGEMENT = 1.25
_WEBP_QUALITY = 70
_CHECK_INTERVAL = 5  # milliseconds
_CHECKS_AT_REST = 3  # A chart may ask for another frame, and the marks follow the charts late.
_MOST_WAITING_PICTURES = 2
_QUEUE_SECONDS = 0.05

StudyTabMaker = Callable[[PageWindow], StudyTab]
# A picture, the fraction that is done, or the end: the content or the reason why there is none.
_Delivery = Image.Image | float | WebContent | Exception


def save_lesson_page(
    window: PageWindow, loaded: LoadedLesson, study_tab_of: StudyTabMaker, path: str
) -> Task:
    """Start saving a lesson as a web page, and return the task that does so."""
    recorder = WebRecorder(window, _PICTURE_SIZE, study_tab_of)
    return recorder.save(recorder.lesson_script(loaded), path)


def save_race_page(
    window: PageWindow, page: ChartPage, frame: Frame, study_tab_of: StudyTabMaker, path: str
) -> Task:
    """Start saving the whole run as `page` would show it, and return the task that does so."""
    if not len(frame.stream):
        raise BmpaError("there are no examples to record yet")
    size = (page.size() / theme.scale).expandedTo(_PICTURE_SIZE).boundedTo(_LARGEST_RACE_SIZE)
    recorder = WebRecorder(window, size, study_tab_of)
    return recorder.save(recorder.race_script(frame), path)


def _write_page(deliveries: SimpleQueue[_Delivery], path: Path, progress: Progress) -> None:
    pictures: list[bytes] = []
    done = 0.0
    while True:
        progress(done)
        with suppress(Empty):
            match deliveries.get(timeout=_QUEUE_SECONDS):
                case Image.Image() as image:
                    encoded = BytesIO()
                    image.convert("RGB").save(encoded, "WEBP", quality=_WEBP_QUALITY)
                    pictures.append(encoded.getvalue())
                case float() as fraction:
                    done = fraction
                case WebContent() as content:
                    html = web_page_html(content, pictures)
                    path.write_text(html, encoding="utf-8", errors="replace")
                    return
                case Exception() as error:
                    raise error


class WebRecorder(QObject):
    """A hidden window, and the timer that takes a script a step further whenever it is at rest."""

    def __init__(self, window: PageWindow, size: QSize, study_tab_of: StudyTabMaker) -> None:
        super().__init__(window)
        self._state = window.state
        self._window = HiddenWindow(window.settings, size * theme.scale, study_tab_of)
        self._deliveries: SimpleQueue[_Delivery] = SimpleQueue()
        self._picture_count = 0
        self._checks_at_rest = 0
        # The progress is by pages. Within one it is a guess, since the count is not known yet.
        self._pages_done, self._page_count, self._page_pictures = 0, 1, 0
        self._run_pictures = MOST_FRAMES
        self._timer = QTimer(self, interval=_CHECK_INTERVAL)
        self._window.state.messages.error_posted.connect(self._fail)
        theme.changed.connect(self._on_theme_changed)

    def save(self, script: Script[WebContent], path: str) -> Task:
        """Start a script, and the task that writes its pictures and its result to `path`."""
        task = save_in_background(self._state, path, partial(_write_page, self._deliveries))
        task.ended.connect(self._close)
        self._timer.timeout.connect(partial(self._check, script))
        self._advance(script)
        self._window.state.playback.start()
        self._timer.start()
        return task

    def lesson_script(self, loaded: LoadedLesson) -> Script[WebContent]:
        """Record each page of a lesson."""
        lesson = loaded.lesson
        self._page_count = len(lesson.pages)
        share = _RUN_PICTURES_IN_A_LESSON // max(sum(page.runs for page in lesson.pages), 1)
        self._run_pictures = min(max(share, _FEWEST_RUN_PICTURES), MOST_FRAMES)
        self._window.controller.start(loaded._replace(answers=None))
        recordings = []
        for index in range(len(lesson.pages)):
            self._pages_done, self._page_pictures = index, 0
            recordings.append((yield from self._page_script().lesson_page(index)))
        formulas = formula_pictures(loaded.svgs)
        return WebContent(lesson.title, recordings, _css_colours(), theme.is_dark, lesson, formulas)

    def race_script(self, frame: Frame) -> Script[WebContent]:
        """Record the race of the window that is seen, with its rows and its lanes' colours."""
        seen, hidden = self._state, self._window.state
        colour_indices, view = seen.document.colour_indices, seen.view.options
        hidden.document.open(frame.experiment, frame.stream.dataset, colour_indices=colour_indices)
        # What is maximised may be a chart of another page.
        maximised = view.maximised if view.shown_rows <= set(chart_names()) else None
        hidden.view.set_options(replace(view, maximised=maximised, time_range=None))
        hidden.selection.set_focus(seen.selection.focus)
        hidden.selection.follow(seen.selection.followed)
        title = f"{data_title(frame)}: {', '.join(seen.document.lane_titles)}"
        specs = {lane.learner: LEARNERS.get(lane.learner) for lane in frame.experiment.lanes}
        recording = yield from self._page_script().race(seen.playback.speed)
        if any(LEARNERS.get(name) is not spec for name, spec in specs.items()):
            raise BmpaError("a rule was reloaded meanwhile")
        return WebContent(title, [recording], _css_colours(), theme.is_dark)

    def _page_script(self) -> PageScript:
        return PageScript(self._window, self._take_picture, self._run_pictures)

    def _check(self, script: Script[WebContent]) -> None:
        if not is_at_rest(self._window, self._window.controller):
            self._checks_at_rest = 0
            return
        self._checks_at_rest += 1
        if self._checks_at_rest == 1:
            self._window.hide_controls()
        is_writer_behind = self._deliveries.qsize() > _MOST_WAITING_PICTURES
        if self._checks_at_rest >= _CHECKS_AT_REST and not is_writer_behind:
            self._advance(script)

    def _advance(self, script: Script[WebContent]) -> None:
        self._checks_at_rest = 0
        try:
            next(script)
        except StopIteration as end:
            self._finish(end.value)
        except BmpaError as error:
            self._fail(str(error))
        except Exception as error:  # The task must end, whatever went wrong.
            self._finish(error)

    def _take_picture(self, page: QWidget) -> int:
        image = paint_page(page, page.size(), theme.colours, _ENLARGEMENT / theme.scale)
        self._deliveries.put(as_pillow_image(image))
        self._page_pictures += 1
        within_page = min(self._page_pictures / (self._run_pictures + 2), 1)
        self._deliveries.put((self._pages_done + within_page) / self._page_count)
        self._picture_count += 1
        return self._picture_count - 1

    def _on_theme_changed(self) -> None:
        self._fail("the theme or the size of the type was changed meanwhile")

    def _fail(self, reason: str) -> None:
        self._finish(BmpaError(f"the web page was not saved: {reason}"))

    def _finish(self, result: WebContent | Exception) -> None:
        self._timer.stop()
        self._deliveries.put(result)

    def _close(self) -> None:
        self._timer.stop()
        self._window.dispose()
        self.deleteLater()


def _css_colours() -> dict[str, str]:
    return {name: each for name, each in asdict(theme.colours).items() if isinstance(each, str)}
