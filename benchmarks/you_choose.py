"""Measure the rounds of "You choose" over many seeds, with a careful player.

That player removes the example that leaves the fewest mistakes on the examples seen so far, and of
several such the one with the least projection error. docs/results.md has the figures.
"""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from bmpa.explain.rounds import OPENING_ROUNDS, Round, RoundTracker, over_budget_model, with_choice
from bmpa.run.experiment import Experiment
from bmpa.run.run import Run
from bmpa.run.stream import open_stream
from bmpa.units import percent

SEEDS = 100


def careful_choice(run: Run) -> int:
    """Return the example that the careful player removes to make room for the next."""
    model = over_budget_model(run, run.step)
    x, y = run.stream.x[: run.step + 1], run.stream.y[: run.step + 1]

    def cost(example: int) -> tuple[int, float]:
        removal = model.removal_of(example)
        mistakes = int((removal.projected.scores(x).argmax(axis=1) != y).sum())
        return mistakes, removal.projection_error

    return min(run.learner.support().ids.tolist(), key=cost)


def play(experiment: Experiment) -> Round:
    """Return a finished round of the careful player."""
    stream = open_stream(experiment)
    while True:
        run = Run(stream, experiment.plan(experiment.lanes[0]))
        run.finish()
        tracker = RoundTracker(run)
        step = tracker.waiting_step()
        if step is None:
            return tracker.round()
        run.seek(step)
        experiment = with_choice(experiment, tracker.round(), step + 1, careful_choice(run))


def listed(shares: Iterable[float]) -> str:
    """Return shares as a list of percentages."""
    return ", ".join(map(percent, shares))


def main() -> None:
    """Print the mean errors, and those on the seed that the window starts with."""
    for title, experiment in OPENING_ROUNDS.items():
        rounds = [play(replace(experiment, seed=seed)) for seed in range(SEEDS)]
        errors = np.array([[score.error for score in each.scores] for each in rounds])
        _, oldest, smallest, least = errors.T
        in_order = (least < smallest) & (smallest < oldest)
        print(f"{title}: errors of the player, Oldest, Smallest weight and Least error")
        print(f"  mean of {SEEDS} seeds: {listed(errors.mean(axis=0))}")
        print(f"  its standard error: {listed(errors.std(axis=0, ddof=1) / SEEDS**0.5)}")
        print(f"  seed {experiment.seed}: {listed(errors[experiment.seed])}")
        print(f"  Least error beats Oldest on {(least < oldest).sum()} seeds")
        print(f"  Smallest weight lies between the two on {in_order.sum()} of those")


if __name__ == "__main__":
    main()
