"""River's classifiers as learners, named as in river:tree.SGTClassifier.

Such a name may come from a saved file, so it never leads to anything but one of River's own
classifiers. River is imported only when a name is looked up, which takes a second or two.
"""

import ast
import inspect
import re
from importlib import import_module, util
from typing import Any

from bmpa.errors import BmpaError
from bmpa.learners.base import LearnerSpec, always_random
from bmpa.learners.user.black_box import BlackBoxBuilder, BlackBoxSpec, ModelSource
from bmpa.learners.user.keywords import params_of
from bmpa.learners.user.user_modules import code_fingerprint
from bmpa.types import Value

PREFIX = "river:"
FAMILY = "River"
OFFERED = {  # the titles and summaries of those that menus offer
    "river:tree.HoeffdingTreeClassifier": (
        "Hoeffding tree",
        "A decision tree that splits a leaf once it has seen enough examples to be sure.",
    ),
    "river:neighbors.KNNClassifier": (
        "kNN",
        "Lets the nearest of the latest examples vote.",
    ),
    "river:forest.ARFClassifier": (
        "Adaptive forest",
        "A random forest of Hoeffding trees, which replaces those that get worse.",
    ),
}
_NAME = re.compile(r"river:([a-z][a-z0-9_]*(?:\.[a-z][a-z0-9_]*)*)\.([A-Z]\w*)", re.ASCII)
_EXAMPLE = next(iter(OFFERED))


def is_river_installed() -> bool:
    """Return whether River can be imported, without importing it."""
    return util.find_spec("river") is not None


def river_spec(name: str) -> LearnerSpec:
    """Return the learner for one of River's classifiers, or raise a BmpaError."""
    classifier = _classifier(name)
    title, summary = OFFERED.get(name, (classifier.__name__, f"River's {classifier.__name__}."))
    params = params_of(classifier)
    build = BlackBoxBuilder(RiverSource(name), params, code_fingerprint([classifier]))
    return BlackBoxSpec(name, title, FAMILY, summary, params, build, is_random=always_random)


class RiverSource(ModelSource):
    """The maker of one of River's classifiers."""

    def load(self) -> Any:
        """Import the class, and return it."""
        return _classifier(self.name)

    def keyword_value(self, value: Value) -> object:
        """Return a keyword's value. An ensemble's may name a classifier, or list several."""
        if not isinstance(value, str) or PREFIX not in value:
            return super().keyword_value(value)
        is_list = value.startswith("[") and value.endswith("]")
        names = re.split(rf",\s*(?={PREFIX})", value[1:-1].strip()) if is_list else [value]
        models = [self._inner_model(name) for name in names]
        return models if is_list else models[0]

    def _inner_model(self, text: str) -> object:
        """Return the model for a name, which may be followed by keywords in brackets."""
        name, bracket, rest = text.strip().partition("(")
        classifier = _classifier(name)
        try:
            call = ast.parse(f"model({rest}" if bracket else "model()", mode="eval").body
            if not isinstance(call, ast.Call) or call.args or not isinstance(call.func, ast.Name):
                raise ValueError(text)
            keywords = {str(each.arg): ast.literal_eval(each.value) for each in call.keywords}
        except (SyntaxError, ValueError, TypeError):
            raise self.error(f"write {text[:60]!r} as in {_EXAMPLE}(max_depth=3)") from None
        with self.running():
            return classifier(**keywords)


def _classifier(name: str) -> Any:
    """Return the class that a name stands for, if it is one of River's own classifiers."""
    parts = _NAME.fullmatch(name)
    if not parts:
        raise BmpaError(f"{name!r} does not name a classifier of River's, as {_EXAMPLE} does")
    if not is_river_installed():
        raise BmpaError(f"{name} needs River; install it with `pip install river`")
    try:
        found = getattr(import_module(f"river.{parts[1]}"), parts[2], None)
    except ImportError:
        found = None
    if not inspect.isclass(found):
        raise BmpaError(f"River has no class {name.removeprefix(PREFIX)}")
    is_classifier = issubclass(found, import_module("river.base").Classifier)
    if not is_classifier or inspect.isabstract(found) or not found.__module__.startswith("river."):
        raise BmpaError(f"{name} is not one of River's classifiers")
    return found
