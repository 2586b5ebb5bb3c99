"""A learner that finds its own kernel: bmpa-auto, this project's extension.

It is a sparse Gaussian process classifier whose scores are logits. Every few updates it moves its
points, and changes the matrix L of its kernel exp(−‖L (x − x′)‖²), along the gradient of the
likelihood. The formulas and the ideas' sources are in docs/learners.md. The constants below were
chosen by trial on the data sets that docs/results.md names, and are not derived.
"""

import inspect
import math
from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from bmpa.errors import BmpaError
from bmpa.learners.algorithms.plus import FAMILY, FORGETTING, FORGETTING_GAUGE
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
from bmpa.learners.operations.forgetting import (
    Forgetting,
    forgetting_rate,
    least_average_pace,
    new_forgetting,
    steer_forgetting,
)
from bmpa.learners.operations.kernels import GAUSSIAN, Kernel
from bmpa.learners.operations.log import StepLog, new_log, time
from bmpa.learners.operations.margin import best_other, label_probability, predict_and_suffer_loss
from bmpa.learners.operations.metric import (
    Metric,
    check_units,
    feature_importance,
    feature_map,
    measure_spread,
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
    lose_certainty,
    new_posterior,
    note_old_kernel,
    remove_point,
)
from bmpa.learners.operations.store import Store, scale_weights, size
from bmpa.learners.params import BUDGET, Param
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
USUAL_BATCH = 4  # The steps below suit this many updates or more. Only a small budget has fewer.
POINTS_PER_UPDATE = 4  # A batch has one update for so many points, which keeps a step O(B²).
POINT_STEP = 0.045
WIDTH_STEP = 0.02
RELEVANCE_STEP = 0.055
MIXING_STEP = 0.035
WEIGHT_SIZE_STEP = 0.03
NOISE_STEP = 0.055
DECAY = 0.011  # of the relevances towards 1, and of R towards I
SETTLING_BATCHES = 18.0  # After this many batches, the steps have shrunk by √2.

# What the rate of forgetting is multiplied by, to give each of these
LEAST_RATE = 10.0  # of the kernel's steps
WEIGHT_FADING = 0.1
CREDULITY = 30.0  # It expects 1 + this times fewer labels to be random.

LEAST_TILTED_SHARE = 0.8  # In a memory, R must leave over this share of the points.
SINGLE_NUMBERS = 13  # that last from step to step, such as the width, the noise and the forgetting

LARGEST_SUPPORT = 3_000  # points; their five square matrices take 360 MB
LARGEST_VALUE = 1e140  # Sums of its square must still be floats.


class AutoModel(NamedTuple):
    """The parameters and the arrays that the step works on."""

    budget: int
    forgetting: Forgetting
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
    p_average = label_probability(f, y, 1.0)
    measure_spread(model, x, FARTHEST_OUTLIER)
    if time(model) <= OPENING_ROWS:
        change_kernel(model)
        evaluate_kernel(model, x)
    g = likelihood_gradient(model, y)  # e_y − p, for the class probabilities p
    steer_forgetting(model, 1.0 - g[y], p_average)
    model.log.gauge = forgetting_rate(model)
    if g[y] > TOLERATED_DOUBT:
        forget(model)
        update(model, x, y, g)
        if size(model) > model.budget:
            remove_least_needed(model)
    if batch_size(model) >= full_batch(size(model), model.budget):
        change_kernel(model)
    pace = AVERAGE_PACE / (time(model) - 1 + AVERAGE_PACE)
    follow_with_average(model, max(pace, least_average_pace(model)))


@inlined
def full_batch(points: int, budget: int) -> int:
    """Return after how many updates the kernel changes."""
    for_budget = max(1, budget // POINTS_PER_UPDATE)
    return min(for_budget, max(USUAL_BATCH, points // POINTS_PER_UPDATE))


@inlined
def forget(model: AutoModel) -> None:
    """Give up a share of the certainty, and a smaller one of the weights."""
    rate = forgetting_rate(model)
    if rate > 0.0:
        lose_certainty(model, rate)
        scale_weights(model, 1.0 - WEIGHT_FADING * rate)


@inlined
def update(model: AutoModel, x: Floats, y: int, g: Floats) -> None:
    """Store x, and take one Newton step on the log-likelihood of its label."""
    classes = len(g)
    p = 1.0 - g[y]
    curvature = g[y] * max(p, LEAST_CURVATURE)
    # While the stream changes, a surprise is more likely news than a wrong label.
    wrong_labels = WRONG_LABELS / (1.0 + CREDULITY * forgetting_rate(model))
    # This is the chance that the label is not a random one. Even the surest mistake has some.
    trust = (p + 1e-12) / (p + 1e-12 + wrong_labels / classes)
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
    note_old_kernel(model)
    relaxation = 0.0
    if time(model) > OPENING_ROWS:
        weight = min(batch_size(model) / USUAL_BATCH, 1.0)
        follow_gradients(model, weight)
        relaxation = weight * RELAXATION
    check_units(model, FARTHEST_OUTLIER)
    carry_over(model, relaxation)
    clear_batch(model)


@inlined
def follow_gradients(model: AutoModel, weight: float) -> None:
    """Step the points, the metric and the confidence towards a better fit of the batch.

    It counts as `weight` times a usual batch, which is at most 1.
    """
    settling = 1.0 / math.sqrt(1.0 + weight * count_batch(model) / SETTLING_BATCHES)
    rate = math.sqrt(weight) * max(settling, min(LEAST_RATE * forgetting_rate(model), 1.0))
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
        self.forgetting = new_forgetting(self.params.get("forgetting"))
        mixed = self.features if self.params["tilt"] and self.features <= MOST_MIXED else 0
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
        """Return the size of all that lasts from one step to the next, with the longest batch."""
        n = self.support_size
        mixed = len(self.metric.mixing)
        points = n * self.features * (2 if mixed else 1)  # With R, also as L maps them.
        weights = 2 * n * self.classes  # those that learn, and their average
        triangles = 3 * (n * (n + 1) // 2)  # K, its inverse and the covariance
        updates: int = inspect.unwrap(full_batch)(n, self.budget)  # without compiling
        batch = (updates - 1) * (self.features + 3 * n)  # The last is used within its own step.
        metric = 8 * self.features + mixed**2
        return 8 * (points + weights + triangles + batch + metric + SINGLE_NUMBERS)

    def _resize(self, capacity: int) -> None:
        if self.support_size > LARGEST_SUPPORT:
            raise BmpaError(f"bmpa-auto is limited to {LARGEST_SUPPORT:,} stored examples")
        super()._resize(capacity)
        posterior = new_posterior(self.features, self.classes, capacity, JITTER)
        self.posterior = carried_over(self.posterior, posterior)
        most = max(USUAL_BATCH, capacity // POINTS_PER_UPDATE)
        batch = new_batch(self.features, len(self.metric.mixing), capacity, most)
        self.batch = carried_over(self.batch, batch)

    def _model(self) -> AutoModel:
        return AutoModel(
            self.budget,
            self.forgetting,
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
    """The declaration of a learner that scales the features itself, and has two forms."""

    def mean_self_kernel(self, params: Mapping[str, Value], x: Floats) -> float:
        """Return 1, as for any Gaussian kernel. Refuse values that are too large to square."""
        if max(x.max(initial=0.0), -x.min(initial=0.0)) > LARGEST_VALUE:
            raise BmpaError(f"{self.name}: a value is above {LARGEST_VALUE:g}; scale the features")
        return 1.0

    def least_budget(self, classes: int) -> int:
        """Return the fewest points with which it tells so many classes apart."""
        return 2 + math.ceil(math.log2(max(classes, 1)))

    def fitted(self, largest_budget: Callable[[Mapping[str, Value]], int]) -> dict[str, Value]:
        """Return the budget, and switch `tilt` off if R would take too many of the points."""
        tilted = largest_budget({})
        diagonal = largest_budget({"tilt": False})
        if tilted > LEAST_TILTED_SHARE * diagonal:
            return {"budget": tilted}
        return {"budget": diagonal, "tilt": False}


TILT = Param(
    "tilt", "Tilt",
    f"Let the kernel mix up to {MOST_MIXED} features. A small memory switches it off.",
    "switch", True,
)  # fmt: skip

SPECS = (
    AutoSpec(
        "bmpa-auto",
        "BMPA-auto",
        FAMILY,
        "This project's extension: it learns its own kernel, and moves its points. It takes no γ.",
        (BUDGET, FORGETTING, TILT),
        BmpaAuto,
        logits=True,
        gauge=FORGETTING_GAUGE,
    ),
)
