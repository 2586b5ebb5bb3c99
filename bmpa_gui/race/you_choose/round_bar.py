"""The bar above the lanes that leads through a round of "You choose"."""

from collections.abc import Sequence
from typing import NamedTuple

from bmpa.explain.rounds import Choice, Round, RoundScore
from bmpa.learners.by_hand import STAND_IN
from bmpa.learners.registry import spec_of
from bmpa.units import percent
from bmpa_gui.widgets.basic import Button, Caption, Pane, column, row, tip
from bmpa_gui.widgets.formatting import example_name

_INSTRUCTION = "Point at a stored example, and click to forget it. Or use ← → and Enter."
_AIM = "Red shows what would be lost. The aim is the fewest mistakes on new examples."
_ONE_ROUND = "One round is a small sample: another stream may rank them otherwise."


class RoundView(NamedTuple):
    """What the bar must know of the window around it."""

    model_in_view: bool  # the player's
    is_enlarged: bool  # whether that model has the page to itself
    can_go_on: bool  # whether the race is paused before its end
    has_rivals: bool  # whether there are other lanes


class ScoreTile(Pane):
    """The error of the player or of one rule, with a remark below it."""

    def __init__(self) -> None:
        super().__init__("surface")
        self.heading = Caption(title_size=1.08)
        self.detail = Caption()
        self.setLayout(column(self.heading, self.detail, spacing=0, margins=(10, 3, 6, 3)))

    def show_score(self, score: RoundScore, finished: Round) -> None:
        """Show one of the scores of a round that is over."""
        name = "You" if score.agreements is None else spec_of(score.learner).title
        self.heading.set(name if score.error is None else f"{name}: {percent(score.error)}")
        if score.agreements is None:
            self.detail.set("", _standing(finished))
        else:
            self.detail.set("", f"same choice in {score.agreements} of {len(finished.choices)}")


class RoundBar(Pane):
    """A bar that says whose turn it is and what to do, and at the end shows the scores."""

    def __init__(self) -> None:
        super().__init__("notice")
        self.heading = Caption()
        self.last_choice = Caption()
        self.go_on = Button("Go on", role="call")
        self.show_model = Button("Enlarge your model", role="call")
        self.compare = Button("Compare the models", role="call")
        self.compare.setCheckable(True)
        self.again = Button("Try again", role="call")
        self.again.setToolTip(tip("Take back all your choices, and play the same stream again."))
        self.new_stream = Button("New stream", role="call")
        self.new_stream.setToolTip(tip("Play a round with the next seed."))
        self.tiles: list[ScoreTile] = []
        self._tile_row = row()
        buttons = (self.go_on, self.show_model, self.compare, self.again, self.new_stream)
        top = row(self.heading, *buttons)
        top.setStretch(0, 1)
        margins = (14, 3, 8, 6)
        self.setLayout(column(top, self.last_choice, self._tile_row, spacing=2, margins=margins))
        self.hide()

    def show_round(self, shown: Round, view: RoundView) -> None:
        """Show a round, with the buttons that are of use now."""
        is_over = bool(shown.scores)
        count = f"Removal {len(shown.choices) + 1} of {shown.length}."
        if is_over:
            self.heading.set("The round is over.", _what_is_measured(shown))
        elif shown.is_turn:
            self.heading.set(f"{count} Your turn.", _INSTRUCTION if view.model_in_view else "")
        else:
            self.heading.set(count, "The race stops when your lane is over budget.")
        self.last_choice.set("", _about(shown.choices[-1]) if shown.choices else _AIM)
        self.last_choice.setVisible(not is_over)
        self.go_on.setVisible(view.can_go_on and not is_over and not shown.is_turn)
        self.show_model.setVisible(not is_over and not view.is_enlarged)
        self.compare.setVisible(is_over and view.has_rivals)
        self.again.setVisible(is_over)
        self.new_stream.setVisible(is_over)
        while len(self.tiles) < len(shown.scores):
            self.tiles.append(ScoreTile())
            self._tile_row.addWidget(self.tiles[-1], 1)
        for tile in self.tiles:
            tile.setVisible(is_over)
        for tile, score in zip(self.tiles, shown.scores, strict=False):
            tile.show_score(score, shown)
        stand_in = f"If the race goes on, {spec_of(STAND_IN).title} chooses for you."
        self.setToolTip(tip(f"{_ONE_ROUND} {stand_in}") if is_over else "")
        self.show()


def _what_is_measured(finished: Round) -> str:
    if not finished.test_size:
        return "No examples are left to measure on; hold some out."
    which = "{:,} held-out examples" if finished.is_held_out else "the next {:,} examples"
    examples = which.format(finished.test_size)
    return f"Mistakes on {examples}, after step {finished.scored_step:,}:"


def _about(choice: Choice) -> str:
    """Return a sentence that says which rules would have made the same choice."""
    rules = [spec_of(rule).title for rule in choice.agreeing]
    same = f"as {_joined(rules)} would have" if rules else "which no rule would have chosen"
    return f"You forgot {example_name(choice.example)}, {same}."


def _standing(finished: Round) -> str:
    """Return how the player's error compares with those of the rules."""
    own, *rules = (score.error for score in finished.scores)
    if own is None:
        return ""
    errors = [error for error in rules if error is not None]
    ahead_of = sum(own < error for error in errors)
    if ahead_of == len(errors):
        return "better than every rule"
    if own == min(errors):
        return "as good as the best rule"
    if own > max(errors):
        return "behind every rule"
    return f"better than {ahead_of} of the {len(errors)} rules"


def _joined(words: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(words[:-1]), words[-1]]))
