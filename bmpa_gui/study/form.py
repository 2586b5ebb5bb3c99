"""The form in which the user describes a study."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QFileDialog,
    QLineEdit,
    QMenu,
    QSizePolicy,
    QSpinBox,
    QWidget,
)

from bmpa.data.catalogue import CATALOGUE
from bmpa.data.dataset import DataSource
from bmpa.learners.params import BUDGET, GAMMA, MEMORY, Param
from bmpa.learners.registry import OPENING_LEARNERS
from bmpa.run.experiment import Experiment, Lane
from bmpa.study.measures import GENERAL_SCORES, HOLDOUT_ERROR
from bmpa.study.ranges import range_text
from bmpa.study.reproduction.presets import presets
from bmpa_gui.study.form_values import ALWAYS_SHOWN, StudyFormValues, data_title
from bmpa_gui.study.widgets import (
    EditableList,
    add_button,
    clear_layout,
    remove_button,
    widget_with,
    wrapping_label,
)
from bmpa_gui.widgets.basic import column, label, literal, row, tip
from bmpa_gui.widgets.learner_menu import choose_when_loaded, learner_offers

# "Start from" lists the lanes and then the presets. With no entry chosen it shows a placeholder.
_NO_ENTRY = -1
_LANES_ENTRY = 0
_FIRST_PRESET_ENTRY = 1
# The box must hold any number that a file gives it. The Study says if that is too many.
_MOST_REPEATS = 2**31 - 1


class StudyForm(QWidget):
    """An editor of StudyFormValues. It follows the lanes until the user changes it."""

    changed = Signal()
    submitted = Signal()  # Enter was pressed in a range

    def __init__(self) -> None:
        super().__init__()
        self._lanes = Experiment(DataSource("segment"), tuple(map(Lane, OPENING_LEARNERS)))
        self._follows_lanes = True
        self.values = StudyFormValues.from_lanes(self._lanes)

        self.start_from = QComboBox(placeholderText="Your own study", maxVisibleItems=20)
        self.start_from.setAccessibleName("Start from")
        self.start_from.setMinimumContentsLength(12)
        self.start_from.setSizeAdjustPolicy(
            QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon
        )
        self.start_from.addItems(["The lanes' set-up", *(preset.title for preset in presets())])
        self.start_from.activated.connect(self._start_from)
        self._preset_description = wrapping_label(role="help")

        self.data = EditableList("Data", self._fill_data_menu)
        self.data.removed.connect(self._remove_data)
        self._stream_description = wrapping_label(role="help")
        self.file_order = QCheckBox("Keep the file's order")
        drift = "Shuffling erases any drift. If that changes the results, the answer says so."
        self.file_order.setToolTip(tip(drift))
        self.file_order.clicked.connect(self._set_file_order)
        self.learners = EditableList("Learners", self._fill_learner_menu)
        self.learners.removed.connect(self._remove_learner)

        self.ranges: dict[str, QLineEdit] = {}
        self._range_rows = column()
        self.add_range_button = add_button("Vary another parameter", self._fill_param_menu)
        self.repeats = QSpinBox(minimum=1, maximum=_MOST_REPEATS)
        self.repeats.setAccessibleName("Shuffles")
        self.repeats.valueChanged.connect(self._set_repeats)
        self.tune = QCheckBox("Tune each learner's γ")
        explanation = "Each learner gets its best γ, picked in runs that are not scored."
        self.tune.setToolTip(tip(explanation))
        self.tune.clicked.connect(self._set_tune)
        self._tuning_description = wrapping_label(role="help")
        self.measure = QComboBox()
        # It takes the room that its label leaves, however long a class's name is.
        self.measure.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.measure.setAccessibleName("Judge by")
        self.measure.activated.connect(self._set_measure)
        self._lay_out()
        self._show_values()

    @property
    def follows_lanes(self) -> bool:
        """Whether the values come from the lanes, and change with them."""
        return self._follows_lanes

    def follow_lanes(self, experiment: Experiment) -> None:
        """Take note of the lanes' experiment, and start from it if the form still follows it."""
        if experiment != self._lanes:
            self._lanes = experiment
            if self._follows_lanes:
                self._start_from(_LANES_ENTRY)

    def stop_following_lanes(self) -> None:
        """Keep the present values when the lanes change."""
        if self._follows_lanes:
            self._follows_lanes = False
            self.start_from.setCurrentIndex(_NO_ENTRY)

    def _lay_out(self) -> None:
        start_heading = wrapping_label("Start from", "title")
        ranges_heading = row(wrapping_label("Ranges", "title"), self.add_range_button)
        syntax = wrapping_label("Such as 25, 50, 100; or 2^-4..2^4:5 for five values.", "help")
        measure_row = row(label("Judge by", "title"), self.measure)
        measure_row.setStretchFactor(self.measure, 1)
        groups = (
            column(start_heading, self.start_from, self._preset_description, spacing=4),
            column(self.data, self._stream_description, self.file_order, spacing=2),
            self.learners,
            column(ranges_heading, self._range_rows, syntax, spacing=4),
            column(self.tune, self._tuning_description, spacing=2),
            measure_row,
            row(wrapping_label("Shuffles", "title"), self.repeats),
        )
        self.setLayout(column(*groups, None, spacing=11, margins=(14, 12, 14, 0)))

    def _start_from(self, entry: int) -> None:
        self._follows_lanes = entry == _LANES_ENTRY
        if self._follows_lanes:
            self.values = StudyFormValues.from_lanes(self._lanes)
        else:
            self.values = StudyFormValues.from_preset(presets()[entry - _FIRST_PRESET_ENTRY])
        self._show_values()

    def set_values(self, values: StudyFormValues) -> None:
        """Show these values, and stop following the lanes."""
        self.values = values
        self._follows_lanes = False
        self._show_values()

    def _show_values(self) -> None:
        values = self.values
        preset = None if values.customised else values.preset
        if preset:
            self.start_from.setCurrentIndex(_FIRST_PRESET_ENTRY + presets().index(preset))
        else:
            self.start_from.setCurrentIndex(_LANES_ENTRY if self._follows_lanes else _NO_ENTRY)
        self._preset_description.setText(preset.description if preset else "")
        self._preset_description.setVisible(bool(preset))
        self.data.show_names([data_title(base.data) for base in values.bases])
        self._stream_description.setText(values.stream_text())
        self.learners.show_names(list(values.learner_titles().values()))
        self.file_order.setVisible(values.has_stored_data)
        self.file_order.setChecked(values.keeps_file_order)
        self._show_ranges()
        self.tune.setChecked(values.tune)
        self._tuning_description.setText(values.tuning_text())
        self._tuning_description.setVisible(values.tune)
        self._show_measure()
        self.repeats.setValue(values.repeats)
        self.changed.emit()

    def _show_ranges(self) -> None:
        params = {**self.values.params(), "budget": BUDGET, "memory": MEMORY, "gamma": GAMMA}
        wanted = dict.fromkeys([*ALWAYS_SHOWN, *self.values.ranges])
        names = [name for name in wanted if name in params]
        if names != list(self.ranges):
            clear_layout(self._range_rows)
            self.ranges = {name: self._add_range_row(params[name]) for name in names}
        for name, edit in self.ranges.items():
            edit.setPlaceholderText(self._value_when_blank(params[name]))
            text = self.values.ranges.get(name, "")
            if edit.text() != text:  # otherwise the cursor would jump while the user types
                edit.setText(text)
                edit.setCursorPosition(0)
        # The memory decides each learner's budget.
        self.ranges["budget"].setEnabled(not self.values.ranges.get("memory", "").strip())

    def _show_measure(self) -> None:
        values = self.values
        holds_out = all(base.holdout or base.test for base in values.bases)
        self.measure.clear()
        for score in (*GENERAL_SCORES, *([HOLDOUT_ERROR] if holds_out else [])):
            self.measure.addItem(score.title, score.name)
            last = self.measure.count() - 1
            self.measure.setItemData(last, tip(score.explanation), Qt.ItemDataRole.ToolTipRole)
        if self.measure.findData(values.measure) < 0:  # a saved study may name any score
            self.measure.addItem(values.measure, values.measure)
        self.measure.setCurrentIndex(self.measure.findData(values.measure))

    def _add_range_row(self, param: Param) -> QLineEdit:
        edit = QLineEdit()
        edit.setToolTip(tip(f"{param.help} Each is {param.allowed()}."))
        edit.setAccessibleName(param.title)
        edit.textEdited.connect(partial(self._set_range, param.name))
        edit.returnPressed.connect(self.submitted)
        line = row(wrapping_label(param.title), edit, spacing=2)
        line.setStretch(0, 1)
        line.setStretch(1, 2)
        if param.name not in ALWAYS_SHOWN:
            line.addWidget(remove_button(partial(self._set_range, param.name, None)))
        self._range_rows.addWidget(widget_with(line))
        return edit

    def _value_when_blank(self, param: Param) -> str:
        """Return the value that the study uses if the parameter's range is left blank."""
        bases = self.values.bases
        ranges = self.values.saved().ranges_in_use
        if any(param.name in lane.params for base in bases for lane in base.lanes):
            return "each learner's own"
        values = {getattr(base, param.name, param.default) for base in bases}
        if param is MEMORY and (None in values or "budget" in ranges):
            return "such as 2kB, 8kB"
        has_memory = "memory" in ranges or all(base.memory for base in bases)
        if param is BUDGET and has_memory:
            return "the most that fit"
        if param is GAMMA and (None in values or len(values) > 1):
            return "each data set's own"
        return param.text(values.pop())

    def _set_range(self, name: str, text: str | None) -> None:
        self.set_values(self.values.with_range(name, text))

    def _set_repeats(self, repeats: int) -> None:
        if repeats != self.values.repeats:
            self.set_values(replace(self.values, repeats=repeats))

    def _set_tune(self, tune: bool) -> None:
        self.set_values(replace(self.values, tune=tune, customised=True))

    def _set_measure(self, index: int) -> None:
        self.set_values(replace(self.values, measure=self.measure.itemData(index)))

    def _set_file_order(self, keep: bool) -> None:
        self.set_values(self.values.with_file_order(keep))

    def _remove_data(self, index: int) -> None:
        self.set_values(self.values.without_data(index))

    def _remove_learner(self, index: int) -> None:
        name = list(self.values.learner_titles())[index]
        self.set_values(self.values.without_learner(name))

    def _add_menu_entry(
        self, menu: QMenu, text: str, in_study: bool, edit: Callable[[], StudyFormValues]
    ) -> None:
        action = menu.addAction(literal(text))
        action.setEnabled(not in_study)
        action.triggered.connect(lambda: self.set_values(edit()))

    def _fill_data_menu(self, menu: QMenu) -> None:
        in_study = {base.data.name for base in self.values.bases}
        for generated in (False, True):
            for entry in CATALOGUE.values():
                if entry.generated == generated:
                    source = DataSource(entry.name)
                    add = partial(self.values.with_data, source)
                    self._add_menu_entry(menu, data_title(source), entry.name in in_study, add)
            menu.addSeparator()
        menu.addAction("A file…").triggered.connect(self._choose_file)

    def _choose_file(self) -> None:
        from bmpa_gui.importing.import_dialog import ImportDialog

        path, _ = QFileDialog.getOpenFileName(self, "Add a data file to the study")
        if path:
            dialog = ImportDialog(DataSource(path), self)
            dialog.accepted.connect(lambda: self.set_values(self.values.with_data(dialog.source)))
            dialog.finished.connect(dialog.deleteLater)
            dialog.open()

    def _fill_learner_menu(self, menu: QMenu) -> None:
        in_study = self.values.learner_titles()
        for offers in learner_offers().values():
            for name, title, _ in offers:
                add = partial(choose_when_loaded, menu, None, self._add_learner, name)
                menu.addAction(literal(title), add).setEnabled(name not in in_study)
            menu.addSeparator()

    def _add_learner(self, name: str) -> None:
        self.set_values(self.values.with_learner(name))

    def _fill_param_menu(self, menu: QMenu) -> None:
        for name, param in self.values.params().items():
            add = partial(self.values.with_range, name, _suggested_range(param))
            self._add_menu_entry(menu, param.title, name in self.ranges, add)


def _suggested_range(param: Param) -> str:
    if param.kind == "switch":
        return "on, off"
    if param.kind == "choice":
        return range_text(param.choices)
    if not param.has_slider:  # Only the default of a class's keyword is known.
        return param.unset
    low, high = param.slider or (param.low, param.high)
    return f"{low:g}..{high:g}:5"
