"""The declaration of an Experiment's setting, and the parameters that shape its stream.

The table itself is the Experiment class: each of its settings is declared there with `declare`.
"""

import dataclasses
import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from bmpa.data.scaling import SCALINGS
from bmpa.learners.params import Param, ShareParam

ORDERS = {
    "file": "The examples arrive as they were stored or made.",
    "shuffle": "The examples arrive in a random order, set by the seed.",
    "class": "The examples arrive one class after another.",
}
LARGEST_SEED = 2**32 - 1
LARGEST_STEP = 2**31 - 2

SCALE = Param(
    "scale", "Scaling", "Fitted on the whole set.",
    "choice", None, choices=(*SCALINGS,),
)  # fmt: skip
ORDER = Param(
    "order", "Order", "How the examples arrive.",
    "choice", None, choices=(*ORDERS,),
)  # fmt: skip
SEED = Param(
    "seed", "Seed", "Another seed, another draw.",
    "int", 0, 0, LARGEST_SEED,
)  # fmt: skip
LIMIT = Param(
    "limit", "Limit", "The stream ends after this many examples.",
    "int", None, 1, LARGEST_STEP, unset="off",
)  # fmt: skip
PASSES = Param(
    "passes", "Passes", "How often the examples go by, in the same order.",
    "int", 1, 1, 1000,
)  # fmt: skip
HOLDOUT = ShareParam(
    "holdout", "Held out", "The share kept back to measure on.",
    "float", 0.0, 0, math.nextafter(1, 0), slider=(0, 0.5),
)  # fmt: skip
SPLIT = Param(
    "split", "Split", "Which rows of data in time order are held out.",
    "choice", None, choices=("last", "random"),
)  # fmt: skip


@dataclass(frozen=True)
class Field:
    """One setting of an Experiment.

    Its place in files, its flag, the store's key, "Copy as" and the stated set-up follow from this.
    """

    param: Param  # its name, type and limits
    default: Any  # None leaves it off, or to the data
    flag_help: str
    wording: Callable[[Any], str]  # for a stated set-up; "" for a value that goes without saying
    metavar: str | None = None  # without one, --help lists the choices
    shapes_stream: bool = True  # else it is for the learners
    is_always_stated: bool = False  # else only when it differs from its default

    @property
    def name(self) -> str:
        return self.param.name

    def parse(self, given: object) -> Any:
        """Return `given`, a value or its text, as a valid value, or raise a BmpaError."""
        if given is None and self.default is None:
            return None
        return self.param.parse(given)


def declare(param: Param, default: Any, **options: Any) -> Any:
    """Return a dataclass field that carries a Field made of these arguments."""
    return dataclasses.field(default=default, metadata={Field: Field(param, default, **options)})


def fields_of(cls: Any) -> dict[str, Field]:
    """Return the Fields that a dataclass has declared, by name."""
    declared = dataclasses.fields(cls)
    return {each.name: each.metadata[Field] for each in declared if Field in each.metadata}
