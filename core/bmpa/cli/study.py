"""Run learners over ranges of parameters and many shuffles, and compare them."""

import argparse
import logging
import os
import sys
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from bmpa.cli.console import progress_bar, table
from bmpa.cli.run import document_for, refuse_to_overwrite
from bmpa.cli.setup_flags import add_setup_flags, apply_setup_flags
from bmpa.data.catalogue import CATALOGUE
from bmpa.data.dataset import ReadOptions
from bmpa.data.wording import counted
from bmpa.errors import BmpaError, Cancelled
from bmpa.files import replacing
from bmpa.run.experiment import Experiment
from bmpa.study import tables
from bmpa.study.executors import Executor, LocalExecutor
from bmpa.study.grid import Study
from bmpa.study.results import Results
from bmpa.study.runner import Runner, time_left
from bmpa.study.store import Store
from bmpa.study.trials import Planner


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = (
        "--budget, --gamma and --param take ranges here: 25,50,100 or 2^-4..2^4:5 (five values). "
        "--seed is that of the first shuffle. Files are shuffled unless --order says otherwise."
    )
    parser.add_argument(
        "data", nargs="+", metavar="DATA", help="names from `bmpa list`, files, saved experiments"
    )
    parser.add_argument("--repeats", type=int, default=10, metavar="N", help="shuffles (10)")
    add_setup_flags(parser)
    add_worker_flags(parser)
    add = parser.add_argument_group("output").add_argument
    add("--out", action="append", metavar="FILE", help="each run as .csv, or means as .md or .tex")
    add("--figures", metavar="DIR", help="draw the charts into this folder, as PNG and SVG")


def add_worker_flags(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("the work")
    add = group.add_mutually_exclusive_group().add_argument
    add("--jobs", type=int, metavar="N", help="how many runs at once (default: one for each core)")
    add("--scheduler", metavar="ADDRESS", help="run on the Dask cluster with this scheduler")
    add = group.add_argument
    add("--store", metavar="DIR", help="where finished runs are kept (default: the user's cache)")
    add("--fresh", action="store_true", help="run again even what the store has")


def executor_for(args: argparse.Namespace) -> Executor:
    if args.scheduler is None:
        return LocalExecutor(args.jobs)
    from bmpa.study.cluster import DaskExecutor

    logging.getLogger("distributed.client").disabled = True  # one line will do, not its tracebacks
    return DaskExecutor(args.scheduler)


@contextmanager
def watching(title: str) -> Iterator[Callable[[Runner], None]]:
    """A progress bar on a terminal, with the runner's own estimate of the time left."""
    from tqdm import tqdm

    layout = "{desc} |{bar}| {n:,} of {total:,} runs{postfix}"
    with tqdm(desc=title, total=1, delay=0.5, leave=False, disable=None, bar_format=layout) as bar:

        def watch(runner: Runner) -> None:
            bar.total, bar.miniters = len(runner.trials), 0
            if bar.update(len(runner.outcomes) - bar.n):
                bar.set_postfix_str(time_left(runner.seconds_left()), refresh=False)

        yield watch


def run(args: argparse.Namespace) -> None:
    study, executor = _study(args), executor_for(args)
    _check_outputs(args, study)
    planner, store = Planner(), Store(args.store, args.fresh)
    with progress_bar("loading") as progress:
        runner = Runner(planner.trials(study.experiments(), progress), store)
    for dataset in planner.datasets.values():
        for note in dataset.notes:
            print(f"note: {dataset.name}: {note}", file=sys.stderr)
    if runner.recalled:
        print(
            f"note: recalled {counted(runner.recalled, 'run')} from {store.folder}", file=sys.stderr
        )
    with watching("study") as watch:
        results = runner.run(executor, watch)
    if store.trouble:
        print(f"note: {store.trouble}", file=sys.stderr)
    for path in args.out or ():
        tables.write_table(results, path)
    if args.figures and results.finished:
        _draw(results, Path(args.figures).expanduser())
    if results.finished:
        summary = tables.summary(results)
        print(f"{table([summary.header, *summary.rows], summary.left)}\n\n{tables.CAPTION}")
    raise_failures(results.failures, results.planned)


def raise_failures(failures: list[str], planned: int) -> None:
    if failures:
        (reason, _), *others = Counter(failures).most_common()
        more = f" (and {counted(len(others), 'other reason')})" if others else ""
        raise BmpaError(f"{len(failures):,} of {planned:,} runs failed: {reason}{more}")


def _study(args: argparse.Namespace) -> Study:
    ranges = {name: text for name in ("budget", "gamma") if (text := vars(args)[name]) is not None}
    for assignment in args.param or ():
        name, equals, text = assignment.partition("=")
        if not equals:
            raise BmpaError(f"--param takes NAME=VALUES, not {assignment!r}")
        name = name.strip()
        ranges[name] = f"{ranges[name]},{text}" if name in ranges else text
    return Study(tuple(_base(name, args) for name in args.data), ranges, args.repeats)


def _base(name: str, args: argparse.Namespace) -> Experiment:
    """A flag for files or for generators passes the other data sets by, if it suits any."""
    entries = {data: CATALOGUE.get(data) for data in args.data}
    generated = [data for data, entry in entries.items() if entry and entry.generated]
    unused = ["budget", "gamma", "param"]
    if entries[name] and None in entries.values():
        unused += vars(ReadOptions())
    if generated and name not in generated:
        unused += ["length", "noise"]
    flags = argparse.Namespace(**vars(args) | dict.fromkeys(unused) | {"data": name})
    return apply_setup_flags(document_for(flags).experiment, flags)


def _check_outputs(args: argparse.Namespace, study: Study) -> None:
    """Before the work, and not after it."""
    inputs = [*args.data, *(base.data.name for base in study.bases), args.test]
    if args.figures:
        make_folder(args.figures)
    for path in args.out or ():
        tables.table_suffix(path)
        refuse_to_overwrite(path, inputs)
        _check_writable(path)


def _check_writable(path: str | Path) -> None:
    if Path(path).expanduser().is_dir():
        raise BmpaError(f"cannot write {path}: it is a folder")
    with suppress(Cancelled), replacing(path):
        raise Cancelled


def make_folder(name: str) -> Path:
    folder = Path(name).expanduser()
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        reason = "it is a file" if os.path.isfile(folder) else error.strerror
        raise BmpaError(f"cannot make the folder {name}: {reason}") from None
    _check_writable(folder / "results.csv")
    return folder


def _draw(results: Results, folder: Path) -> None:
    from bmpa.study.figures import VIEWS, write_figure

    for view in VIEWS:
        for suffix in (".png", ".svg"):
            write_figure(results, view, folder / f"{view}{suffix}")
