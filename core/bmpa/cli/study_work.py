"""What the commands that make many runs share: workers, progress and tuning."""

import argparse
import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace

from bmpa.cli.console import print_note, progress_bar
from bmpa.errors import BmpaError
from bmpa.learners.params import GAMMA
from bmpa.run.experiment import Experiment
from bmpa.run.stream import holds_out_last_rows
from bmpa.study.executors import LocalExecutor, TrialExecutor
from bmpa.study.grid import Study
from bmpa.study.measures import MISTAKE_RATE
from bmpa.study.run_store import RunStore
from bmpa.study.runner import StudyRunner, time_left_text
from bmpa.study.trial_planner import TrialPlanner
from bmpa.study.tuning import NOTHING_TO_TUNE, GammaSearch


def add_worker_flags(parser: argparse.ArgumentParser) -> None:
    """Declare the flags that say where runs happen and are kept. `bmpa reproduce` has them too."""
    group = parser.add_argument_group("the work")
    add = group.add_mutually_exclusive_group().add_argument
    add("--jobs", type=int, metavar="N", help="how many runs at once (default: one for each core)")
    add("--scheduler", metavar="ADDRESS", help="run on the Dask cluster with this scheduler")
    add = group.add_argument
    add("--store", metavar="DIR", help="where finished runs are kept (default: the user's cache)")
    add("--fresh", action="store_true", help="run again even what the store has")


def executor_for(args: argparse.Namespace) -> TrialExecutor:
    """Return the executor that --jobs or --scheduler asks for."""
    if args.scheduler is None:
        return LocalExecutor(args.jobs)
    from bmpa.study.cluster import DaskExecutor

    # We report a lost scheduler in one line, and Dask would add its tracebacks.
    logging.getLogger("distributed.client").disabled = True
    return DaskExecutor(args.scheduler, warn=print_note)


@contextmanager
def study_progress_bar(title: str) -> Iterator[Callable[[StudyRunner], None]]:
    """Show a progress bar if this is a terminal, and yield the function that updates it."""
    from tqdm import tqdm

    layout = "{desc} |{bar}| {n:,} of {total:,} runs{postfix}"
    with tqdm(desc=title, total=1, delay=0.5, leave=False, disable=None, bar_format=layout) as bar:

        def update(runner: StudyRunner) -> None:
            bar.total = len(runner.trials)
            bar.miniters = 0  # redraw even when no run has ended, so that the time left moves
            was_redrawn = bar.update(len(runner.outcomes) - bar.n)
            if was_redrawn:
                bar.set_postfix_str(time_left_text(runner.seconds_left()), refresh=False)

        yield update


def add_measure_flag(group: argparse._ArgumentGroup, use: str) -> None:
    """Declare --measure. `use` says what the command does by the measure."""
    names = "mistake_rate (default), kappa, balanced_accuracy, holdout_error or recall_CLASS"
    group.add_argument("--measure", metavar="NAME", help=f"{use}: {names}")


def add_tuning_flags(parser: argparse.ArgumentParser, measure_use: str) -> None:
    """Declare --tune and --measure for `bmpa run`."""
    group = parser.add_argument_group("a fair race")
    group.add_argument(
        "--tune", action="store_true", help="pick each learner's γ in runs that are not scored"
    )
    add_measure_flag(group, measure_use)


def tuned_as_asked(experiment: Experiment, args: argparse.Namespace) -> tuple[Experiment, int]:
    """Return the experiment of `bmpa run`, and how many of its first steps must not be scored.

    With --tune, each lane has its best γ as its own. In time order, that is tuned on those steps.
    """
    if not args.tune:
        if args.measure is not None:
            raise BmpaError("--measure says what --tune picks γ by, so it needs --tune")
        return experiment, 0
    planner = TrialPlanner()
    with progress_bar("loading") as progress:
        dataset = planner.dataset(experiment.data, progress)
    # Left to itself, a study would shuffle, and might hold out other rows than the run does.
    split = "last" if holds_out_last_rows(experiment, dataset) else "random"
    base = replace(experiment, order=experiment.order or dataset.order, split=split)
    study = Study([base], repeats=1, tune=True, measure=args.measure or MISTAKE_RATE.name)
    study.score.check_class(dataset)
    search = GammaSearch(study, planner)
    if not search.trials:
        print_note(NOTHING_TO_TUNE)
        return experiment, 0
    runner = StudyRunner(search.trials, RunStore())
    with study_progress_bar("tuning γ") as update:
        runner.run(LocalExecutor(), update)
    lanes = [
        lane if gamma is None else lane.with_param(GAMMA.name, gamma)
        for lane, (gamma,) in zip(
            experiment.lanes, search.best_gammas(runner.outcomes), strict=True
        )
    ]
    unscored = search.scored_trials(runner.outcomes)[0].dataset.unscored
    if unscored:
        print_note(f"γ was tuned on the first {unscored:,} examples, which go unscored.")
    return replace(experiment, lanes=tuple(lanes)), unscored
