"""Small studies, and made-up results whose right answers are easy to see."""

from bmpa.run.experiment import Experiment, Lane
from bmpa.study.answer import AnsweredResults
from bmpa.study.grid import Study
from bmpa.study.trial_planner import TrialPlanner
from bmpa.study.trials import CURVE_POINTS, RunMetrics


def small_study(learners=("bmpa-s", "bmpa-r"), data="vehicle", repeats=2, **ranges):
    """Return a study on 150 examples, by default at two budgets."""
    base = Experiment(data, tuple(map(Lane, learners)), limit=150)
    return Study((base,), ranges or {"budget": "5,20"}, repeats, tune=False)


def made_up_results(study, mistakes, seconds=lambda trial: 1.0, titles=None, more=lambda _: {}):
    """Return results with `mistakes(trial)` in 1,000. Text means a failure, None no outcome.

    `more(trial)` gives other fields of its RunMetrics.
    """
    trials = TrialPlanner(titles).trials(study.experiments())
    outcomes = {}
    for trial in trials:
        count = mistakes(trial)
        outcomes[trial] = count
        if isinstance(count, int):
            curve = [count] * CURVE_POINTS
            outcomes[trial] = RunMetrics(
                1000, count, seconds(trial), 1, 100, 0.0, None, curve, **more(trial)
            )
    return AnsweredResults(trials, outcomes, study)


def repeatable_numbers(results):
    """Return every measured number but the time, which alone may differ between two runs."""
    return [
        (setting.label(), seed, {**vars(run), "seconds": 0})
        for setting in results.settings
        for seed, run in setting.runs.items()
    ]
