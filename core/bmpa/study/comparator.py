"""Comparators: fixed models, chosen with hindsight on a learner's whole stream.

Each minimises ½‖g‖² + C Σ ℓ(g)² by dual coordinate ascent, for rising C. The bound holds for any
fixed model, so fitting on a sample and stopping early can only loosen it. The norm and the losses
that enter the bound are always exact, and taken on every example.
"""

from dataclasses import dataclass

import numpy as np

from bmpa.learners.compiler.jit import compiled
from bmpa.learners.operations.kernels import (
    EXPONENTIAL,
    GAUSSIAN,
    LINEAR,
    SMALLEST_SELF_KERNEL,
    Kernel,
    self_kernels,
)
from bmpa.types import Floats, Ints, Progress

MOST_EXAMPLES = 8_000  # their Gram matrix takes 256 MB
CHART_POINTS = 400
_FEWEST_EXAMPLES = 200
_MOST_PAIRS = 600_000_000  # of an example of the stream with one of the sample
_FEATURES_PER_PAIR = 100  # so many features cost as much as one further pair
_PENALTIES = tuple(4.0**power for power in range(-4, 5))
_PASSES = 8
_RIVALS_PER_VISIT = 3
_LEAST_GAIN = 1e-4  # a smaller step of a dual is not taken
_LEAST_EXPONENT = -60.0  # smaller kernel values are slow to compute with
_BLOCK_CELLS = 1 << 19
_FEWEST_BLOCK_ROWS = 256


@dataclass(frozen=True)
class Comparator:
    """What the bound needs to know about one fixed model g."""

    squared_norm: float
    steps: Ints
    squared_loss: Floats  # summed up to each of the steps
    radius: float  # the root of the largest k(x, x)
    weighted: bool  # k(x, x) varies, so each squared loss counts radius² / k(x, x) times
    sample: int  # how many examples it was fitted on


def fit_comparators(
    x: Floats, y: Ints, classes: int, kernel: Kernel, progress: Progress
) -> list[Comparator]:
    """Return the model g = 0 and one fitted model for each C, measured on the whole stream."""
    affordable = int(_MOST_PAIRS / (len(y) * (1 + x.shape[1] / _FEATURES_PER_PAIR)))
    size = min(len(y), MOST_EXAMPLES, max(_FEWEST_EXAMPLES, affordable))
    rows = np.random.RandomState(0).permutation(len(y))[:size]
    scale = _largest_self_kernel(kernel, x)
    weights = _fit(x[rows], y[rows], classes, kernel, scale, lambda done: progress(0.7 * done))
    weights = np.pad(weights, ((0, 0), (1, 0), (0, 0)))  # g = 0 bounds any run at 400 %
    used = weights.any(axis=(1, 2))
    return measure(
        x, y, kernel, x[rows[used]], weights[used], size, lambda done: progress(0.7 + 0.3 * done)
    )


def measure(
    x: Floats,
    y: Ints,
    kernel: Kernel,
    points: Floats,
    weights: Floats,
    sample: int,
    progress: Progress,
) -> list[Comparator]:
    """Return the norm and the losses of each model k(x, points) @ weights[:, i].

    `weights` has the shape (points, models, classes).
    """
    _, models, classes = weights.shape
    flat = weights.reshape(len(points), models * classes)
    norms = np.zeros(models)
    for block in _blocks(len(points), len(points)):
        products = flat[block] * (gram(kernel, points[block], points) @ flat)
        norms += products.reshape(-1, models, classes).sum(axis=(0, 2))
        progress(0.0)
    steps = np.unique(np.linspace(0, len(y), CHART_POINTS + 1).round().astype(int))[1:]
    sums = np.zeros((len(steps), models))
    scale = _largest_self_kernel(kernel, x)
    weighted = False
    for block in _blocks(len(y), max(len(points), flat.shape[1], x.shape[1])):
        scores = (gram(kernel, x[block], points) @ flat).reshape(-1, models, classes)
        of_label = (np.arange(len(scores)), slice(None), y[block])
        label_scores = scores[of_label].copy()
        scores[of_label] = -np.inf
        losses = np.maximum(0.0, 1.0 - label_scores + scores.max(axis=2))
        diagonal = _diagonal(kernel, x[block])
        counts = scale / np.where(diagonal < SMALLEST_SELF_KERNEL, scale, diagonal)
        weighted |= bool(counts.max() > 1 + 1e-9)
        places = np.searchsorted(steps, np.arange(block.start, block.stop), side="right")
        np.add.at(sums, places, counts[:, None] * losses**2)
        progress(block.stop / len(y))
    return [
        Comparator(max(0.0, float(norm)), steps, total, scale**0.5, weighted, sample)
        for norm, total in zip(norms, sums.cumsum(axis=0).T, strict=True)
    ]


def gram(kernel: Kernel, a: Floats, b: Floats) -> Floats:
    """Return every k(a[i], b[j]) by a matrix product, which is fast for many features."""
    if kernel.kind > EXPONENTIAL:
        dots: Floats = a @ b.T
        return dots if kernel.kind == LINEAR else (1.0 + kernel.gamma * dots) ** kernel.degree
    centre = a.mean(axis=0)  # or distances would drown in the rounding of a far-off origin
    a = a - centre
    b = b - centre
    values: Floats = -2 * a @ b.T
    values += np.einsum("ij,ij->i", a, a)[:, None]
    values += np.einsum("ij,ij->i", b, b)
    np.maximum(values, 0.0, out=values)
    if kernel.kind != GAUSSIAN:
        np.sqrt(values, out=values)
    values *= -kernel.gamma
    np.maximum(values, _LEAST_EXPONENT, out=values)
    return np.exp(values, out=values)


def _fit(
    x: Floats, y: Ints, classes: int, kernel: Kernel, scale: float, progress: Progress
) -> Floats:
    """Return the weights (examples, models, classes) of one model for each C."""
    n = len(y)
    random = np.random.RandomState(0)
    matrix = np.empty((n, n), np.float32)
    for block in _blocks(n, n):
        matrix[block] = gram(kernel, x[block], x) / scale
        progress(0.3 * block.stop / n)
    duals = np.zeros((n, classes))
    scores = np.zeros((classes, n), np.float32)
    moved = np.zeros(classes)
    weights = np.zeros((n, len(_PENALTIES), classes))
    labels = y.astype(np.int32)
    for index, penalty in enumerate(_PENALTIES):
        for done in range(_PASSES):
            order = random.permutation(n).astype(np.int32)
            _ascend(matrix, labels, order, 0.5 / penalty, duals, scores, moved)
            progress(0.3 + 0.7 * (index + done / _PASSES) / len(_PENALTIES))
        weights[:, index] = -duals / scale
        weights[np.arange(n), index, y] = duals.sum(axis=1) / scale
    return weights


@compiled
def _ascend(
    matrix: Floats, y: Ints, order: Ints, ridge: float, duals: Floats, scores: Floats, moved: Floats
) -> None:
    """Make one pass of dual coordinate ascent, and keep `scores` up to date.

    Example i has the weights Σ_r duals[i, r] (e_y − e_r). `moved` is scratch space for the change
    in one example's weights.
    """
    classes = len(moved)
    for i in order:
        label = y[i]
        k = matrix[i, i]
        total = 0.0
        for r in range(classes):
            total += duals[i, r]
            moved[r] = 0.0
        for _ in range(_RIVALS_PER_VISIT):  # each time along the rival whose dual can gain most
            rival = 0
            change = 0.0
            for r in range(classes):
                margin = scores[label, i] - scores[r, i] + k * (moved[label] - moved[r])
                step = max(-duals[i, r], (1.0 - margin - ridge * total) / (2.0 * k + ridge))
                if r != label and abs(step) > abs(change):
                    rival = r
                    change = step
            if abs(change) * (2.0 * k + ridge) < _LEAST_GAIN:
                break
            duals[i, rival] += change
            total += change
            moved[label] += change
            moved[rival] -= change
        for r in range(classes):
            if moved[r] != 0.0:
                share = np.float32(moved[r])
                row = matrix[i]
                target = scores[r]
                for j in range(len(row)):
                    target[j] += share * row[j]


def _diagonal(kernel: Kernel, x: Floats) -> Floats:
    return self_kernels(kernel, np.einsum("ij,ij->i", x, x))


def _largest_self_kernel(kernel: Kernel, x: Floats) -> float:
    largest = float(_diagonal(kernel, x).max())
    return largest if largest >= SMALLEST_SELF_KERNEL else 1.0


def _blocks(rows: int, columns: int) -> list[slice]:
    size = max(_FEWEST_BLOCK_ROWS, _BLOCK_CELLS // max(columns, 1))
    return [slice(start, min(start + size, rows)) for start in range(0, rows, size)]
