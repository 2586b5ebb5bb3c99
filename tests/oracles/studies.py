"""Small studies, and made-up results whose right answers are plain."""

from bmpa.run.experiment import Experiment, Lane
from bmpa.study.grid import Study
from bmpa.study.results import Results
from bmpa.study.trials import CURVE_POINTS, Measures, Planner


def small_study(learners=("bmpa-s", "bmpa-r"), data="vehicle", repeats=2, **ranges):
    base = Experiment(data, tuple(map(Lane, learners)), limit=150)
    return Study((base,), ranges or {"budget": "5,20"}, repeats)


def made_up(study, mistakes, seconds=lambda trial: 1.0, titles=None):
    """Results in which each trial made `mistakes(trial)` in 1,000, or failed if that is text."""
    trials, outcomes = Planner(titles).trials(study.experiments()), {}
    for trial in trials:
        count = mistakes(trial)
        outcomes[trial] = count
        if isinstance(count, int):
            curve = [count] * CURVE_POINTS
            outcomes[trial] = Measures(1000, count, seconds(trial), 1, 100, 0.0, None, curve)
    return Results(trials, outcomes)


def numbers(results):
    """All that must not depend on who ran it."""
    return [
        (cell.label(), seed, {**vars(run), "seconds": 0})
        for cell in results.cells
        for seed, run in cell.runs.items()
    ]
