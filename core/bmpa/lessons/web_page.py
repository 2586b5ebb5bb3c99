"""A lesson or a race as one HTML file: its words, its recorded pictures, and their player."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from bmpa.lessons.answers import GoalTry, page_keys
from bmpa.lessons.html_templates import data_url, embedded_json, fill_template, web_asset
from bmpa.lessons.lesson import Lesson, Page
from bmpa.lessons.markup import plain_text
from bmpa.lessons.report import (
    REPORT_FORMAT,
    REPORT_VERSION,
    Formulas,
    list_html,
    page_html,
)

RUN = "run"  # the name of the slider that leads from a page's text to its outcome


class WebShot(NamedTuple):
    """One state of a page: which picture shows it, and the words that go with that."""

    picture: int  # an index into the file's pictures
    alt: str
    caption: str
    goal_try: GoalTry | None = None


@dataclass(frozen=True)
class WebSlider:
    """A slider through recorded states, each of which has a label of its own."""

    name: str
    title: str
    labels: Sequence[str]
    home: int  # where it stands once the page's outcome is shown
    values: Sequence[Any] = ()  # of the setting that it changes, if any
    milliseconds: int = 0  # for each picture, if it can be played


@dataclass
class WebRecording:
    """All that was recorded of one page."""

    sliders: list[WebSlider] = field(default_factory=list)
    # By the places of the sliders, with the sliders that are at home left out.
    shots: dict[frozenset[tuple[str, int]], WebShot] = field(default_factory=dict)
    opening: WebShot | None = None  # what is shown until Reveal, if there is no run
    remark: str = ""
    goal: str = ""

    def add(self, shot: WebShot, **places: int) -> None:
        """Add the state in which the named sliders are at these places, and the others at home."""
        homes = {(slider.name, slider.home) for slider in self.sliders}
        self.shots[frozenset(places.items()) - homes] = shot


@dataclass(frozen=True)
class WebContent:
    """A recording for each page of a lesson, or else one recording of a race."""

    title: str
    recordings: Sequence[WebRecording]
    colours: Mapping[str, str]  # by the names that player.css uses
    is_dark: bool
    lesson: Lesson | None = None
    formulas: Formulas = field(default_factory=dict)


def web_page_html(content: WebContent, webp_pictures: Sequence[bytes]) -> str:
    """Return the whole file."""
    pages = [_recording_json(recording) for recording in content.recordings]
    data: dict[str, Any] = {"title": content.title, "pages": pages}
    if lesson := content.lesson:
        for stored, page, key in zip(pages, lesson.pages, page_keys(lesson), strict=True):
            stored.update(_words_json(page, content.formulas), key=embedded_json(key))
        data["recap_html"] = list_html(lesson.recap, content.formulas)
        data["closing_html"] = list_html(lesson.closing_points, content.formulas)
        data["report"] = {
            "format": REPORT_FORMAT,
            "version": REPORT_VERSION,
            "template": web_asset("report.html"),
        }
    data["pictures"] = [data_url("image/webp", picture) for picture in webp_pictures]
    values = {
        "title": content.title,
        "is_lesson": lesson is not None,
        "summary": lesson.summary if lesson else "",
        "scheme": "dark" if content.is_dark else "light",
        "colours": [{"name": name, "colour": colour} for name, colour in content.colours.items()],
        "style": web_asset("player.css"),
        "data": embedded_json(data),
        "script": web_asset("player.js"),
    }
    return fill_template(web_asset("player.html"), values)


def _recording_json(recording: WebRecording) -> dict[str, Any]:
    shots = {}
    for moved, shot in recording.shots.items():
        places = [dict(moved).get(slider.name, slider.home) for slider in recording.sliders]
        shots[",".join(map(str, places))] = shot._asdict()
    return {
        "sliders": recording.sliders,
        "shots": shots,
        "opening": recording.opening._asdict() if recording.opening else None,
        "remark": recording.remark,
        "goal": recording.goal,
    }


def _words_json(page: Page, formulas: Formulas) -> dict[str, Any]:
    return {
        "title": page.title,
        "text": plain_text(page.text),
        "choices": [plain_text(choice) for choice in page.choices],
        "right": None if page.answer is None else page.answer + 1,
        "question": plain_text(page.question),
        "asks_smallest_budget": page.goal is not None and page.goal.smallest_budget,
        "has_outcome": page.has_outcome,
        "runs": page.runs or page.study is not None,
        **page_html(page, formulas),
    }
