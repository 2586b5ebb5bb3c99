"""The parameters that the gradient learners share."""

from dataclasses import replace

from bmpa.learners.compiled.gradient import Descent
from bmpa.learners.params import Param
from bmpa.types import Value

LOSS = Param(
    "loss", "Loss", "The hinge learns only inside the margin; the logistic loss always does.",
    "choice", "hinge", choices=("hinge", "logistic"),
)  # fmt: skip
SCHEDULE = Param(
    "schedule", "Schedule", "Whether the step stays constant, or shrinks as 1/√t (sqrt).",
    "choice", "constant", choices=("constant", "sqrt"),
)  # fmt: skip
STEP = Param(
    "step", "Step η", "How far one example moves the model. R² is the mean of k(x, x).",
    "float", None, 1e-30, 1e12, log=True, slider=(1e-4, 1e4), unset="1/R²",
)  # fmt: skip
HALF_STEP = replace(STEP, unset="0.5/R²")


def descent_from(params: dict[str, Value], default_step: float) -> Descent:
    """Also puts the default step in `params`, if they have none."""
    step = float(params.setdefault("step", default_step))
    return Descent(step, params.get("schedule") == "sqrt", params.get("loss") == "logistic")
