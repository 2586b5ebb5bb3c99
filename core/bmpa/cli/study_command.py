"""Run learners over ranges of parameters and many shuffles, and compare them."""

import argparse
import os
from dataclasses import fields, replace
from pathlib import Path

from bmpa.cli.console import print_note, progress_bar, table
from bmpa.cli.run_command import document_for
from bmpa.cli.setup_flags import add_setup_flags, apply_setup_flags, load_plugins
from bmpa.cli.study_work import add_measure_flag, add_worker_flags, executor_for, study_progress_bar
from bmpa.data.catalogue import CATALOGUE
from bmpa.data.read_options import ReadOptions
from bmpa.data.wording import counted
from bmpa.errors import BmpaError
from bmpa.files import check_writable, refuse_to_overwrite
from bmpa.formats import experiment_file
from bmpa.formats.plugin_lanes import with_loaded_names
from bmpa.formats.session_file import SavedStudy
from bmpa.run.experiment import input_files
from bmpa.study import study_tables
from bmpa.study.answer import study_answer
from bmpa.study.grid import Study
from bmpa.study.measures import DIAGNOSTICS
from bmpa.study.run_store import RunStore
from bmpa.study.setting import varied_params
from bmpa.study.study_file import StudyDocument, open_study
from bmpa.study.study_results import StudyResults
from bmpa.study.study_stages import StudyPlanner, StudyStage, failures_text
from bmpa.study.summary import FIRST_ROW, check_reference, rank_table, summary_table

_RANGE_FLAGS = ("budget", "memory", "gamma")
_CHARTS = ("curves", "time", "memory", "heat", *(measure.name for measure in DIAGNOSTICS))


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the arguments of `bmpa study`."""
    parser.epilog = (
        "--budget, --memory, --gamma and --param take ranges here: 25,50,100 or 2kB,8kB or "
        "2^-4..2^4:5 (five values). With --tune, --gamma gives the values to try. "
        "--seed is that of the first shuffle. Files are shuffled unless --order says otherwise; "
        "if their own order gives other results, the answer leads with those."
    )
    parser.add_argument(
        "data",
        nargs="+",
        metavar="DATA",
        help="names from `bmpa list`, files and saved experiments, or one saved study",
    )
    parser.add_argument("--repeats", type=int, metavar="N", help="shuffles (10)")
    add_setup_flags(parser)
    fair_race = parser.add_argument_group("a fair race")
    fair_race.add_argument(
        "--tune",
        action=argparse.BooleanOptionalAction,
        help="pick each learner's γ in runs that are not scored "
        "(default: if different learners compete and no γ is given)",
    )
    add_measure_flag(fair_race, "what learners are judged and tuned by")
    add_worker_flags(parser)
    add = parser.add_argument_group("output").add_argument
    add(
        "--reference",
        metavar="LEARNER",
        help="give differences from this learner, or from the `best` (default: from the first)",
    )
    add("--out", action="append", metavar="FILE", help="each run as .csv, or means as .md or .tex")
    add("--figures", metavar="DIR", help="draw the answer's charts here, as PNG and SVG")
    add("--chart", action="append", choices=_CHARTS, help="with --figures, draw this chart instead")


def run(args: argparse.Namespace) -> None:
    """Run the study, write the files that were asked for, and print its answer and its tables."""
    study, named_files = _study_from(args)
    executor = executor_for(args)
    _check_outputs(args, study, named_files)
    store = RunStore(args.store, args.fresh)
    with progress_bar("loading") as progress:
        planner = StudyPlanner(study, store, progress)
    for note in planner.data_notes():
        print_note(note)
    for stage, runner in planner.stages():
        if stage is StudyStage.SCORING and runner.recalled:
            print_note(f"recalled {counted(runner.recalled, 'run')} from {store.folder}")
        with study_progress_bar(stage.value) as update:
            runner.run(executor, update)
    results = planner.results()
    assert results is not None
    for note in planner.closing_notes():
        print_note(note)

    reference = args.reference or FIRST_ROW
    for path in args.out or ():
        suffix = study_tables.table_suffix(path)
        text = study_tables.table_text(results, suffix, results.measure, reference)
        study_tables.write_text(path, text)
        if suffix == ".csv" and results.in_order:
            print_note(f"{path} has the shuffles; --order file gives the runs in file order")
    if results.finished:
        if args.figures:
            _write_figures(results, Path(args.figures).expanduser(), args.chart)
        _print_results(results, reference)
    if results.failures:
        raise BmpaError(failures_text(results.failures, results.planned))
    if not results.finished:
        raise BmpaError("no learner fits in the memory")


def _print_results(results: StudyResults, reference: str) -> None:
    parts = []
    if answer := study_answer(results):
        parts.append("\n".join([answer.sentence, *answer.remarks]))
    for each in (rank_table(results), summary_table(results, reference=reference)):
        if each:
            parts += [table([each.header, *each.rows], each.name_columns), each.caption]
    print("\n\n".join(parts))


def _study_from(args: argparse.Namespace) -> tuple[Study, list[str]]:
    """Return the study that the flags describe, and the files that its saved documents name.

    The flags override what is saved, so the study itself may not use all those files.
    """
    document = _study_document(args)
    if document:
        saved, named_files = _with_flags(document, args), document.files
    else:
        saved, named_files = _study_of_each_data(args)
    tune = saved.tune if document and args.tune is None else args.tune
    ranges = saved.ranges_in_use
    given = _ranges_from(args)
    if "budget" in given or "memory" in given:  # Each takes the place of the other.
        ranges.pop("budget", None)
        ranges.pop("memory", None)
    study = Study(
        saved.bases,
        ranges | given,
        repeats=saved.repeats if args.repeats is None else args.repeats,
        tune=tune,
        measure=saved.measure if args.measure is None else args.measure,
    )
    return study, named_files


def _ranges_from(args: argparse.Namespace) -> dict[str, str]:
    given = {name: getattr(args, name) for name in _RANGE_FLAGS}
    ranges = {name: text for name, text in given.items() if text is not None}
    for assignment in args.param or ():
        name, equals, text = assignment.partition("=")
        if not equals:
            raise BmpaError(f"--param takes NAME=VALUES, not {assignment!r}")
        name = name.strip()
        ranges[name] = f"{ranges[name]},{text}" if name in ranges else text
    return ranges


def _study_document(args: argparse.Namespace) -> StudyDocument | None:
    """Return the saved study that DATA names, if it names one."""
    files = [name for name in args.data if name not in CATALOGUE]
    if not any(
        experiment_file.stored_format(name) == experiment_file.STUDY_FORMAT for name in files
    ):
        return None
    if len(args.data) > 1:
        raise BmpaError("a saved study names its own data, so it must be the only DATA")
    return open_study(args.data[0])


def _with_flags(document: StudyDocument, args: argparse.Namespace) -> SavedStudy:
    """Return a saved study with the flags applied to its data sets."""
    load_plugins(args.plugin)
    # --learner replaces the saved lanes, whose plugins are then not needed.
    plugins = {} if args.learner else document.plugins
    names = [base.data.name for base in document.study.bases]
    bases = []
    for base in document.study.bases:
        if reason := experiment_file.why_cannot_run(
            experiment_file.Document(base, plugins=plugins)
        ):
            raise BmpaError(reason)
        flags = _flags_for(base.data.name, names, args)
        bases.append(apply_setup_flags(with_loaded_names(base, plugins), flags))
    return replace(document.study, bases=tuple(bases))


def _study_of_each_data(args: argparse.Namespace) -> tuple[SavedStudy, list[str]]:
    """Return a study with an experiment for each DATA, and the files that those name."""
    bases = []
    named_files = []
    for name in args.data:
        flags = _flags_for(name, args.data, args)
        document = document_for(flags)
        bases.append(apply_setup_flags(document.experiment, flags))
        named_files += document.files
    return SavedStudy(tuple(bases)), named_files


def _flags_for(name: str, all_names: list[str], args: argparse.Namespace) -> argparse.Namespace:
    """Return the flags that apply to one of the data sets, as `bmpa run` would take them.

    A study may mix files, generators and bundled sets. A flag that only suits one kind is ignored
    for the others, and is an error only if the study has none of that kind.
    """
    files = [data for data in all_names if data not in CATALOGUE]
    generators = [data for data in all_names if data in CATALOGUE and CATALOGUE[data].generated]
    ignored = [*_RANGE_FLAGS, "param"]  # here these are ranges, which the Study applies
    if files and name not in files:
        ignored += [option.name for option in fields(ReadOptions)]
    if generators and name not in generators:
        ignored += ["length", "noise"]
    flags = argparse.Namespace(**vars(args))
    flags.data = name
    for flag in ignored:
        setattr(flags, flag, None)
    return flags


def _check_outputs(args: argparse.Namespace, study: Study, named_files: list[str]) -> None:
    """Refuse an output that cannot be written now, and not when the work is done."""
    inputs = [*args.data, *named_files, *(args.plugin or ())]
    inputs += [file for base in study.bases for file in input_files(base)]
    if args.chart and not args.figures:
        raise BmpaError("--chart says what --figures draws, so it needs --figures")
    if args.reference is not None:
        check_reference(
            args.reference, [lane.learner for base in study.bases for lane in base.lanes]
        )
    if args.figures:
        make_folder(args.figures)
    for path in args.out or ():
        study_tables.table_suffix(path)
        refuse_to_overwrite(path, inputs)
        check_writable(path)


def make_folder(name: str) -> Path:
    """Create the folder if need be, and check that files can be written in it."""
    folder = Path(name).expanduser()
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        reason = "it is a file" if os.path.isfile(folder) else error.strerror
        raise BmpaError(f"cannot make the folder {name}: {reason}") from None
    check_writable(folder / "results.csv")
    return folder


def _write_figures(results: StudyResults, folder: Path, charts: list[str] | None) -> None:
    """Write the named charts. By default: the score's curves, and its heat map if γ was varied."""
    from bmpa.study.figures import write_figure

    if charts is None:
        charts = ["curves", "heat"] if "gamma" in varied_params(results.settings) else ["curves"]
    diagnostics = {measure.name: measure for measure in DIAGNOSTICS}
    for chart in charts:
        measure = diagnostics.get(chart)
        if measure is None or results.has_values(measure):
            for suffix in (".png", ".svg"):
                view = "curves" if measure else chart
                write_figure(results, view, folder / f"{chart}{suffix}", measure=measure)
