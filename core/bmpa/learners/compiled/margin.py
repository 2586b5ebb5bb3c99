"""From class scores to a prediction, a rival and a loss. Ties go to the lowest class."""

from bmpa.learners.compiled.jit import compiled
from bmpa.learners.record import Record
from bmpa.types import Floats


@compiled
def best_class(scores: Floats, excluded: int) -> int:
    """The highest-scoring class other than `excluded`; -1 if there is none."""
    best = -1
    for s in range(len(scores)):
        if s != excluded and (best < 0 or scores[s] > scores[best]):
            best = s
    return best


@compiled
def judge(scores: Floats, label: int, record: Record, t: int) -> tuple[int, float]:
    """Record step t's prediction and hinge loss, and return the rival and that loss."""
    rival = best_class(scores, label)
    if rival < 0:  # a lone class is always right
        record.prediction[t] = label
        record.loss[t] = 0.0
        return label, 0.0
    margin = scores[label] - scores[rival]
    record.prediction[t] = label if margin > 0.0 or (margin == 0.0 and label < rival) else rival
    loss = max(0.0, 1.0 - margin)
    record.loss[t] = loss
    return rival, loss
