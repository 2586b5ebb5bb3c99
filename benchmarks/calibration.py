"""How well `predict_proba` is calibrated, on rows that were not learned.

Run `python benchmarks/calibration.py [LEARNER ...]`. Each learner makes one pass over 70 % of each
bundled set, at B = 100 and the set's own γ and scaling. The other 30 % are scored. Every figure is
a mean over three shuffles.
"""

import sys

import numpy as np
from learners_common import print_table, stream
from scipy.optimize import minimize_scalar
from scipy.special import log_softmax

from bmpa import BMPAClassifier
from bmpa.data.catalogue import CATALOGUE
from bmpa.types import Floats, Ints

SETS = [name for name, entry in CATALOGUE.items() if entry.order == "shuffle"]
SHUFFLES = 3
BINS = 10
FIGURES = ["confidence %", "right %", "ECE %", "log loss", "at T = 1", "at the best T"]


def calibration_error(confidence: Floats, is_right: Floats) -> float:
    """Return the ECE: the mean gap between confidence and accuracy, in bins of equal width."""
    bins = np.minimum((confidence * BINS).astype(int), BINS - 1)
    return float(np.abs(np.bincount(bins, confidence - is_right)).sum() / len(bins))


def log_loss_at(log_temperature: float, scores: Floats, y: Ints) -> float:
    """Return the mean log loss of a softmax with this fixed temperature."""
    logs = log_softmax(scores / np.exp(log_temperature), axis=1)
    return float(-logs[np.arange(len(y)), y].mean())


def measure(learner: str, name: str, seed: int) -> list[float]:
    """Return the FIGURES for one shuffle."""
    data = stream(name, seed)
    cut = round(0.7 * len(data.y))
    model = BMPAClassifier(learner, gamma=data.gamma).fit(data.x[:cut], data.y[:cut])
    x = data.x[cut:]
    y = data.y[cut:]
    probabilities = model.predict_proba(x)
    confidence = probabilities.max(axis=1)
    is_right = probabilities.argmax(axis=1) == y
    scores = model.decision_function(x)
    if scores.ndim == 1:
        scores = np.column_stack([np.zeros(len(y)), scores])
    return [
        100 * confidence.mean(),
        100 * is_right.mean(),
        100 * calibration_error(confidence, is_right),
        -np.log(probabilities[np.arange(len(y)), y]).mean(),
        log_loss_at(0.0, scores, y),
        minimize_scalar(log_loss_at, bounds=(-8, 8), args=(scores, y)).fun,
    ]


def main() -> None:
    """Print a table for each learner."""
    for learner in sys.argv[1:] or ["bmpa-p", "bmpa-plus", "bmpa-auto", "fogd", "ogd", "rbp"]:
        figures = {
            name: np.mean([measure(learner, name, seed) for seed in range(SHUFFLES)], axis=0)
            for name in SETS
        }
        figures["mean"] = np.mean(list(figures.values()), axis=0)
        rows = [
            [name, *(f"{share:.1f}" for share in row[:3]), *(f"{loss:.3f}" for loss in row[3:])]
            for name, row in figures.items()
        ]
        print_table(learner, ["data", *FIGURES], rows)


if __name__ == "__main__":
    main()
