"""The problem that the lanes are racing to solve, in one line."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from PySide6.QtCore import QRectF, QSize
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from bmpa.data.catalogue import CATALOGUE
from bmpa.errors import BmpaError
from bmpa.learners.params import GAMMA, MEMORY
from bmpa.learners.registry import spec_of
from bmpa.pictures.frames import Frame
from bmpa.run.experiment import FIELDS, Experiment
from bmpa.types import Value
from bmpa_gui.export.picture_footer import SEPARATOR, data_with_noise
from bmpa_gui.widgets import painting
from bmpa_gui.widgets.basic import tip
from bmpa_gui.widgets.theme import colours_of, theme

_SIZE = 1.15  # of the type
_MOST_LISTED = 3  # More values than this are given as a range.


class ProblemLine(QWidget):
    """The data, the budget, γ and whatever else is not the data's own, above the race."""

    def __init__(self) -> None:
        super().__init__()
        self.text = ""
        self._stated_for: object = None
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)

    def show_frame(self, frame: Frame) -> None:
        """State the problem of this frame."""
        inputs = (
            frame.generation,
            sum(each.step <= frame.step for each in frame.experiment.events),
        )
        if inputs == self._stated_for:
            return
        self._stated_for = inputs
        text = problem_statement(frame)
        if text != self.text:
            self.text = text
            self.setAccessibleName(text)
            self.setToolTip(tip(text))
            self.updateGeometry()
            self.update()

    def sizeHint(self) -> QSize:
        width = painting.text_width(self.text, _SIZE, bold=True) + 1
        return QSize(round(width), round(painting.line_height(_SIZE)) + theme.px(4))

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            colour = colours_of(self).text
            fits = painting.text_width(self.text, _SIZE, bold=True) <= self.width()
            size = _SIZE if fits else painting.SMALL
            painting.text(painter, QRectF(self.rect()), self.text, colour, size=size, bold=fits)


def problem_statement(frame: Frame) -> str:
    """Return the data and the settings, as they are at this step."""
    experiment = frame.experiment
    settings: list[Mapping[str, Value]] = []
    rules = set()  # the learners that have a budget
    for lane in experiment.lanes:
        try:
            planned = experiment.plan(lane).params
        except BmpaError:
            continue  # The lane says itself why it cannot run.
        spec = spec_of(lane.learner)
        params = {name: value for name, value in planned.items() if spec.shares(name)}
        if spec.shares("budget"):
            rules.add(lane.learner)
            if "budget" not in lane.params:
                params["budget"] = experiment.budget_at(frame.step)
        settings.append(params)
    budgets = [int(params["budget"]) for params in settings if "budget" in params]
    if experiment.memory is None:
        room = _budget_words(budgets, len(settings))
    else:
        room = f"room for {MEMORY.text(experiment.memory)} in each lane"
    others = _other_settings(frame)
    if len(rules) > 1 and not others:  # Otherwise the race is about something else, such as γ.
        others = ["so whom to forget?"]
    return SEPARATOR.join([data_with_noise(frame), room, *_kernel_words(settings), *others])


def _other_settings(frame: Frame) -> list[str]:
    """Return what else changes the stream from the one that the data gives by default."""
    experiment, dataset = frame.experiment, frame.stream.dataset
    words = []
    if experiment.is_generated and len(dataset.y) != CATALOGUE[experiment.data.name].rows:
        words.append(f"{len(dataset.y):,} points")
    usual = Experiment(experiment.data).with_defaults_of(dataset)
    if experiment.is_generated:  # It is tested on fresh points, so its stream stays the same.
        usual = replace(usual, holdout=experiment.holdout)
    for name, field in FIELDS.items():
        value = getattr(experiment, name)
        if field.shapes_stream and value != getattr(usual, name):
            words.append(field.wording(value) or f"{name}: {value}")
    if experiment.test:
        words.append(f"tested on {Path(experiment.test.name).name}")
    events = [event for event in experiment.stream_events if event.step <= frame.step]
    if events:
        words.append(str(events[0]) if len(events) == 1 else f"{len(events)} events")
    return words


def _budget_words(budgets: list[int], lanes: int) -> str:
    if not budgets:
        return "no budget"
    distinct = sorted(set(budgets))
    noun = "example" if distinct == [1] else "examples"
    words = f"room for B = {_alternatives([f'{budget:,}' for budget in distinct])} {noun}"
    return words if len(budgets) == lanes else f"{words} in {len(budgets)} of {lanes} lanes"


def _kernel_words(settings: list[Mapping[str, Value]]) -> list[str]:
    """Return the kernels unless all are Gaussian, and the values of γ where it applies."""
    kernels = sorted({str(params["kernel"]) for params in settings if "kernel" in params})
    gammas = {
        float(params["gamma"]) for params in settings if "gamma" in params and GAMMA.applies(params)
    }
    words = []
    if kernels and kernels != ["gaussian"]:
        words.append(f"{' or '.join(kernels)} kernel")
    if gammas:
        words.append(f"γ = {_alternatives([GAMMA.text(gamma) for gamma in sorted(gammas)])}")
    return words


def _alternatives(values: Sequence[str]) -> str:
    """Return sorted values as "1", "1, 2 or 3", or "1 to 9"."""
    *others, last = values
    if len(values) > _MOST_LISTED:
        return f"{values[0]} to {last}"
    return f"{', '.join(others)} or {last}" if others else last
