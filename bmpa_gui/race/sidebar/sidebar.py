"""The sidebar, with the controls that all lanes share: the data, the budget, γ and so on."""

from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QMenu, QPushButton, QScrollArea, QWidget

from bmpa.data.catalogue import CATALOGUE
from bmpa.data.dataset import DRAWING, Dataset
from bmpa.data.scaling import SCALINGS
from bmpa.learners.params import BUDGET, GAMMA, KERNEL, MEMORY, Param, ShareParam
from bmpa.learners.registry import LEARNERS
from bmpa.run.experiment import Experiment, Lane
from bmpa.run.fields import HOLDOUT, ORDER, ORDERS, SCALE, SEED
from bmpa.run.stream import holds_out_last_rows
from bmpa_gui.race.previews.preview_chart import PreviewChart
from bmpa_gui.race.previews.trade_offs import TradeOffs
from bmpa_gui.race.sidebar.budget_control import BudgetControl
from bmpa_gui.race.sidebar.data_picker import DataPicker
from bmpa_gui.race.sidebar.scaling_change import ScalingChanger
from bmpa_gui.state.app_state import AppState
from bmpa_gui.state.document import MOST_LANES
from bmpa_gui.widgets.basic import Button, Pane, column, row
from bmpa_gui.widgets.control import Control
from bmpa_gui.widgets.learner_menu import fill_learner_menu
from bmpa_gui.widgets.theme import theme

# fmt: off
_LENGTH = Param("length", "Length", "How many examples are made.", "int", 5_000, 1, 10_000_000,
                log=True, slider=(100, 1_000_000))
_NOISE = ShareParam("noise", "Label noise", "The share of labels redrawn.", "float", 0.0, 0, 1,
                    slider=(0, 0.5))
# fmt: on
_GENERATOR_CONTROLS = ("length", "noise")
_BUDGET_HELP = "How many examples a learner may keep. Or type a size, such as 8kB."
_MEMORY_HELP = "Each lane gets the largest B that fits. Type a number alone to set B again."
_PREVIEWED_CONTROLS = ("budget", "memory", "gamma")
_PREVIEW_SHARE = 0.16  # of the sidebar's height, for each chart
_LEAST_PREVIEW_HEIGHT = 80
_MOST_PREVIEW_HEIGHT = 150
_MAIN_CONTROLS = ("budget", "memory", "gamma", "kernel")
_FOLDED_CONTROLS = ("order", "seed", "scale", "holdout", *_GENERATOR_CONTROLS)


class Sidebar(Pane):
    """The controls for those of the experiment's shared settings that apply to it."""

    rule_requested = Signal()

    def __init__(self, state: AppState, trade_offs: TradeOffs) -> None:
        super().__init__("side")
        self._state = state
        self._document = state.document
        self._view = state.view
        self._scaling = ScalingChanger(state)
        self.data = DataPicker(state.document, state.playback)
        with_sliders = (GAMMA, KERNEL, HOLDOUT, _LENGTH, _NOISE)
        self.controls = {param.name: Control(param) for param in with_sliders}
        for param, other, words in ((BUDGET, MEMORY, _BUDGET_HELP), (MEMORY, BUDGET, _MEMORY_HELP)):
            budget_control = BudgetControl(param, other, words)
            budget_control.other_typed.connect(partial(self._on_control_changed, other.name))
            self.controls[param.name] = budget_control
        self.controls["order"] = Control(ORDER, helps=ORDERS)
        self.controls["seed"] = Control(SEED, slides=False)
        self.controls["scale"] = Control(SCALE, helps=SCALINGS)
        for name, control in self.controls.items():
            control.changed.connect(partial(self._on_control_changed, name))
            control.dragging.connect(state.document.set_dragging)
        self.previews = {
            name: PreviewChart(self.controls[name], state.document, trade_offs)
            for name in _PREVIEWED_CONTROLS
        }
        self.paper = Button("The paper's γ", self._toggle_paper_gamma, role="link")
        self.more = Button("More", self._refresh, role="link")
        self.more.setCheckable(True)
        self.add_lane = self._make_add_lane_button()
        self._lay_out()
        state.document.changed.connect(self._refresh)
        state.view.changed.connect(self._refresh)
        theme.changed.connect(self._refresh)
        self._refresh()

    def resizeEvent(self, event: QResizeEvent) -> None:
        height = min(round(_PREVIEW_SHARE * self.height()), theme.px(_MOST_PREVIEW_HEIGHT))
        for chart in self.previews.values():
            chart.setFixedHeight(max(height, theme.px(_LEAST_PREVIEW_HEIGHT)))

    def _make_add_lane_button(self) -> QPushButton:
        def add_lane(learner: str) -> None:
            self._document.add_lane(Lane(learner))

        menu = QMenu(self)
        menu.aboutToShow.connect(
            partial(fill_learner_menu, menu, self._state, add_lane, self.rule_requested.emit)
        )
        button = QPushButton("+  Add a lane")
        button.setAccessibleName("Add a lane")
        button.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        button.setMenu(menu)
        return button

    def _lay_out(self) -> None:
        for name, chart in self.previews.items():
            self.controls[name].add_above_slider(chart)
        self.controls["gamma"].body.addLayout(row(self.paper, None))
        main = [self.controls[name] for name in _MAIN_CONTROLS]
        folded = [self.controls[name] for name in _FOLDED_CONTROLS]
        parts = (self.data, *main, row(self.more, None), *folded, None)
        page = QWidget()
        page.setLayout(column(*parts, spacing=12, margins=(14, 12, 12, 4)))
        scroller = QScrollArea(widgetResizable=True)
        scroller.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        scroller.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        scroller.setWidget(page)
        footer = row(self.add_lane, margins=(14, 4, 12, 10))
        self.setLayout(column(scroller, footer, spacing=0, margins=(0, 0, 1, 0)))

    def _on_control_changed(self, name: str, value: Any) -> None:
        if name in _GENERATOR_CONTROLS:
            data = replace(self._document.experiment.data, **{name: value})
            self._document.edit(f"change of {name}", data=data)
        elif name == "holdout":
            self._document.edit(holdout=value or 0.0, test=None)
        elif name == "budget":
            self._document.edit(budget=value, memory=None)
        elif name == "scale":
            self._scaling.change_to(value)
        else:
            self._document.edit(**{name: value})

    def _toggle_paper_gamma(self) -> None:
        experiment = self._document.experiment
        entry = CATALOGUE[experiment.data.name]
        at_paper = experiment.gamma == entry.paper_gamma
        self._document.edit(gamma=entry.gamma if at_paper else entry.paper_gamma)

    def _refresh(self) -> None:
        experiment, view = self._document.experiment, self._view.options
        self.setFixedWidth(theme.px(240))
        for name, control in self.controls.items():
            self._refresh_control(name, control)
        uses_gamma = GAMMA.applies({"kernel": experiment.kernel}) and experiment.uses("gamma")
        self.controls["kernel"].setEnabled(experiment.uses("kernel"))
        self.controls["gamma"].setEnabled(uses_gamma)
        # In a lesson, a preview would give away the answers to its questions.
        self.previews["budget"].setVisible(not view.in_lesson)
        self.previews["memory"].setVisible(not view.in_lesson)
        self.previews["gamma"].setVisible(uses_gamma and not view.in_lesson)
        self.data.setVisible("data" in view.controls)
        self.more.setVisible(not view.in_lesson)
        arrow = "▾" if self.more.isChecked() else "▸"
        folded = "length, noise" if experiment.is_generated else "held-out share"
        self.more.setText(f"{arrow} Order, seed, {folded}…")
        self.add_lane.setVisible("lanes" in view.controls)
        self.add_lane.setEnabled(len(experiment.lanes) < MOST_LANES)
        self._refresh_paper_link()

    def _refresh_control(self, name: str, control: Control) -> None:
        experiment, view = self._document.experiment, self._view.options
        owner = experiment.data if name in _GENERATOR_CONTROLS else experiment
        has_test_file = name == "holdout" and experiment.test is not None
        remark = _remark(experiment, self._document.dataset, name)
        if name == "budget" and view.in_lesson:
            remark = remark or control.param.help  # The usual help speaks of bytes.
        control.show_value(getattr(owner, name), own=has_test_file, remark=remark)
        # A lesson offers so few controls that none needs folding away.
        is_unfolded = view.in_lesson or has_test_file or self.more.isChecked()
        control.setVisible(
            ("budget" if name == "memory" else name) in view.controls
            and _applies(experiment, name)
            and (is_unfolded or name in _MAIN_CONTROLS)
        )

    def _refresh_paper_link(self) -> None:
        experiment = self._document.experiment
        entry = CATALOGUE.get(experiment.data.name)
        if entry is None or entry.paper_gamma in (None, entry.gamma):
            self.paper.hide()
            return
        if experiment.gamma == entry.paper_gamma:
            self.paper.setText(f"Back to {entry.gamma:.3g}")
        else:
            self.paper.setText(f"The paper's: {entry.paper_gamma:.3g}")
        self.paper.show()


def _applies(experiment: Experiment, name: str) -> bool:
    """Return whether a control means anything for the experiment."""
    if name in ("budget", "memory"):
        return (name == "memory") == (experiment.memory is not None)
    if name in _GENERATOR_CONTROLS:
        return experiment.is_generated
    if name == "scale":
        return experiment.data.name != DRAWING
    if name == "holdout":
        return experiment.test is not None or not experiment.is_generated
    return True


def _remark(experiment: Experiment, dataset: Dataset | None, name: str) -> str:
    """Return a sentence on what overrules a control, or "" if nothing does."""
    if name == "holdout" and experiment.test:
        return f"Measured on {Path(experiment.test.name).name} instead."
    if name == "holdout" and dataset and holds_out_last_rows(experiment, dataset):
        return "The share kept back to measure on: the data's last rows."
    if name == "gamma" and (lanes := experiment.lanes_without("gamma")):
        titles = list(dict.fromkeys(LEARNERS[lane.learner].title for lane in lanes))
        who = f"{titles[0]} takes" if len(titles) == 1 else f"{len(lanes)} of the lanes take"
        return f"{GAMMA.help} {who} none." if experiment.uses("gamma") else f"{who} no γ."
    cuts = [event for event in experiment.events if event.kind == "budget"]
    if name == "memory" and cuts:
        return f"An event limits B to {cuts[-1].amount:,} from step {cuts[-1].step:,}."
    if name == "budget" and cuts:
        return f"At the start; an event makes it {cuts[-1].amount:,} from step {cuts[-1].step:,}."
    return ""
