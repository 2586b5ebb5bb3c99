"""A round of "You choose": which removals the player made, and how well.

A round is the first few removals of a lane that is played by hand. It is read from the lane's
trace, so it needs no state of its own, and a choice that no longer fits is simply not in it.
"""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from bmpa.data.dataset import DataSource
from bmpa.explain.step_explanation import explain_step
from bmpa.learners.base import Learner
from bmpa.learners.by_hand import REMOVALS, SPEC, STAND_IN
from bmpa.learners.registry import OPENING_LEARNERS, spec_of
from bmpa.run.events import Event
from bmpa.run.experiment import Experiment, Lane, LanePlan
from bmpa.run.run import Run
from bmpa.run.stream import MOST_FRESH_POINTS, Stream
from bmpa.types import Floats, Ints
from bmpa.units import percent

_SEARCH_STEPS = 1_000  # learned at once, in search of a round's removals


def _opening_round(data: str, budget: int, gamma: float, seed: int) -> Experiment:
    """Return a short stream without label noise, with 2,000 fresh points to measure on."""
    lanes = tuple(map(Lane, (SPEC.name, *OPENING_LEARNERS)))
    source = DataSource(data, length=5_000, noise=0.0)
    return Experiment(source, lanes, budget, gamma, seed=seed, limit=100, holdout=0.4)


# On these seeds the rules come in their usual order. benchmarks/you_choose.py measures that.
OPENING_ROUNDS = {
    "On the line": _opening_round("line", budget=5, gamma=16.0, seed=55),
    "In the plane": _opening_round("moons", budget=5, gamma=8.0, seed=2),
}


class Choice(NamedTuple):
    """One removal that the player made."""

    step: int  # from 1
    example: int  # the id of the removed example
    agreeing: tuple[str, ...]  # the rules that would have removed it too, from the same model


class RoundScore(NamedTuple):
    """How the player or a rule stands at the end of a round."""

    learner: str
    error: float | None  # None if there are no examples to measure it on
    agreements: int | None  # how often the player chose as this rule would; None for the player


@dataclass(frozen=True)
class Round:
    """The state of the game after some step."""

    length: int  # the removals in a whole round
    choices: tuple[Choice, ...]  # those made so far
    is_turn: bool  # whether the next example needs a removal that the player has yet to choose
    scores: tuple[RoundScore, ...] = ()  # once it is over: the player's, and then each rule's
    scored_step: int = 0  # the step after which the scores were measured
    test_size: int = 0  # the examples on which the scores were measured
    is_held_out: bool = False  # if not, those are the next examples of the stream


class RoundTracker:
    """A reader of the round from a run that is played by hand."""

    def __init__(self, run: Run) -> None:
        self._run = run
        self._length = int(run.plan.params[REMOVALS.name])
        self._chosen = dict(run.plan.choices)
        self._steps: list[int] = []  # of the round's removals, as far as the trace has been read
        self._steps_read = 0
        self._choices: dict[int, Choice] = {}  # by step
        self._finished: Round | None = None

    @property
    def has_read_round(self) -> bool:
        """Whether the trace has come as far as the round's last removal."""
        return len(self._removal_steps()) == self._length

    def waiting_step(self) -> int | None:
        """Return the step after which the player must choose, if the trace has come so far."""
        run = self._run
        for step in self._removal_steps():
            if self._chosen.get(step) != run.trace.record.removed[step - 1]:
                return step - 1
        return None

    def round(self) -> Round:
        """Return the round at the run's present step."""
        run = self._run
        waiting_step = self.waiting_step()
        last = run.step if waiting_step is None else min(run.step, waiting_step)
        choices = tuple(self._choice_at(step) for step in self._removal_steps() if step <= last)
        so_far = Round(self._length, choices, is_turn=run.step == waiting_step)
        is_complete = len(choices) == self._length
        if not choices or not (is_complete or last == len(run.stream)):
            return so_far
        if self._finished is None:
            self._finished = self._scored(so_far, choices[-1].step if is_complete else last)
        return self._finished

    def _removal_steps(self) -> list[int]:
        trace = self._run.trace
        if len(self._steps) < self._length:
            new = np.flatnonzero(trace.record.removed[self._steps_read : trace.length] >= 0)
            self._steps += (self._steps_read + 1 + new[: self._length - len(self._steps)]).tolist()
            self._steps_read = trace.length
        return self._steps

    def _choice_at(self, step: int) -> Choice:
        if step not in self._choices:
            example = self._chosen[step]
            costs = explain_step(self._run, step).costs
            picks = costs.picks if costs else {}
            agreeing = tuple(rule for rule, pick in picks.items() if pick == example)
            self._choices[step] = Choice(step, example, agreeing)
        return self._choices[step]

    def _scored(self, finished: Round, step: int) -> Round:
        """Let each rule learn the same `step` examples, and measure all on the same new ones."""
        run = self._run
        x, y = _test_examples(run.stream, step)

        def error_of(learner: Learner) -> float | None:
            return float(np.mean(learner.scores(x).argmax(axis=1) != y)) if len(y) else None

        scores = [RoundScore(run.plan.learner, error_of(run.learner_at(step)), None)]
        for rule in OPENING_LEARNERS:
            params = {k: value for k, value in run.plan.params.items() if spec_of(rule).has(k)}
            rival = Run(run.stream, run.plan._replace(learner=rule, params=params, choices=()))
            rival.advance(step)
            agreements = sum(rule in choice.agreeing for choice in finished.choices)
            scores.append(RoundScore(rule, error_of(rival.learner), agreements))
        is_held_out = run.stream.fixed_held_out is not None
        return replace(
            finished,
            scores=tuple(scores),
            scored_step=step,
            test_size=len(y),
            is_held_out=is_held_out,
        )


def over_budget_model(run: Run, step: int) -> Learner:
    """Return the model that has stored the example after `step`, but not yet removed one."""
    update = explain_step(run, step + 1).update
    assert update is not None
    return update.model


def with_choice(experiment: Experiment, so_far: Round, step: int, example: int) -> Experiment:
    """Return the experiment with one more choice, and without those that no longer fit."""
    chosen = {choice.step: choice.example for choice in so_far.choices} | {step: example}
    events = [Event("remove", step, example + 1) for step, example in chosen.items()]
    return replace(experiment, events=(*experiment.without_choices().events, *events))


def describe_round(stream: Stream, plan: LanePlan) -> str:
    """Return how far the choices of a lane go, and the scores if they make a whole round."""
    run = Run(stream, plan)
    tracker = RoundTracker(run)
    while run.step < len(stream) and not tracker.has_read_round:
        run.advance(_SEARCH_STEPS)
    played = tracker.round()
    text = (
        f"{plan.learner} has {len(played.choices)} of the {played.length} choices of its round; "
        f"{STAND_IN} makes every removal that no choice fits."
    )
    errors = [f"{s.learner} {percent(s.error)}" for s in played.scores if s.error is not None]
    if errors:
        text += f" Wrong of {played.test_size:,} new examples after the round: {', '.join(errors)}."
    return text


def _test_examples(stream: Stream, step: int) -> tuple[Floats, Ints]:
    """Return the held-out examples or, if there are none, those of the stream that come next."""
    unseen = slice(step, min(step + MOST_FRESH_POINTS, len(stream) // stream.experiment.passes))
    return stream.held_out(step) or (stream.x[unseen], stream.y[unseen])
