"""The prediction and the loss that follow from class scores f. Ties go to the lowest class."""

import math

from bmpa.learners.compiler.jit import compiled, inlined
from bmpa.learners.compiler.simd import at
from bmpa.learners.operations.log import Model, StepLog
from bmpa.types import Floats

_LARGEST_EXPONENT = 50.0  # Beyond it a probability is as good as 0, and exp could overflow.


@compiled
def best_other(f: Floats, y: int) -> int:
    """Return the rival of y, argmax f_s over s ≠ y. A lone class is its own rival."""
    best = -1
    for s in range(len(f)):
        if s != y and (best < 0 or f[s] > f[best]):
            best = s
    return y if best < 0 else best


@inlined
def predict_and_suffer_loss(model: Model, f: Floats, y: int, rival: int) -> float:
    """Predict argmax f, and return the hinge loss max(0, 1 − (f_y − f_rival)). Both are logged."""
    return _log_prediction(model.log, f[y] - f[rival], y, rival)


@compiled
def _log_prediction(log: StepLog, margin: float, y: int, rival: int) -> float:
    is_right = margin > 0.0 or (margin == 0.0 and y < rival)
    log.prediction = y if is_right else rival
    log.loss = 0.0 if rival == y else max(0.0, 1.0 - margin)  # a lone class is always right
    return log.loss


@compiled
def label_probability(f: Floats, y: int, sharpness: float) -> float:
    """Return the probability of y under softmax(sharpness · f)."""
    total = 0.0
    for s in range(len(f)):
        total += math.exp(min(sharpness * (at(f, s) - at(f, y)), _LARGEST_EXPONENT))
    return 1.0 / total


@inlined
def is_mistake(model: Model, y: int) -> bool:
    """Return whether the prediction made by `predict_and_suffer_loss` differs from y."""
    log: StepLog = model.log
    return log.prediction != y


@compiled
def set_pair(row: Floats, y: int, rival: int, size: float) -> None:
    """Set row to size · (e_y − e_rival)."""
    for s in range(len(row)):
        row[s] = 0.0
    row[y] += size
    row[rival] -= size


@inlined
def change_against_rival(f: Floats, y: int, rival: int, loss: float) -> tuple[Floats, int]:
    """Return the least change in f that gives y margin 1 over the rival: ℓ (e_y − e_rival) / 2.

    Also return the number of classes that it pushes down, which is 1. The change overwrites f.
    """
    set_pair(f, y, rival, loss / 2.0)
    return f, 1


@inlined
def change_against_all(f: Floats, y: int) -> tuple[Floats, int]:
    """Return the least change in f that gives y margin 1 over every other class.

    It is −max(0, f_s − θ) for s ≠ y, and minus the sum of those for y, where the level θ leaves y
    a margin of 1. Also return the number of classes that it pushes down. The change overwrites f.
    """
    return f, _push_down_to_one_level(f, y)


@compiled
def _push_down_to_one_level(f: Floats, y: int) -> int:
    goal = f[y] - 1.0
    f[y] = -math.inf
    # Raise the level from below, until no further class falls under it.
    level = goal
    pushed = len(f)
    while True:
        height = goal
        count = 0
        for s in range(len(f)):
            is_above = at(f, s) > level
            height += at(f, s) if is_above else 0.0
            count += is_above
        if count >= pushed:
            break
        level = height / (count + 1)
        pushed = count
    lift = 0.0
    for s in range(len(f)):
        f[s] = min(0.0, level - at(f, s))
        lift -= at(f, s)
    f[y] = lift
    return max(pushed, 1)
