"""What a study can measure of a run, and how each measure is written."""

import math
from dataclasses import dataclass, field

from bmpa.data.dataset import Dataset
from bmpa.data.wording import MOST_NAMES, listed
from bmpa.errors import BmpaError
from bmpa.formats.run_tables import recall_column


@dataclass(frozen=True)
class Measure:
    """One number that each run has, such as its mistake rate."""

    name: str  # as in --measure and the CSV
    noun: str = field(compare=False)  # as in a sentence
    explanation: str
    heading: str = field(compare=False)  # of its column in a table, without the unit
    higher_is_better: bool = False
    is_score: bool = True  # whether learners can be judged by it; the others help to say why
    is_percentage: bool = True
    decimals: int = 2
    lowest: float = 0.0
    highest: float = 1.0
    class_name: str | None = None  # for a recall

    @property
    def title(self) -> str:
        return self.noun[0].upper() + self.noun[1:]

    @property
    def factor(self) -> int:
        """What a value is multiplied by before it is shown."""
        return 100 if self.is_percentage else 1

    def check_class(self, dataset: Dataset) -> None:
        """Raise a BmpaError if this is the recall of a class that the data set lacks."""
        if self.class_name is not None and self.class_name not in dataset.classes:
            classes = listed(dataset.classes, MOST_NAMES)
            raise BmpaError(f"{dataset.name} has no class {self.class_name!r}; it has {classes}")

    def with_unit(self, title: str) -> str:
        """Return the title of an axis or a column, followed by the unit if there is one."""
        return f"{title}, %" if self.is_percentage else title

    def as_loss(self, value: float) -> float:
        """Return the value with its sign turned so that lower is better."""
        return -value if self.higher_is_better else value

    def text(self, value: float, sign: str = "") -> str:
        """Return a value without its unit, or nothing for NaN. With sign="+" it always has one."""
        if math.isnan(value):
            return ""
        return f"{self.factor * value:{sign}z.{self.decimals}f}".replace("-", "−")

    def text_with_spread(self, value: float, spread: float, sign: str = "") -> str:
        """Return "value ± spread", or the value alone if the spread is not known."""
        text = self.text(value, sign)
        return text if math.isnan(spread) else f"{text} ± {self.text(spread)}"


MISTAKE_RATE = Measure("mistake_rate", "mistake rate", "The share of wrong guesses.", "mistakes")
KAPPA = Measure(
    name="kappa",
    noun="kappa",
    explanation="How far the guesses are from chance (0) towards no mistakes (1).",
    heading="kappa",
    higher_is_better=True,
    is_percentage=False,
    decimals=3,
    lowest=-1.0,
)
BALANCED_ACCURACY = Measure(
    name="balanced_accuracy",
    noun="balanced accuracy",
    explanation="The mean recall of the classes, so that a rare one counts as much.",
    heading="balanced accuracy",
    higher_is_better=True,
)
HOLDOUT_ERROR = Measure(
    name="holdout_error",
    noun="held-out error",
    explanation="The last model's error on examples that it never learned.",
    heading="held-out error",
)
PROJECTION_ERROR = Measure(
    name="projection_error",
    noun="projection error",
    explanation="How far forgetting moved the model, summed over the stream.",
    heading="projection error",
    is_score=False,
    is_percentage=False,
    decimals=1,
    highest=math.inf,
)
TURNOVER = Measure(
    name="turnover",
    noun="turnover",
    explanation="The share of steps at which a stored example gave way to a new one.",
    heading="turnover",
    is_score=False,
)
GENERAL_SCORES = (MISTAKE_RATE, KAPPA, BALANCED_ACCURACY)  # every run has these
DIAGNOSTICS = (PROJECTION_ERROR, TURNOVER)


def recall_of(class_name: str, title: str = "") -> Measure:
    """Return the measure that is the recall of one class, which may have a title to show."""
    return Measure(
        name=recall_column(class_name),
        noun=f"recall of “{title or class_name}”",
        explanation="The share of this class's examples that were guessed right.",
        heading=f"recall of {title or class_name}",
        higher_is_better=True,
        class_name=class_name,
    )


def score_named(name: object) -> Measure:
    """Return the score with this name, or raise a BmpaError that lists the names."""
    scores = (*GENERAL_SCORES, HOLDOUT_ERROR)
    for score in scores:
        if score.name == name:
            return score
    prefix = recall_column("")
    if isinstance(name, str) and name.startswith(prefix):
        return recall_of(name.removeprefix(prefix))
    names = ", ".join(score.name for score in scores)
    raise BmpaError(f"the measure must be {names} or {recall_column('CLASS')}, not {name!r}")
