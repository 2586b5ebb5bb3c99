"""A learner that finds its own kernel: bmpa-auto, this project's extension.

It is a sparse Gaussian process classifier whose scores are logits. Every few updates it moves its
points, and changes the matrix L of its kernel exp(−‖L (x − x′)‖²), along the gradient of the
likelihood. The formulas and the ideas' sources are in docs/auto.md. The constants below were chosen
by trial on the data sets that are named there, and are not derived.
"""

import math
from collections.abc import Mapping
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from bmpa.errors import BmpaError
from bmpa.learners.algorithms.plus import FAMILY, FORGETTING
from bmpa.learners.base import LearnerSpec, Setup, Support
from bmpa.learners.compiler.jit import inlined
from bmpa.learners.driver import Driver, row_scorer
from bmpa.learners.kernel_learner import KernelLearner
from bmpa.learners.operations.arrays import carried_over
from bmpa.learners.operations.ascent import (
    Ascent,
    change_mixing,
    change_relevance,
    confidence_slope,
    count_batch,
    move_points,
    new_ascent,
    width_slope,
)
from bmpa.learners.operations.batch import (
    Batch,
    add_to_batch,
    batch_size,
    clear_batch,
    find_gradients,
    new_batch,
    remove_from_batch,
)
from bmpa.learners.operations.kernels import GAUSSIAN, Kernel
from bmpa.learners.operations.log import StepLog, new_log, time
from bmpa.learners.operations.margin import best_other, predict_and_suffer_loss
from bmpa.learners.operations.metric import (
    Metric,
    check_units,
    feature_importance,
    feature_map,
    measure_spread,
    multiply_out,
    new_metric,
)
from bmpa.learners.operations.posterior import (
    Posterior,
    add_point,
    averaged_scores,
    carry_over,
    correct_weights,
    evaluate_kernel,
    follow_with_average,
    least_needed,
    likelihood_gradient,
    new_posterior,
    remove_point,
)
from bmpa.learners.operations.store import Store, scale_weights, size
from bmpa.learners.params import BUDGET
from bmpa.types import Floats, Value

# The weights
TOLERATED_DOUBT = 0.07  # It learns unless the label has all but this much of the probability.
FIRST_NOISE = 0.17  # The smaller the noise, the further one example moves the scores.
LEAST_NOISE = 0.002
MOST_NOISE = 0.7
LEAST_CURVATURE = 0.17  # as a share of the doubt; without it, a sure mistake would go too far
WRONG_LABELS = 0.035  # the share of labels that it expects to be random
JITTER = 0.013
AVERAGE_PACE = 5.0  # the average depends mostly on the last 1/5 of the stream
RELAXATION = 0.013  # the share of its certainty that it gives up at each change of the kernel

# The kernel and the points
FIRST_WIDTH = 1.7
WIDTH_RANGE = 1000.0  # The width stays within this factor of 1.
FARTHEST_OUTLIER = 6.0  # in a feature's units
OPENING_ROWS = 8  # During these the kernel only follows the features' spread, after every row.
MOST_MIXED = 64  # With more features than this, L is diagonal.
SMALLEST_BATCH = 4
POINTS_PER_UPDATE = 4  # A batch has one update for so many points, which keeps a step O(B²).
POINT_STEP = 0.045
WIDTH_STEP = 0.02
RELEVANCE_STEP = 0.055
MIXING_STEP = 0.035
WEIGHT_SIZE_STEP = 0.03
NOISE_STEP = 0.055
DECAY = 0.011  # of the relevances towards 1, and of R towards I
SETTLING_BATCHES = 18.0  # After this many batches, the steps have shrunk by √2.

# What `forgetting` is multiplied by, to give each of these
LEAST_RATE = 10.0
LEAST_AVERAGE_PACE = 4.0
WEIGHT_FADING = 0.05

LARGEST_SUPPORT = 3_000  # points; their five square matrices take 360 MB
LARGEST_VALUE = 1e140  # Sums of its square must still be floats.


class AutoModel(NamedTuple):
    """The parameters and the arrays that the step works on."""

    budget: int
    forgetting: float
    noise: Floats  # one number
    store: Store
    metric: Metric
    posterior: Posterior
    batch: Batch
    ascent: Ascent
    log: StepLog


@inlined
def step(model: AutoModel, x: Floats, y: int) -> None:
    """Predict the class of x, and then learn that it is y."""
    f = averaged_scores(model, x)
    predict_and_suffer_loss(model, f, y, best_other(f, y))
    measure_spread(model, x, FARTHEST_OUTLIER)
    if time(model) <= OPENING_ROWS or batch_size(model) >= full_batch(size(model)):
        change_kernel(model)
        evaluate_kernel(model, x)
    g = likelihood_gradient(model, y)  # e_y − p, for the class probabilities p
    if g[y] > TOLERATED_DOUBT:
        update(model, x, y, g)
        if size(model) > model.budget:
            remove_least_needed(model)
    pace = AVERAGE_PACE / (time(model) - 1 + AVERAGE_PACE)
    follow_with_average(model, max(pace, min(LEAST_AVERAGE_PACE * model.forgetting, 1.0)))


@inlined
def full_batch(points: int) -> int:
    """Return after how many updates the kernel changes."""
    return max(SMALLEST_BATCH, points // POINTS_PER_UPDATE)


@inlined
def update(model: AutoModel, x: Floats, y: int, g: Floats) -> None:
    """Store x, and take one Newton step on the log-likelihood of its label."""
    classes = len(g)
    p = 1.0 - g[y]
    curvature = g[y] * max(p, LEAST_CURVATURE)
    # This is the chance that the label is not a random one. Even the surest mistake has some.
    trust = (p + 1e-12) / (p + 1e-12 + WRONG_LABELS / classes)
    variance = add_point(model, x)
    add_to_batch(model, x, g, trust)
    noise = model.noise[0]
    # All classes share the covariance, but an example says much about only a few of them.
    information = curvature / math.sqrt(classes - 1)
    step_size = trust / (curvature * variance + noise)
    correct_weights(model, g, step_size, information / (information * variance + noise))


@inlined
def remove_least_needed(model: AutoModel) -> None:
    """Remove the point that the examples so far need least. It may be the newcomer."""
    rank = least_needed(model)
    remove_from_batch(model, rank)
    # Refitting would ask the other points to explain all of a newcomer, even if it is far away.
    remove_point(model, rank, rank < size(model) - 1)


@inlined
def change_kernel(model: AutoModel) -> None:
    """Learn from the batch, and carry the model over to the new points and the new kernel."""
    multiply_out(model.metric)  # the old L, which the gradients and the carrying over need
    relaxation = 0.0
    if time(model) > OPENING_ROWS:
        follow_gradients(model)
        remembered = (1.0 - model.forgetting) ** float(batch_size(model))
        scale_weights(model, 1.0 - WEIGHT_FADING * (1.0 - remembered))
        relaxation = 1.0 - (1.0 - RELAXATION) * remembered
    check_units(model, FARTHEST_OUTLIER)
    carry_over(model, relaxation)
    clear_batch(model)


@inlined
def follow_gradients(model: AutoModel) -> None:
    """Step the points, the metric and the confidence towards a better fit of the batch."""
    settling = 1.0 / math.sqrt(1.0 + count_batch(model) / SETTLING_BATCHES)
    rate = max(settling, min(LEAST_RATE * model.forgetting, 1.0))
    find_gradients(model)
    move_points(model, rate * POINT_STEP)
    width = model.metric.width[0] * math.exp(rate * WIDTH_STEP * width_slope(model))
    model.metric.width[0] = min(max(width, 1.0 / WIDTH_RANGE), WIDTH_RANGE)
    change_relevance(model, rate * RELEVANCE_STEP, rate * rate * DECAY)
    change_mixing(model, rate * MIXING_STEP, rate * rate * DECAY)
    # If larger scores would have fitted better, it has been too timid. If smaller, too sure.
    boldness = rate * confidence_slope(model)
    scale_weights(model, math.exp(WEIGHT_SIZE_STEP * boldness))
    noise = model.noise[0] * math.exp(-NOISE_STEP * boldness)
    model.noise[0] = min(max(noise, LEAST_NOISE), MOST_NOISE)


_score_rows = row_scorer(averaged_scores)


class BmpaAuto(KernelLearner):
    """A sparse Gaussian process classifier that shows and scores with its averaged weights."""

    driver = Driver(step, flushes=True)

    def __init__(self, setup: Setup) -> None:
        super().__init__(setup)
        self.kernel = Kernel(GAUSSIAN, 1.0, 2)  # between points that L has mapped
        self.noise = np.full(1, FIRST_NOISE)
        mixed = self.features if self.features <= MOST_MIXED else 0
        self.metric = new_metric(self.features, mixed, FIRST_WIDTH)
        self.ascent = new_ascent(self.features)
        self.posterior = new_posterior(self.features, self.classes, 0, JITTER)
        self.batch = new_batch(self.features, mixed, 0, 0)
        self._resize(0)

    def support_view(self) -> Support:
        """Return the points where they have moved to, the weights that predict, and L."""
        n = self.support_size
        return replace(
            super().support_view(),
            points=self.posterior.places[:, :n].T,
            weights=self.posterior.average[:, :n].T.copy(),
            feature_map=feature_map(self.metric),
        )

    def importance(self) -> Floats:
        """Return how much each feature counts in the kernel."""
        return feature_importance(self.metric)

    def widen(self, features: int, classes: int) -> None:
        """Make room for further features and classes. L goes on mixing at most the first 64."""
        mixed = min(features, MOST_MIXED) if len(self.metric.mixing) else 0
        self.metric = carried_over(self.metric, new_metric(features, mixed, FIRST_WIDTH))
        self.ascent = carried_over(self.ascent, new_ascent(features))
        super().widen(features, classes)

    def memory_bytes(self) -> int:
        """Return the size of all that lasts from one step to the next, with a full batch."""
        n = self.support_size
        points = 2 * n * self.features  # as they are, and as L maps them
        weights = 2 * n * self.classes  # those that learn, and their average
        triangles = 3 * (n * (n + 1) // 2)  # K, its inverse and the covariance
        batch = max(SMALLEST_BATCH, n // POINTS_PER_UPDATE) * (self.features + 3 * n)
        metric = 8 * self.features + len(self.metric.mixing) ** 2
        return 8 * (points + weights + triangles + batch + metric)

    def _resize(self, capacity: int) -> None:
        if self.support_size > LARGEST_SUPPORT:
            raise BmpaError(f"bmpa-auto is limited to {LARGEST_SUPPORT:,} stored examples")
        super()._resize(capacity)
        posterior = new_posterior(self.features, self.classes, capacity, JITTER)
        self.posterior = carried_over(self.posterior, posterior)
        most = max(SMALLEST_BATCH, capacity // POINTS_PER_UPDATE)
        batch = new_batch(self.features, len(self.metric.mixing), capacity, most)
        self.batch = carried_over(self.batch, batch)

    def _model(self) -> AutoModel:
        return AutoModel(
            self.budget,
            float(self.params["forgetting"]),
            self.noise,
            self.store,
            self.metric,
            self.posterior,
            self.batch,
            self.ascent,
            new_log(),
        )

    def _scores(self, x: Floats, out: Floats) -> None:
        _score_rows(self._model(), x, out)

    def _evict(self, model: AutoModel) -> None:
        remove_least_needed(model)


class AutoSpec(LearnerSpec):
    """The declaration of a learner that scales the features itself."""

    def mean_self_kernel(self, params: Mapping[str, Value], x: Floats) -> float:
        """Return 1, as for any Gaussian kernel. Refuse values that are too large to square."""
        if max(x.max(initial=0.0), -x.min(initial=0.0)) > LARGEST_VALUE:
            raise BmpaError(f"{self.name}: a value is above {LARGEST_VALUE:g}; scale the features")
        return 1.0


SPECS = (
    AutoSpec(
        "bmpa-auto",
        "BMPA-auto",
        FAMILY,
        "This project's extension: it learns its own kernel, and moves its points. It takes no γ.",
        (BUDGET, FORGETTING),
        BmpaAuto,
        logits=True,
    ),
)
