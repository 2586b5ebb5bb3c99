"""The window's view options."""

import math
from dataclasses import replace
from typing import Any

from PySide6.QtCore import QObject, Signal

from bmpa.pictures.curves import recent_steps_for
from bmpa.pictures.view_options import ViewOptions
from bmpa.run.experiment import Experiment
from bmpa_gui.state.document import ExperimentDocument
from bmpa_gui.state.messages import Messages
from bmpa_gui.state.revision import Revision

METRICS = {"cumulative": "Cumulative", "windowed": "Windowed", "holdout": "Held-out"}
SCORES = {"kappa": "Kappa", "balanced_accuracy": "Balanced accuracy"}
DEFAULT_HOLDOUT = 0.2
_FEWEST_STEPS_SHOWN = 20


class ViewState(QObject):
    """The view options in force, kept in line with the experiment."""

    changed = Signal()

    def __init__(self, document: ExperimentDocument, messages: Messages) -> None:
        super().__init__(document)
        self._document = document
        self._messages = messages
        self._options = ViewOptions()
        document.changed.connect(self._on_document_changed)

    @property
    def options(self) -> ViewOptions:
        """The present options."""
        return self._options

    @property
    def is_zoomed(self) -> bool:
        """Whether any chart is zoomed in."""
        return self._options.time_range is not None or self._options.map_box is not None

    @property
    def offers_holdout(self) -> bool:
        """Whether the user may ask for the held-out error. A lesson's stream must stay as it is."""
        return not self._options.in_lesson or _holds_out(self._document.experiment)

    @property
    def recent_steps(self) -> int | None:
        """How many of the latest steps the membership shows, or None if it does not scroll."""
        if self._options.whole_membership or self._options.time_range:
            return None
        return recent_steps_for(self._document.experiment)

    def zoom_time(self, shown: tuple[int, int], around: float, factor: float, end: int) -> None:
        """Show `factor` times the steps that are `shown`, and keep the step `around` in place."""
        start, stop = shown
        old_length = stop - start
        rounded = math.floor if factor < 1 else math.ceil  # so that the least turn has an effect
        length = max(rounded(old_length * factor), _FEWEST_STEPS_SHOWN)
        self.show_steps(round(around - (around - start) * length / old_length), length, end)

    def show_steps(self, start: int, length: int, end: int) -> None:
        """Show `length` steps from `start`, moved if need be to lie on an axis with this end."""
        start = max(0, min(start, end - length))
        time_range = (start, start + length) if length < end else None
        if time_range != self._options.time_range:
            self.change(time_range=time_range)

    def reset_zoom(self) -> None:
        """Let every chart show all that it has."""
        self.change(time_range=None, map_box=None)

    def change(self, **changes: Any) -> None:
        """Set the named fields of the options."""
        self.set_options(replace(self._options, **changes))

    def toggle(self, option: str) -> None:
        """Turn an option on if it is off, and off if it is on."""
        self.change(**{option: not getattr(self._options, option)})

    def set_options(self, options: ViewOptions) -> None:
        """Replace all options. Asking for the held-out error holds examples out, if none are."""
        experiment = self._document.experiment
        if options.metric == "holdout" and not _holds_out(experiment):
            self._document.edit(holdout=DEFAULT_HOLDOUT)
            if not experiment.is_generated:
                self._messages.show_status(
                    f"{DEFAULT_HOLDOUT:.0%} of the examples are now kept out of the stream."
                )
        self._options = options
        self.changed.emit()

    def _on_document_changed(self) -> None:
        old, new = self._document.previous_revision, self._document.revision
        is_another_experiment = new.origin is not old.origin
        options = self._options
        keeps_holdout = options.metric == "holdout" and _holds_out(new.experiment)
        starts_anew = not keeps_holdout and (is_another_experiment or options.metric == "holdout")
        if starts_anew or (options.metric == _usual_metric(old) and not options.in_lesson):
            options = replace(options, metric=_usual_metric(new))
        if is_another_experiment or new.lane_ids != old.lane_ids:
            options = replace(options, maximised=None)
        if is_another_experiment or new.experiment.stream_key() != old.experiment.stream_key():
            options = replace(options, time_range=None)
        if is_another_experiment or new.experiment.scale != old.experiment.scale:
            options = replace(options, map_box=None)
        if options != self._options:
            self._options = options
            self.changed.emit()


def _usual_metric(revision: Revision) -> str:
    """Return the windowed rate if the stream changes, since the cumulative one would hide that."""
    experiment = revision.experiment
    is_in_time_order = revision.origin.changes_over_time and experiment.order == "file"
    changes = is_in_time_order or any(event.rules.lasts for event in experiment.events)
    return "windowed" if changes else "cumulative"


def _holds_out(experiment: Experiment) -> bool:
    return bool(experiment.holdout or experiment.test)
