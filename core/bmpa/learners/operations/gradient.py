"""The step of the gradient learners: a rate η_t, times a row g of the classes.

g is half the loss's downhill direction. With that half, two classes equal the binary algorithms.
It is zero exactly if g_y is.
"""

import math
from typing import NamedTuple

from bmpa.learners.compiler.jit import compiled, inlined
from bmpa.learners.operations.log import Model, time
from bmpa.learners.operations.margin import best_other, set_pair
from bmpa.types import Floats, Value

_NO_CLASS = -1


class Descent(NamedTuple):
    """The parameters that the gradient learners share."""

    step: float  # η
    shrinking: bool  # whether the rate falls as 1/√t
    logistic: bool  # whether the loss is the logistic one, and not the hinge


def descent_from(params: dict[str, Value], default_step: float) -> Descent:
    """Return the Descent of these parameters. If they have no step, the default is added."""
    step = float(params.setdefault("step", default_step))
    return Descent(step, params.get("schedule") == "sqrt", params.get("loss") == "logistic")


@inlined
def rate(model: Model) -> float:
    """Return η_t, which is η or η / √t."""
    descent: Descent = model.descent
    return descent.step / math.sqrt(time(model)) if descent.shrinking else descent.step


@inlined
def hinge_gradient(f: Floats, y: int, rival: int, loss: float) -> Floats:
    """Return g = (e_y − e_rival) / 2 if there is a loss, and else 0. It overwrites f."""
    set_pair(f, y, rival, 0.5 if loss > 0.0 else 0.0)
    return f


@inlined
def gradient(model: Model, f: Floats, y: int, rival: int, loss: float) -> Floats:
    """Return g for the model's loss: the hinge's, or (e_y − softmax f) / 2. It overwrites f."""
    if model.descent.logistic:
        _logistic_gradient(f, y)
        return f
    return hinge_gradient(f, y, rival, loss)


@compiled
def _logistic_gradient(f: Floats, y: int) -> None:
    top = f[best_other(f, _NO_CLASS)]
    total = 0.0
    for s in range(len(f)):
        f[s] = math.exp(f[s] - top)
        total += f[s]
    # 1 − p_y is taken as the sum of the other p, because the difference would round to 0.
    f[y] = 0.0
    others = 0.0
    for s in range(len(f)):
        f[s] /= -2.0 * total
        others -= f[s]
    f[y] = others
