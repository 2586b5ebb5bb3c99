"""The values of the study's form and the edits to them, without any widget."""

from collections import defaultdict
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Self

from bmpa.data.catalogue import CATALOGUE
from bmpa.data.dataset import DataSource
from bmpa.data.wording import counted
from bmpa.formats.session_file import SavedStudy
from bmpa.learners.params import BUDGET, KERNEL, MEMORY, Param
from bmpa.learners.registry import LEARNERS
from bmpa.run.experiment import Experiment, Lane
from bmpa.study.grid import TUNING_FACTORS, TUNING_SHUFFLES, Study
from bmpa.study.measures import MISTAKE_RATE
from bmpa.study.ranges import range_text
from bmpa.study.reproduction.presets import StudyPreset, presets
from bmpa_gui.state.lane_titles import lane_title, learner_title

_ORDER_TEXTS = {"class": "class by class", "file": "in file order"}
# The first ranges are these multiples of the lanes' own values.
_BUDGET_FACTORS: tuple[float, ...] = (0.25, 0.5, 1, 2, 4)
_MEMORY_FACTORS = (0.5, 1, 2)
ALWAYS_SHOWN = ("budget", "memory", "gamma")  # the ranges that the form always has a field for


@dataclass(frozen=True)
class StudyFormValues:
    """What the form holds. Unlike a Study, it may be invalid."""

    bases: tuple[Experiment, ...]  # one for each data set, and at least one
    ranges: dict[str, str] = field(default_factory=dict)  # as typed; a blank one is not varied
    repeats: int = 10
    preset: StudyPreset | None = None
    customised: bool = False  # whether the learners or ranges are no longer the preset's
    tune: bool = False
    measure: str = MISTAKE_RATE.name
    path: str | None = None  # the file that Save writes to

    @classmethod
    def from_study(cls, study: Study) -> Self:
        """Return the values that describe a study."""
        ranges = {
            name: given if isinstance(given, str) else range_text(given)
            for name, given in study.ranges.items()
        }
        bases = tuple(study.bases)
        return cls(bases, ranges, study.repeats, tune=bool(study.tune), measure=study.measure)

    @classmethod
    def from_preset(cls, preset: StudyPreset) -> Self:
        """Return the values of a published study."""
        return replace(cls.from_study(preset.study), preset=preset)

    @classmethod
    def from_lanes(cls, experiment: Experiment) -> Self:
        """Return a study of the experiment's lanes, with a range around its budget or memory."""
        # File order is dropped, because it would make all shuffles the same.
        keeps_order = experiment.is_generated or experiment.order == "class"
        base = replace(experiment, events=(), order=experiment.order if keeps_order else None)
        lanes = tuple(lane for lane in base.lanes if not lane.is_by_hand)  # Nobody would choose.
        base = replace(base, lanes=lanes or (Lane(),))
        param, own, factors = BUDGET, base.budget, _BUDGET_FACTORS
        if base.memory is not None:
            param, own, factors = MEMORY, base.memory, _MEMORY_FACTORS
        sizes = sorted({round(own * factor) for factor in factors})
        texts = [param.text(size) for size in sizes if param.low <= size <= param.high]
        # Lanes that have a γ of their own are there to compare those values.
        tune = not any("gamma" in lane.params for lane in base.lanes)
        return cls((base,), {param.name: range_text(texts)}, tune=tune)

    @classmethod
    def from_saved(cls, saved: SavedStudy) -> Self:
        """Return the values that a session or a study's file has kept."""
        preset = next((each for each in presets() if each.name == saved.preset), None)
        return cls(**{**vars(saved), "ranges": dict(saved.ranges), "preset": preset})

    def saved(self) -> SavedStudy:
        """Return the values in the form that a session or a study's file keeps."""
        preset = self.preset.name if self.preset else ""
        return SavedStudy(
            self.bases, self.ranges, self.repeats, preset, self.customised, self.tune, self.measure
        )

    def study(self) -> Study:
        """Return the study, or raise a BmpaError that says what is wrong."""
        return Study(self.bases, self.saved().ranges_in_use, self.repeats, self.tune, self.measure)

    def is_same_study(self, other: "StudyFormValues") -> bool:
        """Return whether the two describe the same runs, wherever each has come from."""
        return self._essentials() == other._essentials()

    def _essentials(self) -> tuple[object, ...]:
        ranges = {name: "".join(text.split()) for name, text in self.saved().ranges_in_use.items()}
        # Data that is not generated is shuffled unless it has another order.
        bases = [
            base if base.is_generated else replace(base, order=base.order or "shuffle")
            for base in self.bases
        ]
        return bases, ranges, self.repeats, self.tune, self.measure

    @property
    def has_stored_data(self) -> bool:
        """Whether some data set is not generated, and so has an order of its own."""
        return not all(base.is_generated for base in self.bases)

    @property
    def keeps_file_order(self) -> bool:
        """Whether there is such data, and all of it is streamed as it is stored."""
        orders = {base.order for base in self.bases if not base.is_generated}
        return orders == {"file"}

    def learner_titles(self) -> dict[str, str]:
        """Return the text that the form shows for each learner, by the learner's name."""
        lane_titles: defaultdict[str, set[str]] = defaultdict(set)
        for base in self.bases:
            for lane in base.lanes:
                lane_titles[lane.learner].add(lane_title(lane))
        texts = {}
        for name, titles in lane_titles.items():
            if len(titles) == 1:
                texts[name] = titles.pop()
            else:
                texts[name] = f"{learner_title(Lane(name))}, {len(titles)} settings"
        return texts

    def params(self) -> dict[str, Param]:
        """Return every parameter of the learners. Of two with one name, the first learner's."""
        params = {}
        for name in reversed(self.learner_titles()):
            if name in LEARNERS:
                params.update({param.name: param for param in LEARNERS[name].params})
        return params

    def stream_text(self) -> str:
        """Describe the settings of the first data set for which the form has no control."""
        base = self.bases[0]
        order = _ORDER_TEXTS.get(str(base.order), "shuffled")
        if not base.is_generated:
            parts = [order]
        else:
            parts = ["made afresh for each seed"]
            if base.order not in (None, "file"):
                parts.append(order)
        usual = ["kernel"] if base.kernel == KERNEL.default else []
        parts += base.stated_words(without=[*ALWAYS_SHOWN, "order", "seed", *usual])
        if base.events:
            parts.append(counted(len(base.events), "event"))
        return ", ".join(parts).capitalize() + "."

    def tuning_text(self) -> str:
        """Say which values of γ tuning tries."""
        text = self.ranges.get("gamma", "")
        is_range = ".." in text or len([part for part in text.split(",") if part.strip()]) > 1
        values = "each γ above" if is_range else f"{len(TUNING_FACTORS)} values around the γ above"
        if self.keeps_file_order:
            return f"Tries {values}. In time order, on the first fifth, which is then not scored."
        return f"Tries {values}, on {TUNING_SHUFFLES} shuffles that are not scored."

    def with_data(self, source: DataSource) -> Self:
        """Add a data set, with the preset's settings for it if there are any."""
        first = self.bases[0]
        published = self.preset.bases.get(source.name) if self.preset else None
        if published is None:
            base = Experiment(source, first.lanes, budget=first.budget, kernel=first.kernel)
            base = replace(base, memory=first.memory)
        elif self.customised:
            base = replace(published, lanes=first.lanes)
        else:
            base = published
        values = replace(self, bases=(*self.bases, base))
        return values.with_file_order(True) if self.keeps_file_order else values

    def without_data(self, index: int) -> Self:
        """Remove a data set."""
        return replace(self, bases=self.bases[:index] + self.bases[index + 1 :])

    def with_learner(self, name: str) -> Self:
        """Add a learner on every data set."""
        bases = tuple(replace(base, lanes=(*base.lanes, Lane(name))) for base in self.bases)
        return replace(self, bases=bases, customised=True)

    def without_learner(self, name: str) -> Self:
        """Remove a learner, and the ranges of the parameters that only it has."""
        other_learners = tuple(Lane(other) for other in self.learner_titles() if other != name)
        bases = []
        for base in self.bases:
            lanes = tuple(lane for lane in base.lanes if lane.learner != name)
            bases.append(replace(base, lanes=lanes or other_learners))  # a base needs a lane
        values = replace(self, bases=tuple(bases), customised=True)
        known = {*ALWAYS_SHOWN, *values.params()}
        ranges = {param: text for param, text in self.ranges.items() if param in known}
        return replace(values, ranges=ranges)

    def with_file_order(self, keep: bool) -> Self:
        """Stream the data that is not generated as it is stored, or else shuffle it."""
        order = "file" if keep else "shuffle"
        bases = [base if base.is_generated else replace(base, order=order) for base in self.bases]
        return replace(self, bases=tuple(bases))

    def with_range(self, name: str, text: str | None) -> Self:
        """Set a parameter's range, or with None remove it."""
        ranges = dict(self.ranges)
        if text is None:
            ranges.pop(name, None)
        else:
            ranges[name] = text
        return replace(self, ranges=ranges, customised=True)


def data_title(source: DataSource) -> str:
    """Return what the form calls a data set: its title, with its name if that is different."""
    entry = CATALOGUE.get(source.name)
    if entry is None:
        return Path(source.name).name
    return entry.title if entry.name in entry.title.lower() else f"{entry.title} ({entry.name})"
