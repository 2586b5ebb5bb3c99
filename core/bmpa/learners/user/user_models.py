"""The learners that a user wrote, in a plugin's file or in a program."""

import inspect
from collections.abc import Iterable
from typing import Any

from bmpa.errors import BmpaError
from bmpa.learners.base import LearnerSpec, always_random
from bmpa.learners.params import BUDGET, GAMMA, Param
from bmpa.learners.registry import LEARNERS
from bmpa.learners.user.black_box import (
    BlackBoxBuilder,
    BlackBoxSpec,
    ModelSource,
    check_methods,
)
from bmpa.learners.user.frozen import FrozenModel
from bmpa.learners.user.keywords import params_of
from bmpa.learners.user.run_state import freeze
from bmpa.learners.user.user_code import PluginFile, UserCode
from bmpa.learners.user.user_modules import code_fingerprint

FAMILY = "Your learners"
_SHARED = (BUDGET, GAMMA)  # a user's class with such a keyword gets the experiment's value


class LearnerFile(PluginFile, ModelSource):
    """A user's file that defines `class Learner`."""

    noun = "learner"
    defines = "Learner"

    def load(self) -> Any:
        """Run the file, unless that is done, and return its class."""
        return self.module().Learner

    def params(self) -> tuple[Param, ...]:
        """Check the class, and return its parameters."""
        factory = self.load()
        if inspect.isclass(factory):  # and not a function that returns a model
            check_methods(factory, self)
        return params_of(factory, _SHARED)

    def spec(
        self, name: str, summary: str, params: tuple[Param, ...], fingerprint: str
    ) -> LearnerSpec:
        """Return the file's learner, given what another process may have found out about it."""
        build = BlackBoxBuilder(self, params, fingerprint)
        return BlackBoxSpec(
            name,
            name,
            FAMILY,
            summary,
            params,
            build,
            plugin=str(self.file),
            is_random=always_random,
        )


class GivenModel(ModelSource):
    """A model, or its class, as it was when a program gave it to a Lane."""

    def __init__(self, name: str, frozen: FrozenModel, is_class: bool) -> None:
        super().__init__(name)
        self.frozen = frozen
        self._is_class = is_class

    def load(self) -> Any:
        """Return the class, or a function that returns a copy of the model."""
        with self.running():
            self.frozen.code()
        return self.frozen.thaw() if self._is_class else self.frozen.thaw

    def entry_points(self) -> list[object]:
        """Return the classes and functions to which the model refers."""
        with self.running():
            return self.frozen.code()


def register_model(model: Any) -> LearnerSpec:
    """Register a model or its class as a learner, which is named after the class.

    Another model of that class gets a number after the name.
    """
    if not hasattr(model, "learn_one") and not hasattr(model, "predict_one"):
        raise BmpaError(
            "a lane takes a learner's name, or an object with predict_one and learn_one, "
            f"not {type(model).__name__}"
        )
    is_class = inspect.isclass(model)
    class_name = (model if is_class else type(model)).__name__
    check_methods(model, UserCode(class_name))
    frozen = freeze(model, UserCode(class_name))
    name = class_name
    number = 1
    while name in LEARNERS:
        if _holds(LEARNERS[name], frozen):
            return LEARNERS[name]
        number += 1
        name = f"{class_name}-{number}"
    params = params_of(model, _SHARED) if is_class else ()
    fingerprint = code_fingerprint(frozen.code())
    build = BlackBoxBuilder(GivenModel(name, frozen, is_class), params, fingerprint)
    summary = f"Your {class_name}, from Python."
    LEARNERS[name] = BlackBoxSpec(
        name, name, FAMILY, summary, params, build, is_random=always_random
    )
    return LEARNERS[name]


def refuse_objects(learners: Iterable[str], holder: str) -> None:
    """Raise a BmpaError if a learner was given as an object, which `holder` cannot name."""
    for name in learners:
        if name in LEARNERS and is_object(LEARNERS[name]):
            raise BmpaError(
                f"{holder} cannot hold the lane {name}, which is a Python object; "
                "put its class in a plugin's file, or use its river: name"
            )


def is_object(spec: LearnerSpec) -> bool:
    """Return whether a learner was given as an object, so that no other process knows its name."""
    return _given_model(spec) is not None


def _given_model(spec: LearnerSpec) -> GivenModel | None:
    code = spec.build.code if isinstance(spec.build, BlackBoxBuilder) else None
    return code if isinstance(code, GivenModel) else None


def _holds(spec: LearnerSpec, frozen: FrozenModel) -> bool:
    given = _given_model(spec)
    return given is not None and given.frozen.is_same_as(frozen)
