"""The curves from before a change of settings, to compare the new ones with."""

from collections.abc import Mapping
from typing import NamedTuple

from PySide6.QtCore import QObject, Signal

from bmpa.pictures.frames import Curve
from bmpa.run.experiment import Experiment, Lane
from bmpa_gui.state.document import ExperimentDocument
from bmpa_gui.state.lane_titles import changed_settings
from bmpa_gui.state.playback import Playback
from bmpa_gui.state.revision import Revision


class PreviousCurves(NamedTuple):
    """The curves of one lane, and the settings that gave them."""

    experiment: Experiment
    lane: Lane
    params: Mapping[str, object]  # with the shared and the default ones
    rates: Mapping[str, Curve]
    total_error: Curve


class PreviousLane(NamedTuple):
    """A lane whose settings have changed."""

    settings: str  # as they were
    colour_index: int
    curves: PreviousCurves


class PreviousCurveStore(QObject):
    """Each lane's previous curves, which the charts draw pale behind the new."""

    changed = Signal()

    def __init__(self, document: ExperimentDocument, playback: Playback) -> None:
        super().__init__(document)
        self._document = document
        self._playback = playback
        self._by_colour: dict[int, PreviousCurves] = {}
        self._changed_lanes: list[PreviousLane] | None = None
        document.changed.connect(self._on_document_changed)
        document.drag_started.connect(self._on_drag_started)

    @property
    def is_empty(self) -> bool:
        """Whether there is nothing to compare with."""
        return not self._by_colour

    def get(self, colour_index: int) -> PreviousCurves | None:
        """Return the previous curves of the lane with this colour, if it has any."""
        return self._by_colour.get(colour_index)

    def changed_lanes(self) -> list[PreviousLane]:
        """Return the former curves of each lane whose settings differ from what they were."""
        if self._changed_lanes is None:  # Every frame asks, and comparing settings is slow.
            self._changed_lanes = []
            experiment = self._document.experiment
            for colour, lane in zip(self._document.colour_indices, experiment.lanes, strict=True):
                old = self.get(colour)
                settings = old and changed_settings(old.experiment, old.lane, experiment, lane)
                if old and settings:
                    self._changed_lanes.append(PreviousLane(settings, colour, old))
        return self._changed_lanes

    def clear(self) -> None:
        """Forget all previous curves."""
        self._set({})

    def copy_from(self, other: "PreviousCurveStore") -> None:
        """Hold the same curves as another store."""
        self._set(dict(other._by_colour))

    def _set(self, by_colour: dict[int, PreviousCurves]) -> None:
        if by_colour or self._by_colour:
            self._by_colour = by_colour
            self._changed_lanes = None
            self.changed.emit()

    def _on_document_changed(self) -> None:
        self._changed_lanes = None
        old, new = self._document.previous_revision, self._document.revision
        if new.origin is not old.origin or new.experiment.data.points != old.experiment.data.points:
            self.clear()
            return
        by_colour = self._by_colour
        is_single_edit = new.lane_ids == old.lane_ids and not self._document.dragging
        if is_single_edit and _settings_differ(old.experiment, new.experiment):
            by_colour = self._curves_on_screen(old) or by_colour
        if new.colour_indices != old.colour_indices:
            by_colour = _recoloured(by_colour, old, new)
        if by_colour is not self._by_colour:
            self._set(by_colour)

    def _on_drag_started(self) -> None:
        """Keep the curves from before a drag, which are compared with throughout it."""
        if by_colour := self._curves_on_screen(self._document.revision):
            self._set(by_colour)

    def _curves_on_screen(self, revision: Revision) -> dict[int, PreviousCurves]:
        """Return the curves on screen, if they are those of `revision` and its replay is over."""
        frame = self._playback.frame
        if frame is None or frame.experiment != revision.experiment or frame.caught_up < 1:
            return {}
        by_colour = {}
        lanes = zip(revision.colour_indices, frame.experiment.lanes, frame.lanes, strict=True)
        for colour, lane, state in lanes:
            if state.frame and state.frame.step:
                by_colour[colour] = PreviousCurves(
                    frame.experiment,
                    lane,
                    state.frame.params,
                    state.frame.rates,
                    state.frame.total_error,
                )
        return by_colour


def _recoloured(
    by_colour: dict[int, PreviousCurves], old: Revision, new: Revision
) -> dict[int, PreviousCurves]:
    """Return the curves under their lanes' new colours, without those of removed lanes."""
    new_colours = dict(zip(new.lane_ids, new.colour_indices, strict=True))
    return {
        new_colours[lane_id]: by_colour[colour]
        for lane_id, colour in zip(old.lane_ids, old.colour_indices, strict=True)
        if colour in by_colour and lane_id in new_colours
    }


def _settings_differ(old: Experiment, new: Experiment) -> bool:
    pairs = zip(old.lanes, new.lanes, strict=True)
    return any(changed_settings(old, old_lane, new, new_lane) for old_lane, new_lane in pairs)
