"""The Study page, where the user describes many runs and watches their results."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QMenu, QProgressBar, QPushButton, QScrollArea, QWidget

from bmpa.data.wording import counted
from bmpa.errors import BmpaError, error_message
from bmpa.formats.session_file import SavedStudy
from bmpa.run.experiment import Experiment
from bmpa.study.grid import Study
from bmpa.study.run_store import RunStore
from bmpa.study.runner import time_left_text
from bmpa.study.setting import Setting
from bmpa.study.study_stages import StudyStage
from bmpa.study.study_tables import TABLE_SUFFIXES, table_text, write_text
from bmpa.study.trials import TrialData
from bmpa.types import Progress
from bmpa_gui.state.task import Task
from bmpa_gui.study.form import StudyForm
from bmpa_gui.study.form_values import StudyFormValues
from bmpa_gui.study.snapshot import StudySnapshot, snapshot_of
from bmpa_gui.study.study_run import StudyRun
from bmpa_gui.study.views import INTRODUCTION, TABLE_VIEWS, StudyViews
from bmpa_gui.study.widgets import wrapping_label
from bmpa_gui.widgets.basic import Pane, column, row
from bmpa_gui.widgets.save_dialog import choose_save_path
from bmpa_gui.widgets.theme import theme

_EXPORTS = {  # each entry of the Export menu, with the suffix of each filter of its file dialog
    "Every run, as CSV…": {"CSV (*.csv)": ".csv"},
    "The table, as Markdown…": {"Markdown (*.md)": ".md"},
    "The table, as LaTeX…": {"LaTeX (*.tex)": ".tex"},
    "The chart…": {
        "PNG image (*.png)": ".png",
        "SVG drawing (*.svg)": ".svg",
        "PDF (*.pdf)": ".pdf",
    },
}
_LOADING = "Loading the data…"
_TUNING = "Tuning each learner's γ, in runs that will not be scored…"
_WAITING = "Waiting for the first runs. The first time, the learners have to be compiled."
_STAGE_PREFIXES = {
    StudyStage.TUNING: "Tuning γ: ",
    StudyStage.SCORING: "",
    StudyStage.ORDER: "Checking the order: ",
}
_LONGEST_PROBLEM = 400  # in characters


class StudyPage(QWidget):
    """The form on the left, and the views of the results on the right."""

    open_requested = Signal(object, str)  # an Experiment to open in the lanes, and a remark on it
    completed = Signal()  # Every run of a study has ended.

    def __init__(self, parent: QWidget | None = None, store: RunStore | None = None) -> None:
        super().__init__(parent)
        self._store = store
        # Gives the fingerprints of the files that the lanes have loaded.
        self.lane_files: Callable[[], dict[str, str]] = dict
        self._study_run: StudyRun | None = None
        self._task: Task | None = None
        self._shown_values: StudyFormValues | None = None  # of the study in the views
        self._redrawing: Task | None = None  # makes the snapshot of another measure or reference
        self.form = StudyForm()
        self.views = StudyViews()
        self.run_button = QPushButton("Run study")
        self.run_button.setProperty("role", "primary")
        self.status = wrapping_label(role="help")
        self.problem = wrapping_label(role="error")
        self.progress = QProgressBar(textVisible=False)
        self.export_button = QPushButton("Export")
        self._lay_out()
        self._add_export_menu()
        self.run_button.clicked.connect(self._run_or_cancel)
        self.form.submitted.connect(self.run)
        self.form.changed.connect(self._show_form_state)
        self.views.setting_clicked.connect(self._open_setting)
        self.views.choice_changed.connect(self._follow_choice)
        self.views.form_wanted_back.connect(self._put_form_back)
        theme.changed.connect(self._restyle)
        self._restyle()
        self._show_form_state()

    @property
    def running(self) -> bool:
        return self._task is not None

    def follow_lanes(self, experiment: Experiment) -> None:
        """Fill the form from the lanes, unless the user has edited it or its study is running."""
        if self.running:
            self.form.stop_following_lanes()
        self.form.follow_lanes(experiment)

    def saved_form(self) -> SavedStudy | None:
        """Return the form's values for the session, or None if they just follow the lanes."""
        return None if self.form.follows_lanes else self.form.values.saved()

    def saved_results(self) -> SavedStudy | None:
        """Return the study whose results are shown, if there is one, for the session."""
        return self._shown_values.saved() if self._shown_values else None

    def restore(self, form: SavedStudy | None, results: SavedStudy | None) -> None:
        """Fill the form in, and show the runs of `results` that are stored. Nothing is run."""
        if form:
            self.form.set_values(StudyFormValues.from_saved(form))
        if results:
            self._start(StudyFormValues.from_saved(results), stored_only=True)

    def run(self) -> None:
        """Start the study that the form describes."""
        self._start(self.form.values)

    def run_study(self, study: Study) -> None:
        """Put a study in the form, and start it."""
        self.form.set_values(StudyFormValues.from_study(study))
        self.run()

    def clear_results(self) -> None:
        """Stop any study, and show no results."""
        self.shutdown()
        self._study_run = None
        self._shown_values = None
        self.views.show_snapshot(None, INTRODUCTION)
        self.export_button.setEnabled(False)
        self._show_form_state()

    def _start(self, values: StudyFormValues, stored_only: bool = False) -> None:
        try:
            study = values.study()
        except BmpaError:
            return  # the page already shows what is wrong
        self.shutdown()
        self._shown_values = values
        self._study_run = StudyRun(study, self._store or RunStore(), stored_only, self.lane_files())
        self.views.choice = self._study_run.choice
        self._task = Task(self._study_run.run, self)
        self._task.progressed.connect(self._show_progress)
        self._task.done.connect(self._on_done)
        self._task.failed.connect(self._on_failed)
        self._task.start()
        self.views.show_snapshot(None, _LOADING)
        self.export_button.setEnabled(False)
        self.progress.setValue(0)
        self._show_form_state()
        self.status.setText(_LOADING)

    def cancel(self) -> None:
        """Stop the study, and go on showing the runs that have finished."""
        if self._study_run:
            self.form.stop_following_lanes()  # so that the same study can be resumed
            self._study_run.stop()

    def hide_form(self) -> None:
        """Show the results alone, for a picture."""
        self._side.hide()

    def shutdown(self) -> None:
        """Stop the study without waiting for it, as the window does when it closes."""
        for task in (self._task, self._redrawing):
            if task:
                task.cancel()
        self._task = None
        self._redrawing = None

    def export(self, path: str) -> None:
        """Write a table, or the chart that is shown, in the format that the suffix names."""
        if self.views.snapshot is None:
            return
        view = "curves" if self.views.view in TABLE_VIEWS else self.views.view
        x_name = self.views.x_param_box.currentData()
        task = Task(partial(_write_file, self.views.snapshot, view, x_name, path), self)
        saved = f"Saved {Path(path).name}."
        if path.lower().endswith(".csv") and self.views.snapshot.results.in_order:
            saved += " It has the shuffles; “Keep the file's order” gives the other runs."
        task.done.connect(lambda _: self.status.setText(saved))
        task.failed.connect(self._show_problem)
        task.start()

    def _lay_out(self) -> None:
        scroll = QScrollArea(widgetResizable=True)
        scroll.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        scroll.setWidget(self.form)
        footer = column(
            self.problem, self.status, self.progress, self.run_button, margins=(14, 4, 14, 12)
        )
        self._side = Pane("side")
        self._side.setLayout(column(scroll, footer, spacing=0, margins=(0, 0, 1, 0)))
        self.setLayout(row(self._side, self.views, spacing=0))
        self.views.bar.addWidget(self.export_button)

    def _restyle(self) -> None:
        self._side.setFixedWidth(theme.px(264))

    def _add_export_menu(self) -> None:
        menu = QMenu(self.export_button)
        for text, suffixes in _EXPORTS.items():
            menu.addAction(text).triggered.connect(partial(self._ask_where_to_export, suffixes))
        self.export_button.setMenu(menu)
        self.export_button.setEnabled(False)

    def _ask_where_to_export(self, suffixes: dict[str, str], *_checked: object) -> None:
        first_suffix = next(iter(suffixes.values()))
        if path := choose_save_path(self, "Export", f"study{first_suffix}", suffixes):
            self.export(path)

    def _run_or_cancel(self) -> None:
        if self.running:
            self.cancel()
        else:
            self.run()

    def _show_form_state(self) -> None:
        """Show how many runs the form asks for, or what is wrong with it."""
        size_text = ""
        problem = ""
        try:
            study = self.form.values.study()
            size_text = counted(study.size(), "run")
            if tuning_size := study.tuning_size():
                size_text += f", after {tuning_size:,} to tune γ"
        except BmpaError as error:
            problem = error_message(error)
        self._show_problem(problem)
        self.progress.setVisible(self.running)
        self.run_button.setText("Cancel" if self.running else "Run study")
        self.run_button.setEnabled(self.running or not problem)
        if not self.running:
            self.status.setText(size_text)
        shown = self._shown_values
        self.views.mark_outdated(shown is not None and not shown.is_same_study(self.form.values))

    def _put_form_back(self) -> None:
        if self._shown_values:
            self.form.set_values(self._shown_values)

    def _show_progress(self) -> None:
        study_run = self._study_run
        progress = study_run.progress if study_run else None
        if study_run is None or progress is None:
            return
        snapshot, shown = study_run.snapshot, self.views.snapshot
        if snapshot is None:
            self.views.show_snapshot(None, _TUNING)
        elif shown is None or shown.results is not snapshot.results:
            self.views.show_snapshot(snapshot, _WAITING)
            self._follow_choice()
        self.export_button.setEnabled(snapshot is not None and snapshot.results.ended > 0)
        self.progress.setRange(0, progress.planned)
        self.progress.setValue(progress.ended)
        text = f"{progress.ended:,} of {progress.planned:,} runs"
        if progress.seconds_left is not None:
            text += f", {time_left_text(progress.seconds_left)}"
        self.status.setText(_STAGE_PREFIXES[progress.stage] + text)
        if study_run.warnings:
            self._show_problem("\n".join(study_run.warnings))

    def _follow_choice(self) -> None:
        """Have the results shown by the measure and the reference that the user has chosen."""
        choice, snapshot = self.views.choice, self.views.snapshot
        if self._redrawing:
            self._redrawing.cancel()
        self._redrawing = None
        if self._study_run:
            self._study_run.choice = choice
        if snapshot and snapshot.choice != choice:
            results = snapshot.results
            self._redrawing = Task(lambda _: snapshot_of(results, choice), self)
            self._redrawing.done.connect(self.views.show_snapshot)
            self._redrawing.failed.connect(self._show_problem)
            self._redrawing.start()

    def _on_done(self) -> None:
        self._show_progress()
        self._task = None
        study_run, snapshot = self._study_run, self.views.snapshot
        if study_run is None or snapshot is None:
            self.clear_results()
            return
        self._show_form_state()
        results = snapshot.results
        self.views.show_snapshot(snapshot, "No run has finished on this data set.")
        text = f"{results.finished:,} of {results.planned:,} runs done."
        self.status.setText(text if results.is_complete else f"{text} Run again to resume.")
        if study_run.warnings:
            self._show_problem("\n".join(study_run.warnings))
        if results.is_complete:
            self.completed.emit()

    def _on_failed(self, reason: str) -> None:
        self._on_done()
        self._show_problem(reason)

    def _show_problem(self, text: str) -> None:
        if len(text) > _LONGEST_PROBLEM:
            text = text[:_LONGEST_PROBLEM] + "…"
        self.problem.setText(text)
        self.problem.setVisible(bool(text))

    def _open_setting(self, setting: Setting) -> None:
        # Otherwise the one lane that opens would replace the study in the form.
        self.form.stop_following_lanes()
        experiment = setting.typical_experiment(self.views.choice.measure)
        self.open_requested.emit(experiment, _why_lanes_differ(setting.first_trial.dataset))


def _why_lanes_differ(data: TrialData) -> str:
    """Return why a run gives other figures in the lanes than in the study, or "" if it does not."""
    if data.unscored:
        return f"The study left the first {data.unscored:,} examples unscored; the lanes do not."
    if data.rows is not None:
        return "The study tuned γ on only some of the rows; the lanes use all."
    return ""


def _write_file(
    snapshot: StudySnapshot, view: str, x_name: str | None, path: str, _progress: Progress
) -> None:
    results, choice = snapshot.results, snapshot.choice
    suffix = Path(path).suffix.lower()
    if suffix in TABLE_SUFFIXES:
        write_text(path, table_text(results, suffix, choice.measure, choice.reference))
        return
    from bmpa.study.figures import write_figure  # matplotlib is slow to import

    if not write_figure(results, view, path, x_name, choice.measure):
        raise BmpaError("None of these learners has a budget or a γ to draw a heat map of.")
