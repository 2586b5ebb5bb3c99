"""The controls that choose what the top chart measures."""

from functools import partial

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QMenu, QSpinBox, QWidget

from bmpa.pictures.score_curves import recall_metric
from bmpa.run.fields import LARGEST_STEP
from bmpa_gui.race.option_chips import OptionChips
from bmpa_gui.state.app_state import AppState
from bmpa_gui.state.view import METRICS, SCORES
from bmpa_gui.widgets.basic import Button, literal, row, tip
from bmpa_gui.widgets.theme import theme

_METRIC_TIPS = {
    "cumulative": "The share of wrong guesses since the start.",
    "windowed": "The share of wrong guesses among the latest examples.",
    "holdout": "The error on examples that are never learned.",
    "kappa": "How far the guesses are from chance (0) towards no mistakes (1).",
    "balanced_accuracy": "The mean recall of the classes, so that a rare one counts as much.",
}
_RECALL_TIP = "The share of this class's examples that were guessed right."
_MOST_CLASSES_LISTED = 100


class MeasureTools(QWidget):
    """The controls beside the top chart's title. The window's width shows when it matters."""

    def __init__(self, state: AppState) -> None:
        super().__init__()
        self._state = state
        self.window_box = _window_box()
        self.window_box.valueChanged.connect(self._set_window)
        self.window_box.editingFinished.connect(self.window_box.clearFocus)  # Space plays again.
        self.picker = Button("Measure", role="chip")
        self.picker.setToolTip(tip("Choose what this chart measures."))
        self.picker.setPopupMode(Button.ToolButtonPopupMode.InstantPopup)
        self.picker.setMenu(QMenu(self.picker, toolTipsVisible=True))
        self.picker.menu().aboutToShow.connect(self._fill_menu)
        reference = OptionChips(state.view)
        explanation = "Add the same learner with unlimited memory, as a reference."
        reference.add_switch("+ No budget", explanation, "reference")
        self.setLayout(row(self.window_box, self.picker, reference, spacing=1))
        state.view.changed.connect(self._show_options)
        self._show_options()

    def _fill_menu(self) -> None:
        menu, view = self.picker.menu(), self._state.view
        menu.clear()
        for metric, title in METRICS.items():
            _add_metric(menu, self._state, metric, title)
        menu.addSeparator()
        _add_scores(menu, self._state)
        menu.addSeparator()
        no_change = menu.addAction("No-change baseline", partial(view.toggle, "no_change"))
        no_change.setToolTip(tip("Add a guess that always repeats the previous label."))
        no_change.setCheckable(True)
        no_change.setChecked(view.options.no_change)

    def _set_window(self, width: int) -> None:
        if (width or None) != self._state.view.options.window:
            self._state.previous_curves.clear()  # They were taken over another width.
            self._state.view.change(window=width or None)

    def _show_options(self) -> None:
        options = self._state.view.options
        self.window_box.setVisible(options.metric == "windowed")
        self.window_box.setValue(options.window or 0)
        self.picker.setText(f"{METRICS.get(options.metric, 'Measure')} ▾")


def _add_scores(menu: QMenu, state: AppState) -> None:
    for metric, title in SCORES.items():
        _add_metric(menu, state, metric, title)
    frame = state.playback.frame
    classes = frame.stream.class_titles[:_MOST_CLASSES_LISTED] if frame else ()
    for label, name in enumerate(classes):
        _add_metric(menu, state, recall_metric(label), f"Recall of “{name}”")


def _add_metric(menu: QMenu, state: AppState, metric: str, title: str) -> None:
    action = QAction(literal(title), menu, checkable=True)
    action.setChecked(metric == state.view.options.metric)
    action.setEnabled(metric != "holdout" or state.view.offers_holdout)
    action.setToolTip(tip(_METRIC_TIPS.get(metric, _RECALL_TIP)))
    action.triggered.connect(lambda: state.view.change(metric=metric))
    menu.addAction(action)


def _window_box() -> QSpinBox:
    box = QSpinBox(minimum=0, maximum=LARGEST_STEP, singleStep=50)
    box.setKeyboardTracking(False)
    box.setSpecialValueText("auto")
    box.setAccessibleName("Width of the window")
    box.setToolTip(
        tip("How many of the latest examples the rate is taken over. 0 follows the time axis.")
    )
    box.setStyleSheet("padding: 0 3px")  # so that it is no higher than the buttons beside it
    box.setFixedWidth(theme.px(74))
    return box
