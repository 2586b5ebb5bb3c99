"""Run the experiments of the paper and the thesis again, and judge their claims."""

import argparse
from collections.abc import Sequence

from bmpa.cli.console import print_note, table
from bmpa.cli.study_command import make_folder
from bmpa.cli.study_work import add_worker_flags, executor_for, study_progress_bar
from bmpa.errors import BmpaError
from bmpa.files import replacing
from bmpa.study.reproduction.protocol import FULL, QUICK
from bmpa.study.run_store import RunStore
from bmpa.study.runner import StudyRunner
from bmpa.study.study_results import StudyResults
from bmpa.study.study_stages import failures_text
from bmpa.study.study_tables import write_text
from bmpa.study.trials import Outcome, Trial


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the arguments of `bmpa reproduce`."""
    add = parser.add_argument
    add("--out", default="reproduction", metavar="DIR", help="the folder to write (reproduction)")
    add("--quick", action="store_true", help="fewer shuffles and examples: a minute or two")
    add("--data-dir", metavar="DIR", help="a folder with usps, protein, mnist, eeg or australian")
    add_worker_flags(parser)


def run(args: argparse.Namespace) -> None:
    """Run the published studies, write the report and its files, and print the verdicts."""
    from threadpoolctl import threadpool_limits

    from bmpa.study.reproduction.reproduce import Reproduction
    from bmpa.study.reproduction.verdict_report import html_report, verdicts_csv

    executor = executor_for(args)
    store = RunStore(args.store, args.fresh)
    outcomes: dict[str, Outcome] = {}  # by key, so that a run that two figures share is run once

    def run_trials(title: str, trials: Sequence[Trial]) -> StudyResults:
        runner = StudyRunner(trials, store, known=outcomes)
        with study_progress_bar(title) as update:
            results = runner.run(executor, update)
        for trial, outcome in runner.outcomes.items():
            outcomes[trial.key] = outcome
        return results

    protocol = QUICK if args.quick else FULL
    reproduction = Reproduction(protocol, run_trials, args.data_dir)
    folder = make_folder(args.out)
    for note in reproduction.data_notes():
        if note.where_to_get:
            print_note(f"{note.name}: {note.used}")

    sections = []
    with threadpool_limits(1):
        for section in reproduction.sections():
            sections.append(section)
            for suffix, content in section.files.items():
                with replacing(folder / f"{section.name}{suffix}") as temporary:
                    temporary.write_bytes(content)

    failures = [outcome for outcome in outcomes.values() if isinstance(outcome, str)]
    write_text(folder / "verdicts.csv", verdicts_csv(sections))
    report = html_report(sections, reproduction.data_notes(), protocol, failures)
    write_text(folder / "report.html", report)
    if store.warning:
        print_note(store.warning)
    rows = [
        [section.name, claim.text, claim.verdict.value, claim.tally]
        for section in sections
        for claim in section.claims
    ]
    print(f"{table(rows, left_aligned=4)}\n\nThe report is {folder / 'report.html'}")
    if failures:
        raise BmpaError(failures_text(failures, len(outcomes)))
