"""Operations on an ensemble of linear weak learners W_i, which have the votes v_i.

They see an example as x̂ = x / ‖x‖. Each output is damped by 1 / max(1, √2 ‖W_i‖), which keeps its
margins within ±1.
"""

import math
from typing import NamedTuple

import numpy as np

from bmpa.learners.compiler.jit import compiled, inlined
from bmpa.learners.operations.linear import add_multiple, apply_weights, dot
from bmpa.learners.operations.log import Model
from bmpa.types import Floats


class Ensemble(NamedTuple):
    """The weak learners and their votes. A model has them as `ensemble`."""

    weights: Floats  # (learners, classes, features)
    squared_norms: Floats  # 2 ‖W_i‖²
    votes: Floats
    unit: Floats  # scratch, like the rest: x̂ of the last example scored
    outputs: Floats  # W_i x̂, (learners, classes)
    damping: Floats
    scores: Floats


def new_ensemble(learners: int, features: int, classes: int) -> Ensemble:
    """Return weak learners with zero weights and equal votes."""
    return Ensemble(
        weights=np.zeros((learners, classes, features)),
        squared_norms=np.zeros(learners),
        votes=np.full(learners, 1.0 / learners),
        unit=np.zeros(features),
        outputs=np.zeros((learners, classes)),
        damping=np.zeros(learners),
        scores=np.zeros(classes),
    )


def combined_weights(ensemble: Ensemble) -> Floats:
    """Return Σ_i v_i W_i / max(1, √2 ‖W_i‖), the one matrix that scores as the vote does."""
    shares = ensemble.votes / np.sqrt(np.maximum(1.0, ensemble.squared_norms))
    matrix: Floats = np.einsum("i,isj->sj", shares, ensemble.weights)
    return matrix


@inlined
def vote(model: Model, x: Floats) -> Floats:
    """Return the class scores f = Σ_i v_i W_i x̂ / max(1, √2 ‖W_i‖)."""
    ensemble: Ensemble = model.ensemble
    _score(ensemble, x)
    return ensemble.scores


@compiled
def _score(ensemble: Ensemble, x: Floats) -> None:
    f = ensemble.scores
    length = math.sqrt(dot(x, x))
    for j in range(len(x)):
        ensemble.unit[j] = x[j] / length if length > 0.0 else 0.0
    for s in range(len(f)):
        f[s] = 0.0
    for i in range(len(ensemble.votes)):
        apply_weights(ensemble.weights[i], ensemble.unit, ensemble.outputs[i])
        ensemble.damping[i] = 1.0 / math.sqrt(max(1.0, ensemble.squared_norms[i]))
        add_multiple(f, ensemble.votes[i] * ensemble.damping[i], ensemble.outputs[i])


@inlined
def weak_learners(model: Model) -> int:
    """Return the number of weak learners."""
    return len(model.ensemble.votes)


@inlined
def weak_scores(model: Model, i: int) -> Floats:
    """Return W_i x̂, as the last `vote` found it."""
    scores: Floats = model.ensemble.outputs[i]
    return scores


@inlined
def damping(model: Model, i: int) -> float:
    """Return 1 / max(1, √2 ‖W_i‖), as the last `vote` found it."""
    factor: float = model.ensemble.damping[i]
    return factor


@inlined
def weak_hinge_step(model: Model, i: int, y: int, rival: int, weight: float) -> None:
    """Take the step W_i += weight · (e_y − e_rival) x̂ᵀ / 2."""
    ensemble: Ensemble = model.ensemble
    margin = ensemble.outputs[i, y] - ensemble.outputs[i, rival]
    add_multiple(ensemble.weights[i, y], weight / 2.0, ensemble.unit)
    add_multiple(ensemble.weights[i, rival], -weight / 2.0, ensemble.unit)
    ensemble.squared_norms[i] += weight * (2.0 * margin + weight)


@inlined
def reward_votes(model: Model, y: int, rival: int, rate: float) -> None:
    """Add to each vote `rate` times its learner's damped lead of y over the rival."""
    ensemble: Ensemble = model.ensemble
    outputs = ensemble.outputs
    for i in range(len(ensemble.votes)):
        ensemble.votes[i] += rate * ensemble.damping[i] * (outputs[i, y] - outputs[i, rival])


@inlined
def project_votes_on_simplex(model: Model) -> None:
    """Set v to max(0, v − b), with the b that makes the votes sum to 1."""
    _project_on_simplex(model.ensemble.votes)


@compiled
def _project_on_simplex(votes: Floats) -> None:
    # Michelot's method: raise b until no further vote falls below it.
    b = -math.inf
    above = len(votes) + 1
    while True:
        total = 0.0
        count = 0
        for i in range(len(votes)):
            if votes[i] > b:
                total += votes[i]
                count += 1
        if count >= above:
            break
        b = (total - 1.0) / count
        above = count
    for i in range(len(votes)):
        votes[i] = max(0.0, votes[i] - b)
