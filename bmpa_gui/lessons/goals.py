"""A page's goal: its words, and whether a frame reaches it."""

from collections.abc import Sequence
from dataclasses import replace

from bmpa.lessons.answers import GoalTry
from bmpa.lessons.lesson import Page
from bmpa.pictures.frames import Frame
from bmpa.pictures.score_curves import is_score
from bmpa.run.fields import LARGEST_STEP
from bmpa.units import percent
from bmpa_gui.state.lane_titles import changed_settings, lane_titles

_METRIC_WORDS = {
    "cumulative": "mistake rate",
    "windowed": "recent mistake rate",
    "holdout": "held-out error",
    "kappa": "kappa",
    "balanced_accuracy": "balanced accuracy",
}


def measure_words(metric: str) -> str:
    """Return what a goal in a metric asks for, such as "mistake rate under"."""
    return f"{_METRIC_WORDS.get(metric, 'recall')} {'over' if is_score(metric) else 'under'}"


def goal_words(page: Page) -> str:
    """Return a page's goal as a plain sentence, or "" if it has none."""
    goal, metric = page.goal, page.view.metric
    if goal is None:
        return ""
    titles = lane_titles(page.experiment)
    is_named = len(titles) > 1 and goal.lane < len(titles)  # A draft's lane may be missing.
    lane = f" for {titles[goal.lane]}" if is_named else ""
    target = f"{goal.target:g}" if metric == "kappa" else f"{100 * goal.target:g} %"
    budget = ", with the smallest budget" if goal.smallest_budget else ""
    return f"A {measure_words(metric)} {target}{lane}{budget}."


def goal_try(page: Page, frame: Frame) -> GoalTry | None:
    """Return how a settled frame does, or None if the page's goal cannot be measured on it.

    The `setting` is "" if the goal's lane runs just as the page has it.
    """
    goal, metric, tried = page.goal, page.view.metric, frame.experiment
    own = page.experiment.with_defaults_of(frame.stream.dataset)
    if goal is None or goal.lane >= min(len(own.lanes), len(tried.lanes)):
        return None
    is_same_task = (replace(tried.data, noise=own.data.noise), tried.events) == (
        own.data,
        own.events,
    )
    stop, lane = min(page.stop, len(frame.stream)), frame.lanes[goal.lane].frame
    if not is_same_task or lane is None or metric not in lane.rates:
        return None
    if metric == "windowed" and lane.options.window != page.view.window:
        return None
    steps, values = lane.rates[metric]
    if not len(steps) or steps[-1] != stop or lane.step != stop:
        return None
    value = float(values[-1])
    return GoalTry(
        setting=changed_settings(tried, tried.lanes[goal.lane], own, own.lanes[goal.lane]),
        result=f"{value:.3f}" if metric == "kappa" else percent(value),
        reached=value > goal.target if is_score(metric) else value < goal.target,
        budget=lane.budget,
    )


def goal_status(now: GoalTry | None, tries: Sequence[GoalTry], page: Page) -> str:
    """Return whether the goal is reached on screen, and the smallest budget that has reached it."""
    sentences = []
    if now:
        sentences.append(f"{'Reached' if now.reached else 'Not reached'}: {now.result}.")
    elif page.stop == LARGEST_STEP:
        sentences.append("It counts at the end.")
    else:
        sentences.append(f"It counts at step {page.stop:,}.")
    budgets = [each.budget for each in tries if each.reached and each.budget is not None]
    if budgets and page.goal and page.goal.smallest_budget:
        sentences.append(f"Your smallest so far: B = {min(budgets):,}.")
    return " ".join(sentences)
