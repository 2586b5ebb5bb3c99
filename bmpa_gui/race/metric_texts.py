"""The words for the top chart's measure, on the chart and in the lanes' headers."""

from bmpa.pictures.score_curves import recalled_class
from bmpa.units import percent

_WORDS = {
    "windowed": "recent",
    "holdout": "held-out",
    "kappa": "kappa",
    "balanced_accuracy": "balanced accuracy",
}


def metric_word(metric: str) -> str:
    """Return what to call a figure in this metric, or nothing for the plain mistake rate."""
    return _WORDS.get(metric, "") if recalled_class(metric) is None else "recall"


def metric_text(metric: str, value: float) -> str:
    """Return a figure as it is shown. Kappa is a plain number, and all others are percentages."""
    return f"{value:z.3f}".replace("-", "−") if metric == "kappa" else percent(value)
