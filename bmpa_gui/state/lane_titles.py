"""The titles of lanes, and the settings in which two runs differ."""

from collections.abc import Mapping
from typing import NamedTuple

from bmpa.errors import BmpaError
from bmpa.learners.params import MEMORY, Param
from bmpa.learners.registry import LEARNERS
from bmpa.run.experiment import FIELDS, Experiment, Lane
from bmpa.types import Value

_MOST_NAMED_SWITCHES = 2


class TitleParts(NamedTuple):
    """What tells a lane from the others in its race. One part may be empty."""

    learner: str
    settings: str

    def __str__(self) -> str:
        return ", ".join(part for part in self if part)


def lane_titles(experiment: Experiment) -> list[str]:
    """Return a different title for each lane of an experiment."""
    return [str(parts) for parts in title_parts(experiment)]


def title_parts(experiment: Experiment) -> list[TitleParts]:
    """Return the parts of each lane's title.

    Lanes of one learner are titled by the settings in which they differ, and if the race has no
    other learner then by those alone: "Drop" and "Project". Equal lanes are numbered.
    """
    lanes = experiment.lanes
    has_one_learner = len({lane.learner for lane in lanes}) == 1
    found = []
    for lane in lanes:
        siblings = [other for other in lanes if other.learner == lane.learner]
        differences = _differences(experiment, lane, siblings)
        if differences and has_one_learner:
            found.append(TitleParts("", capitalised(differences)))
        else:
            found.append(TitleParts(learner_title(lane), differences or _brief_settings(lane)))
    numbered = []
    for index, parts in enumerate(found):
        if earlier := found[:index].count(parts):
            number = "copy" if earlier == 1 else f"copy {earlier}"
            settings = f"{parts.settings}, {number}" if parts.settings else number
            numbered.append(TitleParts(parts.learner, settings))
        else:
            numbered.append(parts)
    return numbered


def learner_title(lane: Lane) -> str:
    """Return the title of a lane's learner, or its bare name if it is not loaded."""
    spec = LEARNERS.get(lane.learner)
    return spec.title if spec else lane.learner


def lane_title(lane: Lane) -> str:
    """Return the title of a lane that stands alone: its learner and all its own settings."""
    return str(TitleParts(learner_title(lane), _own_settings(lane)))


def changed_settings(old: Experiment, old_lane: Lane, new: Experiment, new_lane: Lane) -> str:
    """Return the settings of an old run that a new one has changed, or "" if there are none."""
    try:
        before, after = old.plan(old_lane), new.plan(new_lane)
    except BmpaError:
        return ""
    settings = []
    if before.learner != after.learner:
        settings.append(learner_title(old_lane))
    else:
        for param in LEARNERS[before.learner].params:
            if param.name == "budget" and old.memory is not None and "budget" not in before.params:
                if (old.memory, None) != (new.memory, after.params.get("budget")):
                    settings.append(MEMORY.text(old.memory))
            elif before.params.get(param.name) != after.params.get(param.name):
                settings.append(_setting_text(param, before.params.get(param.name)))
    for name, field in FIELDS.items():
        if field.shapes_stream and getattr(old, name) != getattr(new, name):
            settings.append(f"{name} {field.param.text(getattr(old, name))}")
    if old.data.noise != new.data.noise:
        settings.append(f"noise {old.data.noise}")
    return ", ".join(settings)


def _params_of(lane: Lane) -> tuple[Param, ...]:
    spec = LEARNERS.get(lane.learner)
    return spec.params if spec else ()


def _own_settings(lane: Lane) -> str:
    own = [param for param in _params_of(lane) if param.name in lane.params]
    return ", ".join(_setting_text(param, lane.params[param.name]) for param in own)


def _brief_settings(lane: Lane) -> str:
    """Return a lane's own settings, or their number if they would make a long title."""
    are_all_off = all(value is False for value in lane.params.values())
    if are_all_off and len(lane.params) > _MOST_NAMED_SWITCHES:
        return f"{len(lane.params)} switches off"
    spec = LEARNERS.get(lane.learner)
    if spec and spec.is_black_box and len(lane.params) > 1:  # Keywords have long names.
        return f"{len(lane.params)} settings"
    return _own_settings(lane)


def _values_of(experiment: Experiment, lane: Lane) -> Mapping[str, Value]:
    """Return the values that a lane runs with, or none if it cannot run."""
    try:
        return experiment.plan(lane).params
    except BmpaError:
        return {}


def _differences(experiment: Experiment, lane: Lane, siblings: list[Lane]) -> str:
    """Return those settings of a lane that are not the same in all lanes of its learner."""
    values = _values_of(experiment, lane)
    all_values = [_values_of(experiment, sibling) for sibling in siblings]
    settings = []
    for param in _params_of(lane):
        in_use = {each.get(param.name) for each in all_values if each and param.applies(each)}
        if values and param.applies(values) and len(in_use) > 1:
            settings.append(_setting_text(param, values.get(param.name)))
    return ", ".join(settings)


def capitalised(text: str) -> str:
    """Return text with a capital first letter, unless that is a symbol such as γ."""
    return text[0].upper() + text[1:] if text[0].isascii() else text


def _setting_text(param: Param, value: Value | None) -> str:
    if param.opposite:
        return (param.title if value else param.opposite).lower()
    match param.name:
        case "kernel":
            return f"{value} kernel"
        case "budget":
            return "largest B" if value is None else f"B = {param.text(value)}"
        case "gamma":
            return f"γ = {param.text(value)}"
        case "cap":
            return "no cap" if value is None else f"cap {param.text(value)}"
    return f"{param.title.lower()} {param.text(value)}"
