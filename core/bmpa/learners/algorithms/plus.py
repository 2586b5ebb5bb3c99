"""BMPA-P with five further ideas: bmpa-plus, this project's extension.

Each idea is a parameter that can be switched off, and with all of them off it is BMPA-P. The
formulas and the ideas' sources are in docs/learners.md. The constants below were chosen by trial
on the data sets that docs/results.md names, and are not derived.
"""

from typing import NamedTuple

from bmpa.learners.base import LearnerSpec, Setup, Support
from bmpa.learners.compiler.jit import inlined
from bmpa.learners.driver import Driver
from bmpa.learners.kernel_learner import ProjectingLearner
from bmpa.learners.operations.arrays import carried_over
from bmpa.learners.operations.cholesky import Factor
from bmpa.learners.operations.extras import (
    Extras,
    add_newcomer,
    average_scores,
    best_partner,
    first_order_update,
    merge_newcomer,
    new_extras,
    newcomer_distance,
    project_away,
    project_newcomer_away,
    second_order_update,
    set_newcomer_variance,
    update_average,
)
from bmpa.learners.operations.forgetting import (
    HIGHEST_RATE,
    SMALL_RATE,
    Forgetting,
    forgetting_rate,
    least_average_pace,
    new_forgetting,
    steer_forgetting,
)
from bmpa.learners.operations.kernels import GAUSSIAN, SMALLEST_SELF_KERNEL
from bmpa.learners.operations.log import StepLog, new_log, time
from bmpa.learners.operations.margin import (
    best_other,
    change_against_all,
    change_against_rival,
    label_probability,
    predict_and_suffer_loss,
)
from bmpa.learners.operations.projection import (
    least_error,
    squared_error,
)
from bmpa.learners.operations.store import (
    Store,
    score_rows,
    scores,
    self_kernel,
    size,
)
from bmpa.learners.params import (
    BUDGET,
    KERNEL_PARAMS,
    Param,
)
from bmpa.learners.record import Gauge
from bmpa.types import Floats

FAMILY = "Beyond the paper"
TOLERATED_LOSS = 0.5  # second-order updates aim at margin 1, but only from below margin 1/2
NOISE = 0.15  # the variance r of a margin, in units of k(x, x)
PROVISIONAL_VARIANCE = 0.5  # in the direction that a newcomer adds, if it may be discarded; else 1
# A newcomer must save this many times the squared error of the example that it replaces.
REPLACEMENT_FACTOR = 2.0
# A newcomer always stays if more than this share of k(x, x) is outside the span of the others.
UNEXPRESSED_SHARE = 0.9
SHARPNESS = 4.0  # turns scores that aim at a margin of 1 into logits, to steer the forgetting
SETTLING_STEPS = 5000.0  # after this many steps, the inertia has doubled
AVERAGE_PACE = 24.0  # the average depends mostly on the last 1/24 of the stream
LEAST_MERGE = 0.05  # the share of a projection's squared error that a merge must promise to save
FARTHEST_MERGE = 0.5  # as a share of the distance between the two examples
COINCIDENT = 1e-4  # points whose squared distance in the RKHS is well below this are not merged


class PlusModel(NamedTuple):
    """The parameters and the arrays that the step works on."""

    budget: int
    newcomer: bool
    violators: bool
    averaged: bool
    second_order: bool
    merge: bool
    forgetting: Forgetting
    store: Store
    factor: Factor
    extras: Extras
    log: StepLog


@inlined
def step(model: PlusModel, x: Floats, y: int) -> None:
    """Predict the class of x, and then learn that it is y."""
    f = scores(model, x)
    rival = best_other(f, y)
    loss = predict_and_suffer_loss(model, f, y, rival)
    if model.averaged:  # the prediction that counts is the average's
        f_average = average_scores(model)
        predict_and_suffer_loss(model, f_average, y, best_other(f_average, y))
        p_live = label_probability(f, y, SHARPNESS)
        steer_forgetting(model, p_live, label_probability(f_average, y, SHARPNESS))
    model.log.gauge = forgetting_rate(model)
    tolerated = TOLERATED_LOSS if model.second_order else 0.0
    if loss > tolerated and self_kernel(model, x) >= SMALLEST_SELF_KERNEL:
        update(model, x, y, f, rival, loss)
        if size(model) > model.budget:
            keep_to_budget(model, x)
    if model.averaged:
        pace = AVERAGE_PACE / (time(model) + AVERAGE_PACE)
        update_average(model, max(pace, least_average_pace(model)))


@inlined
def update(model: PlusModel, x: Floats, y: int, f: Floats, rival: int, loss: float) -> None:
    """Store x, and move its scores f so that y has a margin of 1."""
    if model.violators:
        change, classes_lowered = change_against_all(f, y)
    else:
        change, classes_lowered = change_against_rival(f, y, rival, loss)
    add_newcomer(model, x)
    if model.second_order:
        if model.newcomer and size(model) > model.budget:
            set_newcomer_variance(model, PROVISIONAL_VARIANCE)
        share_of_rivals = classes_lowered / (len(f) - 1)  # It says nothing of the other classes.
        second_order_update(model, change, NOISE * self_kernel(model, x), share_of_rivals)
    else:
        first_order_update(model, change)


@inlined
def keep_to_budget(model: PlusModel, x: Floats) -> None:
    """Project away either the example that rule P names or the newcomer x."""
    cheapest = least_error(model, model.budget)
    newcomer = model.budget  # its rank
    c = inertia(model)
    threshold = squared_error(model, cheapest) * (REPLACEMENT_FACTOR * c)
    # Projecting keeps next to nothing of a newcomer that is far from all stored examples. If the
    # stream has moved there, turning such newcomers away would end all learning.
    is_near = newcomer_distance(model) ** 2 <= UNEXPRESSED_SHARE * self_kernel(model, x)
    if model.newcomer and is_near and squared_error(model, newcomer) < threshold:
        discard_or_merge_newcomer(model, x, c)
    else:
        project_away(model, cheapest)


@inlined
def inertia(model: PlusModel) -> float:
    """Return c, which says how much the model resists a change of its stored examples.

    A second-order model that has grown sure of itself is slow to repair what such a change breaks.
    So the examples must settle, or long streams would get worse and worse.
    """
    if not model.second_order:
        return 1.0
    remembered = float(time(model) - 1)
    if forgetting_rate(model) > 0.0:
        remembered = min(remembered, 1.0 / forgetting_rate(model))
    age = remembered / SETTLING_STEPS
    return 1.0 + age * age


@inlined
def discard_or_merge_newcomer(model: PlusModel, x: Floats, c: float) -> None:
    """Project the newcomer x away. If that gains enough, first move a stored point towards it."""
    if model.merge:
        partner = best_partner(model)
        k = partner.k
        # Moving the partner helps only as far as it adds a direction that the stored examples
        # cannot express yet. That share is k δ² / (2 − 2k), where δ is the newcomer's distance
        # from their span, and 2 − 2k is its squared distance from the partner, both in the RKHS.
        # `gain` says how alike the two are, and `pull` how much the newcomer weighs beside it.
        outside = min(1.0, k * newcomer_distance(model) ** 2 / (2.0 - 2.0 * k + COINCIDENT))
        if partner.gain * outside > LEAST_MERGE * c:
            share = max(-FARTHEST_MERGE, min(FARTHEST_MERGE, outside * partner.pull))
            merge_newcomer(model, x, partner.rank, share)
            return
    project_newcomer_away(model)


class BmpaPlus(ProjectingLearner):
    """BMPA-P with its switches. If it averages, it shows and scores with the averaged weights."""

    driver = Driver(step, fast_kernel=True)
    most_over_budget = 2  # during a merge

    def __init__(self, setup: Setup) -> None:
        super().__init__(setup, tracks_inverse=True)
        self.extras = self._new_extras(0)
        self.forgetting = new_forgetting(self.params.get("forgetting"))

    def support_view(self) -> Support:
        """Return the stored examples, with the weights that predict."""
        support = super().support_view()
        support.weights[:] = self._predicting_store().weights[:, : self.support_size].T
        return support

    def memory_bytes(self) -> int:
        """Return BMPA's memory, plus that of the average, the covariance and the forgetting."""
        n = self.support_size
        triangle = n * (n + 1) // 2 if self.params["second_order"] else 0
        steering = 2 if self.params["averaged"] and self.forgetting.sets_itself else 0
        return super().memory_bytes() + 8 * (triangle + n * len(self.extras.average) + steering)

    def _predicting_store(self) -> Store:
        if self.params["averaged"]:
            return self.store._replace(weights=self.extras.average)
        return self.store

    def _new_extras(self, capacity: int) -> Extras:
        averaged = bool(self.params["averaged"])
        second_order = bool(self.params["second_order"])
        return new_extras(self.features, self.classes, capacity, averaged, second_order)

    def _resize(self, capacity: int) -> None:
        super()._resize(capacity)
        self.extras = carried_over(self.extras, self._new_extras(capacity))

    def _model(self) -> PlusModel:
        return PlusModel(
            self.budget,
            bool(self.params["newcomer"]),
            bool(self.params["violators"]),
            bool(self.params["averaged"]),
            bool(self.params["second_order"]),
            bool(self.params["merge"]) and self.kernel.kind == GAUSSIAN,
            self.forgetting,
            self.store,
            self.factor,
            self.extras,
            new_log(),
        )

    def _scores(self, x: Floats, out: Floats) -> None:
        score_rows(self._predicting_store(), x, out)

    def _evict(self, model: PlusModel) -> None:
        project_away(model, least_error(model, self.support_size))


# fmt: off
SWITCHES = (
    Param("newcomer", "Newcomer may leave",
          "The example just stored may itself be the one that is projected away.", "switch", True),
    Param("violators", "All violators",
          "Push down every class that comes too close, not only the closest.", "switch", True),
    Param("averaged", "Averaged",
          "Predict with a running average of the weights, which jumps less.", "switch", True),
    Param("second_order", "Second-order",
          "Take large steps where it is unsure, and small ones where it has seen much.",
          "switch", True),
    Param("merge", "Merge",
          "A newcomer that leaves draws a stored example towards itself (Gaussian kernel only).",
          "switch", True, when=("newcomer", (True,))),
)
FORGETTING = Param(
    "forgetting", "Forgetting",
    "How fast confidence and the average fade. It sets itself, unless you give a number.",
    "float", None, 0.0, 1.0, slider=(0.0, HIGHEST_RATE), unset="auto",
)
FORGETTING_GAUGE = Gauge(
    "Forgetting", "The share of its certainty that the learner gives up at each update.",
    SMALL_RATE, HIGHEST_RATE, "settled", "forgetting",
)
# fmt: on

SPECS = (
    LearnerSpec(
        "bmpa-plus",
        "BMPA-plus",
        FAMILY,
        "This project's extension: the same budget, spent with more care.",
        (BUDGET, *KERNEL_PARAMS, *SWITCHES, FORGETTING),
        BmpaPlus,
        gauge=FORGETTING_GAUGE,
    ),
)
