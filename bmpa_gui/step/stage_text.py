"""What the Step page says about each stage: sentences, captions and formulas.

Every number comes from the step's explanation. A learner that reports no passive-aggressive update
gets "Learn" in place of "Update". One that reports no removal gets "Memory" in place of "Remove"
and "Project".
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from bmpa.explain.step_explanation import StepExplanation
from bmpa.learners.stages import ExampleScores, Update
from bmpa.pictures.data_map import DataMap
from bmpa_gui.step.symbols import Symbol, coloured_latex, symbols_in
from bmpa_gui.widgets.formatting import example_name, number_latex, number_text

_LONGEST_CLASS_NAME = 14  # characters
_NEGLIGIBLE_LOSS = 1e-9  # Rounding can leave a margin of 1 this much short.
_POOR_SAVING = 0.05  # Below this share of the error, projection is said to help little.


class Formula(NamedTuple):
    """One line of LaTeX: its symbols, and then this step's numbers, if any."""

    symbols: str  # Each is in angle brackets, as symbols.py describes.
    numbers: str = ""

    @property
    def parts(self) -> list[str]:
        """The parts to typeset. They are kept apart because the symbols seldom change."""
        return [part for part in (coloured_latex(self.symbols), self.numbers) if part]


class CaptionText(NamedTuple):
    """The bold title and the quiet remark above a map or a chart."""

    title: str
    remark: str = ""


TRIANGLE_CAPTION = CaptionText("Why “projection”", "to scale")


@dataclass(frozen=True)
class StageText:
    """All the words and formulas of one stage."""

    title: str
    outcome: str  # a few words beside the title
    sentence: str
    map_caption: CaptionText
    chart_caption: CaptionText
    formulas: tuple[Formula, ...] = ()
    is_mistake: bool = False
    idle: bool = False  # Nothing happens in this stage, so it is greyed out.

    @property
    def symbols(self) -> list[Symbol]:
        """The symbols of the formulas, each once."""
        found = [symbol for formula in self.formulas for symbol in symbols_in(formula.symbols)]
        return list(dict.fromkeys(found))


def describe_stages(
    explanation: StepExplanation, data_map: DataMap, progress: float, by_hand: bool
) -> list[StageText]:
    """Return the text of each stage of a step, in order. There are three or four stages.

    The last map shows the projection at this `progress`, from dropped (0) to projected (1).
    `by_hand` says that the user, and no rule, has chosen what is removed.
    """
    class_names = [_shortened(name) for name in data_map.stream.class_titles]
    has_images = data_map.stream.dataset.image_shape is not None
    if has_images:
        change_marking = ""  # A gallery does not show where the scores change.
    elif data_map.is_plane:
        change_marking = "hatched"
    elif data_map.is_line:
        change_marking = "shaded"
    else:
        change_marking = "red"

    stages = [_predict_stage(explanation, class_names, has_images)]
    if explanation.update is None:
        stages.append(_learn_stage(explanation))
    else:
        stages.append(_update_stage(explanation, explanation.update, class_names))
    if explanation.projects is None:
        stages.append(_memory_stage(explanation, change_marking))
    else:
        stages.append(_remove_stage(explanation, change_marking, has_images, by_hand))
        stages.append(_project_stage(explanation, progress))
    if explanation.evicted:
        cut = f" Then a cut in the budget removes {explanation.evicted:,} more."
        stages[-1] = replace(stages[-1], sentence=stages[-1].sentence + cut)
    return stages


def _shortened(class_name: str) -> str:
    if len(class_name) <= _LONGEST_CLASS_NAME:
        return class_name
    return class_name[: _LONGEST_CLASS_NAME - 1] + "…"


def _stores_examples(explanation: StepExplanation) -> bool:
    return explanation.before.weight_matrix() is None


# The first stage, which every learner has


def _predict_stage(
    explanation: StepExplanation, class_names: Sequence[str], has_images: bool
) -> StageText:
    is_mistake = explanation.prediction != explanation.label
    if has_images:
        map_title = "The example"  # The map is a close-up of its image.
    elif explanation.update:
        map_title = "Before the update"
    else:
        map_title = "Before the step"
    return StageText(
        title="Predict",
        outcome="a mistake" if is_mistake else "correct",
        sentence=_predict_sentence(explanation, class_names),
        map_caption=CaptionText(map_title),
        chart_caption=CaptionText("Class scores"),
        formulas=_predict_formulas(explanation),
        is_mistake=is_mistake,
    )


def _predict_sentence(explanation: StepExplanation, class_names: Sequence[str]) -> str:
    scores = explanation.scores
    if scores.rival is None:
        return "There is only one class, so the guess cannot be wrong."
    truth = class_names[explanation.label]
    guess = class_names[explanation.prediction]
    votes = "The stored examples vote with their weights. " if _stores_examples(explanation) else ""
    if scores.by_class.min() == scores.by_class.max():
        result = f"All classes tie, so it guesses the first, {guess}. The truth is {truth}."
    elif explanation.prediction != explanation.label:
        result = f"{votes}Class {guess} scores highest, but the true class is {truth}."
    else:
        result = f"{votes}The true class, {truth}, scores highest."
    return f"{result} The margin is the true class's lead."


def _predict_formulas(explanation: StepExplanation) -> tuple[Formula, ...]:
    scores = explanation.scores
    formulas = []
    # How the scores are made is known only for a learner that reports its update.
    if explanation.update and _stores_examples(explanation):
        formulas.append(Formula(r"⟨f_s⟩(⟨x⟩) = ⟨\Sigma_i⟩\, ⟨a_{is}⟩\, ⟨k⟩(⟨x_i⟩, ⟨x⟩)"))
    elif explanation.update:
        formulas.append(Formula(r"⟨f_s⟩(⟨x⟩) = ⟨w_s⟩ \cdot ⟨x⟩"))
    if scores.rival is not None:
        true_score = number_latex(scores.by_class[explanation.label])
        rival_score = number_latex(scores.by_class[scores.rival])
        if scores.by_class[scores.rival] < 0:
            rival_score = f"({rival_score})"
        numbers = f"= {true_score} - {rival_score} = {number_latex(scores.margin)}"
        formulas.append(Formula("⟨m⟩ = ⟨f_y⟩ - ⟨f_r⟩", numbers))
        if explanation.update is None:  # Otherwise the Update stage shows the loss.
            loss = _loss_formula(scores)
            formulas.append(Formula(r"\text{hinge loss } " + loss.symbols, loss.numbers))
    return tuple(formulas)


def _loss_formula(scores: ExampleScores) -> Formula:
    return Formula(r"⟨\ell⟩ = \max(0,\, 1 - ⟨m⟩)", f"= {number_latex(scores.loss)}")


# The stages of a learner that reports its update and its removal


def _update_stage(
    explanation: StepExplanation, update: Update, class_names: Sequence[str]
) -> StageText:
    scores = explanation.scores
    outcome = "passive"
    formulas: tuple[Formula, ...] = (_loss_formula(scores),)
    if scores.rival is None:
        sentence = "With no rival there is no loss, and nothing to learn."
        formulas = ()
    elif update.tau:
        outcome = f"aggressive, τ = {number_text(update.tau)}"
        if explanation.stored:
            action = "the example is stored with weight"
        else:
            action = "it adds the example, times"
        if update.cap is not None and update.cap < update.uncapped_tau:
            amount = "as much as the cap C allows"
        else:
            amount = "just enough to put them 1 apart"
        sentence = (
            f"The margin is under 1, so {action} +τ for class {class_names[explanation.label]} "
            f"and −τ for {class_names[scores.rival]}: {amount}."
        )
        formulas += (_tau_formula(scores, update),)
    elif scores.loss > _NEGLIGIBLE_LOSS:
        sentence = "There is a loss, but k(x, x) is 0: no weight could change these scores."
    else:
        sentence = "The margin is at least 1, so there is no loss. The model stays as it is."
    return StageText(
        title="Update",
        outcome=outcome,
        sentence=sentence,
        map_caption=CaptionText("After the update", "" if update.tau else "the same"),
        chart_caption=CaptionText("Loss", "against margin"),
        formulas=formulas,
    )


def _tau_formula(scores: ExampleScores, update: Update) -> Formula:
    fraction = r"\frac{⟨\ell⟩}{2\, ⟨k(x, x)⟩}"
    if update.cap is not None:
        numbers = rf"= \min({number_latex(update.cap)}, {number_latex(update.uncapped_tau)})"
        return Formula(rf"⟨\tau⟩ = \min(⟨C⟩, {fraction})", numbers)
    loss = number_latex(scores.loss)
    self_kernel = number_latex(update.self_kernel)
    numbers = rf"= \frac{{{loss}}}{{2 \cdot {self_kernel}}} = {number_latex(update.tau)}"
    return Formula(rf"⟨\tau⟩ = {fraction}", numbers)


def _remove_stage(
    explanation: StepExplanation, change_marking: str, has_images: bool, by_hand: bool
) -> StageText:
    removal = explanation.removal
    budget = int(explanation.before.params["budget"])
    if removal is None or explanation.removed is None:
        if explanation.stored:
            stored = explanation.after.support_size
            sentence = f"With {stored:,} of {budget:,} places taken, nothing has to go."
        else:
            sentence = "Nothing was added, so nothing has to go."
        return StageText(
            title="Remove",
            outcome="not needed",
            sentence=sentence,
            map_caption=CaptionText("No removal"),
            chart_caption=CaptionText("Cost of removal", "as it stands"),
            idle=True,
        )

    name = example_name(explanation.removed)
    marking = f" ({change_marking})" if change_marking else ""
    choice = f"You chose {name}" if by_hand else f"The rule picks {name}"
    sentence = f"Now {budget + 1:,} are stored, one too many. {choice}. "
    if explanation.projects:
        sentence += f"Just dropping it would lose all that it adds to the scores{marking}."
    else:
        sentence += f"It is dropped, and all that it added to the scores is lost{marking}."

    error = f"error {number_text(removal.drop_error)}"
    if has_images:  # The map is a close-up of the removed image.
        map_caption = CaptionText("Removed", f"{error} if dropped")
    elif explanation.projects:
        map_caption = CaptionText("If just dropped", error)
    else:
        map_caption = CaptionText("After dropping", error)

    lost_term = Formula(
        r"\text{lost: } ⟨a_q⟩\, ⟨k(x_q, x)⟩, \quad ⟨q⟩", rf"= \text{{{explanation.removed + 1:,}}}"
    )
    drop_error = Formula(
        r"⟨e_{\text{drop}}⟩ = ⟨\|a_q\|⟩ \sqrt{⟨k_{qq}⟩}",
        _product_latex(removal.weight, removal.self_kernel**0.5, removal.drop_error),
    )
    return StageText(
        title="Remove",
        outcome=f"{name} leaves",
        sentence=sentence,
        map_caption=map_caption,
        chart_caption=CaptionText("Cost of removal", "ranked"),
        formulas=(lost_term, drop_error),
    )


def _project_stage(explanation: StepExplanation, progress: float) -> StageText:
    removal = explanation.removal
    if removal is None or explanation.removed is None:
        return StageText(
            title="Project",
            outcome="not needed",
            sentence="No example was removed, so there is nothing to project.",
            map_caption=CaptionText("No projection"),
            chart_caption=CaptionText("Shares"),
            idle=True,
        )

    name = example_name(explanation.removed)
    error = removal.projection_error
    saving = 1 - error / removal.drop_error if removal.drop_error else 0.0
    percent = _percent_text(saving)
    if not explanation.projects:
        sentence = (
            f"Projection is off in this lane. Giving the weight of {name} to the others would "
            f"have avoided {percent} of the error."
        )
    elif saving < _POOR_SAVING:
        sentence = (
            f"The weight of {name} goes to the examples that can imitate it, but none is much "
            f"like it. That avoids {percent} of the error."
        )
    else:
        sentence = (
            f"Instead, the weight of {name} goes to the examples that together imitate it best "
            f"(arrows). That avoids {percent} of the error."
        )

    new_weights = Formula(
        r"⟨a_i⟩ \leftarrow ⟨a_i⟩ + ⟨\beta_i⟩\, ⟨a_q⟩, \quad ⟨\beta⟩ = ⟨K⟩^{-1} ⟨k_q⟩"
    )
    projection_error = Formula(
        r"⟨e⟩ = ⟨\|a_q\|⟩ \sqrt{⟨k_{qq}⟩ - ⟨k_q⟩ \cdot ⟨\beta⟩}",
        _product_latex(removal.weight, removal.distance, error),
    )
    if progress < 1:
        map_title = f"{100 * progress:.0f}\N{NO-BREAK SPACE}% projected"
        error = removal.triangle.error_at(progress)
    else:
        map_title = "After projecting" if explanation.projects else "If projected"
    return StageText(
        title="Project",
        outcome=f"{percent} less error" if explanation.projects else "switched off",
        sentence=sentence,
        map_caption=CaptionText(map_title, f"error {number_text(error)}"),
        chart_caption=CaptionText("Shares", "β of the removed weight"),
        formulas=(new_weights, projection_error),
    )


def _product_latex(first: float, second: float, product: float) -> str:
    return rf"= {number_latex(first)} \cdot {number_latex(second)} = {number_latex(product)}"


def _percent_text(share: float) -> str:
    """Return a share in whole percent, without rounding it to all or to nothing."""
    if share > 0.99:
        amount = "over 99"
    elif share < 0.01:
        amount = "under 1"
    else:
        amount = f"{100 * share:.0f}"
    return amount + "\N{NO-BREAK SPACE}%"


# The stages of any other learner, which say only what changed


def _learn_stage(explanation: StepExplanation) -> StageText:
    weights_changed = len(explanation.changes.sizes) > 0
    if explanation.stored:
        outcome = "stored"
        sentence = "By its own rule, this learner stores the example."
    elif weights_changed:
        outcome = "weights move"
        sentence = "The weights change, and the example is not stored."
    else:
        outcome = "no change"
        sentence = "By its own rule, this learner leaves its weights alone."
    old_margin = number_text(explanation.scores.margin)
    new_margin = number_text(explanation.scores_after.margin)
    if (weights_changed or explanation.stored) and old_margin != new_margin:
        sentence += f" Its margin goes from {old_margin} to {new_margin}."
    return StageText(
        title="Learn",
        outcome=outcome,
        sentence=sentence,
        map_caption=CaptionText("After the step", "" if weights_changed else "the same"),
        chart_caption=CaptionText("Class scores", "afterwards"),
    )


def _memory_stage(explanation: StepExplanation, change_marking: str) -> StageText:
    stores_examples = _stores_examples(explanation)
    weights_changed = len(explanation.changes.sizes) > 0
    if not stores_examples:
        outcome = "no examples"
        sentence = "This learner keeps weights for each class, no examples."
    elif explanation.removed is None:
        outcome = f"{explanation.after.support_size:,} stored"
        sentence = "No stored example leaves in this step."
    elif explanation.removed == explanation.example:
        outcome = "not kept"
        sentence = "The example is not kept: those stored stand in for it."
    else:
        outcome = f"{example_name(explanation.removed)} leaves"
        sentence = f"To keep within the budget, {outcome}."

    shifted = explanation.shifted
    if len(shifted) == 1:
        sentence += f" It shifts {example_name(int(shifted[0]))} to a new place."
    elif len(shifted) > 1:
        sentence += f" It shifts {len(shifted):,} examples to new places."
    if explanation.error:
        sentence += f" The budget costs it an error of {number_text(explanation.error)}."

    if not weights_changed:
        map_remark = "nothing"
    elif change_marking:
        map_remark = f"{change_marking}: where the scores change"
    else:
        map_remark = ""
    chart_remark = "by example" if stores_examples else "by class"
    return StageText(
        title="Memory",
        outcome=outcome,
        sentence=sentence,
        map_caption=CaptionText("What moved", map_remark),
        chart_caption=CaptionText("Change in weight", chart_remark),
        idle=not (weights_changed or explanation.stored),
    )
