"""The step of the gradient learners: a rate, times one row g with an entry for each class.

g is half the loss's downhill direction, which makes two classes equal the binary algorithms.
"""

import math
from typing import NamedTuple

from bmpa.learners.compiled.jit import compiled
from bmpa.learners.compiled.margin import best_class, judge
from bmpa.learners.record import Record
from bmpa.types import Floats


class Descent(NamedTuple):
    step: float
    shrinking: bool  # as 1/√t
    logistic: bool  # or else the hinge


@compiled
def rate(descent: Descent, step: int) -> float:
    return descent.step / math.sqrt(step + 1) if descent.shrinking else descent.step


@compiled
def pair(row: Floats, label: int, rival: int, size: float) -> None:
    """row ← size · (e_label − e_rival)."""
    for s in range(len(row)):
        row[s] = 0.0
    row[label] += size
    row[rival] -= size


@compiled
def gradient(scores: Floats, label: int, logistic: bool, record: Record, t: int) -> bool:
    """Record step t's prediction, and overwrite the scores with g. Returns whether g ≠ 0."""
    rival, loss = judge(scores, label, record, t)
    if not logistic:
        pair(scores, label, rival, 0.5 if loss > 0.0 else 0.0)
        return loss > 0.0
    top, total = scores[best_class(scores, -1)], 0.0
    for s in range(len(scores)):
        scores[s] = math.exp(scores[s] - top)
        total += scores[s]
    scores[label] = others = 0.0  # 1 − p_label would cancel to 0 long before this sum does
    for s in range(len(scores)):
        scores[s] /= -2.0 * total
        others -= scores[s]
    scores[label] = others
    return others > 0.0
