"""Every learner, by name. A new one is a file in algorithms/, and a line here."""

import difflib
from importlib import import_module

from bmpa.errors import BmpaError
from bmpa.learners import by_hand
from bmpa.learners.algorithms.baselines import Baseline
from bmpa.learners.base import LearnerSpec, Setup
from bmpa.learners.user import river_models
from bmpa.types import Ints

_FILES = (
    "bmpa",
    "plus",
    "mpa",
    "perceptron",
    "projectron",
    "kogd",
    "bogd",
    "bsgd",
    "fogd",
    "nogd",
    "ogd",
    "osboost",
    "auto",
    "baselines",
)

LEARNERS: dict[str, LearnerSpec] = {
    spec.name: spec
    for file in _FILES
    for spec in import_module(f"bmpa.learners.algorithms.{file}").SPECS
}
LEARNERS[by_hand.SPEC.name] = by_hand.SPEC  # It has no step of its own, so it is no algorithm.
DEFAULT_LEARNER = "bmpa-p"
REFERENCE_LEARNER = "mpa"
MAJORITY = "majority"
NO_CHANGE = "no-change"
OPENING_LEARNERS = ("bmpa-o", "bmpa-s", "bmpa-p")


def spec_of(name: str) -> LearnerSpec:
    """Return the learner of this name, or raise a BmpaError that suggests a similar one.

    One of River's is registered when it is first asked for, which imports River.
    """
    if name in LEARNERS:
        return LEARNERS[name]
    if name.startswith(river_models.PREFIX):
        return LEARNERS.setdefault(name, river_models.river_spec(name))
    if name.endswith(".py"):
        raise BmpaError(f"the plugin {name} is not loaded; --plugin or load_plugin runs it")
    near = difflib.get_close_matches(name.lower(), LEARNERS, 1)
    hint = f"did you mean {near[0]}?" if near else "`bmpa list` names them all"
    raise BmpaError(f"there is no learner {name!r}; {hint}")


def baseline_guesses(name: str, y: Ints, classes: int) -> Ints:
    """Return the guess of MAJORITY or NO_CHANGE before each label, and after the last."""
    baseline = LEARNERS[name].build(Setup({}, 0, classes))
    assert isinstance(baseline, Baseline)
    return baseline.guesses(y)


def is_removal_rule(name: str) -> bool:
    """Return whether a learner is BMPA with a built-in removal rule or with a user's."""
    spec = LEARNERS.get(name)
    if spec is None or spec.is_black_box:
        return False
    return spec.family == LEARNERS[DEFAULT_LEARNER].family or spec.plugin is not None


def families() -> dict[str, list[LearnerSpec]]:
    """Return the learners by family, in the order of the menus."""
    groups: dict[str, list[LearnerSpec]] = {}
    for spec in LEARNERS.values():
        groups.setdefault(spec.family, []).append(spec)
    return groups
