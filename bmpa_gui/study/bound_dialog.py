"""The dialog that shows the paper's Theorem 1, the mistake bound, for one lane."""

from functools import partial

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QComboBox, QDialog, QProgressBar, QWidget

from bmpa.palette import SHARED_COLOURS
from bmpa.run.experiment import Experiment, Lane
from bmpa.run.stream import Stream
from bmpa.study.bound import Bound, Bounds, compute_bounds
from bmpa.types import Progress
from bmpa.units import percent
from bmpa_gui.state.task import Task
from bmpa_gui.study.bound_chart import TERM_TITLES, BoundChart, BoundCurve, rate_text
from bmpa_gui.study.widgets import wrapping_label
from bmpa_gui.widgets.basic import Pane, column, label, row
from bmpa_gui.widgets.theme import theme

_COMPARATORS = ("Least loss, as in the paper", "Tightest bound")  # in the order of Bounds
_PROGRESS_STEPS = 1000


class BoundDialog(QDialog):
    """A dialog that starts to compute a lane's bound at once, and stops when it is closed."""

    def __init__(
        self,
        stream: Stream,
        lane: Lane,
        experiment: Experiment,
        title: str,
        parent: QWidget | None = None,
    ) -> None:
        super().__init__(parent)
        self.setWindowTitle(f"Mistake bound: {title}")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.bounds: Bounds | None = None
        self.headline = wrapping_label(role="title")
        self.headline.setText("Running the lane to the end, and fitting a comparator…")
        self.remarks = wrapping_label(role="help")
        self.comparator_box = QComboBox()
        self.comparator_box.setEnabled(False)
        self.comparator_box.setAccessibleName("Comparator")
        self.comparator_box.addItems(_COMPARATORS)
        self.comparator_box.currentIndexChanged.connect(self._show_bound)
        self.progress = QProgressBar(maximum=_PROGRESS_STEPS, textVisible=False)
        self.rates_chart = BoundChart("Mistakes, squared losses and the bound", shows_rates=True)
        self.terms_chart = BoundChart("The terms of the bound", shows_rates=False)
        self.terms_chart.view_box.setXLink(self.rates_chart.view_box)
        self._lay_out()
        self.resize(theme.px(860), theme.px(620))

        self._task = Task(partial(_compute_bounds_of_lane, stream, lane, experiment), self)
        self._task.progressed.connect(self._show_progress)
        self._task.done.connect(self._on_done)
        self._task.failed.connect(self.headline.setText)
        self._task.ended.connect(self.progress.hide)
        self.finished.connect(self._task.cancel)
        self._task.start()

    def _lay_out(self) -> None:
        theorem = label("mistakes  ≤  Σ loss²  ≤  (T1 + T2 + T3)²,  for any fixed comparator")
        top = column(
            row(theorem, None, self.comparator_box),
            self.headline,
            self.remarks,
            self.progress,
            margins=(16, 12, 16, 10),
        )
        x_title = wrapping_label("Examples seen, t", "help")
        x_title.setAlignment(Qt.AlignmentFlag.AlignHCenter)
        charts = column(
            wrapping_label("Each sum so far, over the number of examples t"),
            self.rates_chart,
            wrapping_label("The bound's terms, over √t"),
            self.terms_chart,
            x_title,
            margins=(16, 10, 16, 8),
        )
        charts.setStretchFactor(self.rates_chart, 3)
        charts.setStretchFactor(self.terms_chart, 2)
        pane = Pane("surface")
        pane.setLayout(charts)
        layout = column(top, pane, spacing=0)
        layout.setStretchFactor(pane, 1)
        self.setLayout(layout)

    def _show_progress(self, fraction: float) -> None:
        self.progress.setValue(round(_PROGRESS_STEPS * fraction))

    def _on_done(self, bounds: Bounds) -> None:
        self.bounds = bounds
        self.comparator_box.setEnabled(True)
        self._show_bound()

    def _show_bound(self) -> None:
        if self.bounds is None:
            return
        bound = self.bounds[self.comparator_box.currentIndex()]
        t = bound.steps
        # These curves are no rules, and so take none of the rules' colours.
        rates = [
            BoundCurve("The bound", colour=SHARED_COLOURS[0], values=bound.total / t),
            BoundCurve("Σ loss²", colour=SHARED_COLOURS[1], values=bound.squared_loss / t),
            BoundCurve("Mistakes", colour=SHARED_COLOURS[2], values=bound.mistakes / t),
        ]
        terms = [
            BoundCurve(title, colour=SHARED_COLOURS[index], values=bound.terms[index] / np.sqrt(t))
            for index, title in enumerate(TERM_TITLES)
        ]
        self.rates_chart.show_curves(t, rates)
        self.terms_chart.show_curves(t, terms)
        self.headline.setText(_headline(bound))
        self.remarks.setText(_remarks(bound, self.bounds))


def _compute_bounds_of_lane(
    stream: Stream, lane: Lane, experiment: Experiment, progress: Progress
) -> Bounds:
    plan = experiment.with_defaults_of(stream.dataset).plan(lane)
    return compute_bounds(stream, plan, progress)


def _headline(bound: Bound) -> str:
    mistakes = f"The lane makes {percent(bound.mistakes[-1] / bound.steps[-1])} mistakes"
    if not bound.holds:
        return f"{mistakes}, and breaks the bound: rounding errors have spoilt the projections."
    if bound.rate > 1:
        return (
            f"{mistakes}. The bound, {rate_text(bound.rate)}, is above 100 % and so says nothing."
        )
    return f"{mistakes}. The bound promises at most {rate_text(bound.rate)}."


def _remarks(bound: Bound, bounds: Bounds) -> str:
    comparator = bound.comparator
    examples = int(bound.steps[-1])
    if not comparator.squared_norm:
        remarks = ["No fitted comparator does better here than the empty model."]
    else:
        is_sample = comparator.sample < examples
        fitted_on = f"a sample of {comparator.sample:,}" if is_sample else f"all {examples:,}"
        remarks = [f"The comparator was fitted with hindsight on {fitted_on} examples."]
    if bound is not bounds.tightest:
        remarks.append(f"The tightest bound found is {rate_text(bounds.tightest.rate)}.")
    if comparator.weighted:
        remarks.append(
            "The theorem assumes that k(x, x) is constant, and with this kernel it is not. Shown "
            "is its extension: R² is the largest k(x, x), and T2 weighs each loss by R² / k(x, x)."
        )
    return " ".join(remarks)
