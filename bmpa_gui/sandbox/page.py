"""The layout of the Sandbox page, which shows the state's sandbox and changes it."""

import math
from dataclasses import replace

from PySide6.QtCore import QSignalBlocker, QSize
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QLayout, QWidget

from bmpa.explain.sandbox import LEAST_GAMMA, MOST_GAMMA, Sandbox
from bmpa.learners.params import GAMMA
from bmpa.lessons.lesson import Mark
from bmpa.pictures.frames import Frame
from bmpa.pictures.sandbox_image import SandboxImage
from bmpa_gui.charts.chart import Chart
from bmpa_gui.charts.chart_page import ChartPage, PictureSpec
from bmpa_gui.charts.triangle_chart import TriangleChart
from bmpa_gui.sandbox.example_chart import ExampleChart
from bmpa_gui.sandbox.removal_charts import AfterChart, ImitationChart
from bmpa_gui.sandbox.sandbox_chart import shown_triangle
from bmpa_gui.sandbox.sandbox_updater import is_image_of
from bmpa_gui.state.app_state import AppState
from bmpa_gui.widgets.basic import Button, Caption, column, label, row, tip
from bmpa_gui.widgets.control import Slider
from bmpa_gui.widgets.formatting import example_name
from bmpa_gui.widgets.theme import theme

_EXPORT_SIZE = QSize(1200, 640)
_GAMMA_STOPS_PER_DOUBLING = 4
_PROGRESS_STOPS = 20
_SLIDER_WIDTH = 110  # pixels
_TITLE_SIZE = 1.05
_MOUSE_HINT = "drag one, or click to remove it"
_KEYS_HINT = "Tab goes from example to example, the arrow keys move one, and Enter removes it."


class SandboxPage(ChartPage):
    """A few bumps that can be moved, and what removing one of them does."""

    def __init__(self, state: AppState) -> None:
        super().__init__()
        self._state = state
        self.image: SandboxImage | None = None
        self.examples = ExampleChart()
        self.after = AfterChart()
        self.imitation = ImitationChart()
        self.triangle = TriangleChart()
        self.all_charts = (self.examples, self.after, self.imitation, self.triangle)
        self.captions: dict[Chart, Caption] = {
            chart: Caption(title_size=_TITLE_SIZE) for chart in self.all_charts
        }
        self.captions[self.examples].setToolTip(tip(_KEYS_HINT))
        self._hint = _MOUSE_HINT
        self._make_controls()
        self._lay_out()
        self.examples.edited.connect(state.sandbox.edit)
        self.examples.released.connect(state.sandbox.end_edit)
        state.sandbox.changed.connect(self._refresh)
        state.view.changed.connect(self._refresh)
        theme.changed.connect(self._restyle)
        self._restyle()
        self._refresh()

    @property
    def is_up_to_date(self) -> bool:
        """Whether the sandbox is at rest, and the charts show it as it is."""
        state = self._state.sandbox
        return not state.is_animating and is_image_of(self.image, state.current)

    def show_image(self, image: SandboxImage) -> None:
        """Show the curves that have been worked out last."""
        self.image = image
        self._refresh()

    def hide_controls(self) -> None:
        """Leave out the sliders and the hint, for a picture."""
        self._hint = ""
        self._gamma_controls.hide()
        self._progress_controls.hide()
        self.examples.clearFocus()
        self._refresh()

    def showEvent(self, event: QShowEvent) -> None:
        if not event.spontaneous():
            self.examples.setFocus()

    # What every page of charts offers

    def charts(self) -> list[Chart]:
        return [chart for chart in self.all_charts if chart.isVisibleTo(self)]

    def marked_widgets(self, mark: Mark) -> list[QWidget]:
        return [part for name, part in self._parts.items() if name == mark.chart]

    def maximise_next(self) -> None:
        """Do nothing: the charts of this page make sense only together."""

    def is_ready_to_export(self, frame: Frame) -> bool:
        return self.is_up_to_date

    def copy_for_export(self, state: AppState, parent: QWidget) -> "SandboxPage":
        assert self.image is not None
        copy = SandboxPage(state)
        copy.setParent(parent)
        copy.hide_controls()
        copy.show_image(self.image)
        return copy

    def describe_page(self, frame: Frame) -> PictureSpec:
        return PictureSpec("Sandbox", _EXPORT_SIZE, footer=self._footer())

    def describe_chart(self, chart: Chart, frame: Frame) -> PictureSpec:
        (size,) = [each.export_size() for each in self.all_charts if each is chart]
        caption = self.captions[chart]
        remark = "" if chart is self.examples else caption.remark
        return PictureSpec(caption.title, size, remark=remark, footer=self._footer())

    def _footer(self) -> tuple[str, ...]:
        sandbox = self._state.sandbox.current
        examples = [
            f"{example_name(index)} at {place:.2f}, weight {weight:.2f}".replace("-", "−")
            for index, (place, weight) in enumerate(sandbox.examples)
        ]
        return ("Sandbox", "gaussian kernel", f"γ = {sandbox.gamma:.3g}", *examples)

    # The controls

    def _make_controls(self) -> None:
        self.gamma_slider = Slider(GAMMA.title, _gamma_stop(MOST_GAMMA) + 1)
        self.gamma_slider.setToolTip(tip(GAMMA.help))
        self.gamma_slider.valueChanged.connect(self._set_gamma)
        self.gamma_slider.sliderReleased.connect(self._state.sandbox.end_edit)
        self._gamma_label = label()
        self.reset_button = Button("Start again", self._start_again)
        self._gamma_controls = _widget_with(
            row(self._gamma_label, self.gamma_slider, self.reset_button)
        )

        self.progress_slider = Slider("From dropped to projected", _PROGRESS_STOPS + 1)
        self.progress_slider.valueChanged.connect(self._set_progress)
        play = self._state.sandbox.play_projection
        self.play_button = Button("Play from dropped to projected", play, "play")
        self._progress_controls = _widget_with(
            row(self.play_button, label("dropped"), self.progress_slider, label("projected"))
        )

    def _set_gamma(self, stop: int) -> None:
        gamma = LEAST_GAMMA * 2 ** (stop / _GAMMA_STOPS_PER_DOUBLING)
        self._state.sandbox.edit(replace(self._state.sandbox.current, gamma=gamma), "change of γ")

    def _start_again(self) -> None:
        self._state.sandbox.edit(Sandbox(), "starting again")
        self._state.sandbox.set_progress(Sandbox().progress)

    def _set_progress(self, stop: int) -> None:
        self._state.sandbox.set_progress(stop / _PROGRESS_STOPS)

    # Layout and content

    def _lay_out(self) -> None:
        self._parts = parts = {
            "bumps": self._titled(self.examples, self._gamma_controls),
            "curves": self._titled(self.after, self._progress_controls),
            "imitation": self._titled(self.imitation),
            "triangle": self._titled(self.triangle),
        }
        self._left = column(parts["bumps"], parts["curves"], spacing=0)
        right = column(parts["imitation"], parts["triangle"], spacing=0)
        self._right = _widget_with(right)
        whole = row(self._left, self._right, spacing=12, margins=(8, 3, 8, 3))
        for layout, stretches in ((whole, (2, 1)), (right, (1, 1))):
            for index, stretch in enumerate(stretches):
                layout.setStretch(index, stretch)
        self.setLayout(whole)

    def _titled(self, chart: Chart, controls: QWidget | None = None) -> QWidget:
        heading = row(self.captions[chart])
        heading.setStretch(0, 1)
        if controls:
            heading.addWidget(controls)
        # The margins keep the frame of a lesson's mark off the heading.
        layout = column(heading, chart, spacing=2, margins=(6, 5, 6, 5))
        layout.setStretch(1, 1)
        return _widget_with(layout)

    def _restyle(self) -> None:
        for slider in (self.gamma_slider, self.progress_slider):
            slider.setFixedWidth(theme.px(_SLIDER_WIDTH))
        for caption in self.captions.values():
            caption.updateGeometry()

    def _refresh(self) -> None:
        sandbox = self._state.sandbox.current
        for name in ("curves", "imitation", "triangle"):
            self._parts[name].setVisible(name in sandbox.parts)
        self._right.setVisible(bool(sandbox.parts & {"imitation", "triangle"}))
        self._left.setStretch(0, 6 if "costs" in sandbox.parts else 5)
        self._left.setStretch(1, 5)
        # A lesson has a Reset button of its own, which goes back to its page.
        self.reset_button.setVisible(not self._state.view.options.in_lesson)
        self._gamma_label.setText(f"γ = {sandbox.gamma:.3g}")
        with QSignalBlocker(self.gamma_slider), QSignalBlocker(self.progress_slider):
            self.gamma_slider.setValue(_gamma_stop(sandbox.gamma))
            self.progress_slider.setValue(round(sandbox.progress * _PROGRESS_STOPS))

        for chart in (self.examples, self.after, self.imitation):
            chart.show_sandbox(sandbox, self.image)
        self.examples.message = "" if self.image else "Getting the learner ready…"
        if self.image:
            self.triangle.show_triangle(shown_triangle(self.image), sandbox.progress)
        self._write_captions(sandbox)

    def _write_captions(self, sandbox: Sandbox) -> None:
        name = example_name(sandbox.forgotten)
        remarks = {0.0: "the others stay as they were", 1.0: "○ exactly as before at each example"}
        after_remark = remarks.get(sandbox.progress, "the others take over its weight")
        self.captions[self.examples].set("The model is a sum of bumps", self._hint)
        self.captions[self.after].set(f"The model without {name}", after_remark)
        self.captions[self.imitation].set(f"The others imitate {name}")
        self.captions[self.triangle].set("The same as arrows", "to scale")


def _gamma_stop(gamma: float) -> int:
    return round(_GAMMA_STOPS_PER_DOUBLING * math.log2(gamma / LEAST_GAMMA))


def _widget_with(layout: QLayout) -> QWidget:
    widget = QWidget()
    widget.setLayout(layout)
    return widget
