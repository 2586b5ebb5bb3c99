"""Run the experiments of the paper and the thesis again, and judge their claims."""

import argparse
import sys
from collections.abc import Sequence

from bmpa.cli.console import table
from bmpa.cli.study import add_worker_flags, executor_for, make_folder, raise_failures, watching
from bmpa.files import replacing
from bmpa.study.reproduction.protocol import FULL, QUICK
from bmpa.study.results import Results
from bmpa.study.runner import Runner
from bmpa.study.store import Store
from bmpa.study.tables import write_text
from bmpa.study.trials import Outcome, Trial


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--out", default="reproduction", metavar="DIR", help="the folder to write (reproduction)")
    add("--quick", action="store_true", help="fewer shuffles and examples: a minute or two")
    add("--data-dir", metavar="DIR", help="a folder with usps, protein, mnist, eeg or australian")
    add_worker_flags(parser)


def run(args: argparse.Namespace) -> None:
    from threadpoolctl import threadpool_limits

    from bmpa.study.reproduction.report import html_report, verdicts_csv
    from bmpa.study.reproduction.reproduce import Reproduction

    executor, store = executor_for(args), Store(args.store, args.fresh)
    outcomes: dict[str, Outcome] = {}  # the figures share runs

    def perform(title: str, trials: Sequence[Trial]) -> Results:
        runner = Runner(trials, store, outcomes)
        with watching(title) as watch:
            results = runner.run(executor, watch)
        outcomes.update((trial.key, outcome) for trial, outcome in runner.outcomes.items())
        return results

    protocol = QUICK if args.quick else FULL
    reproduction = Reproduction(protocol, perform, args.data_dir)
    folder, sections = make_folder(args.out), []
    for name, used, where in reproduction.data_notes():
        if where:
            print(f"note: {name}: {used}", file=sys.stderr)
    with threadpool_limits(1):
        for section in reproduction.sections():
            sections.append(section)
            for suffix, content in section.files.items():
                with replacing(folder / f"{section.name}{suffix}") as draft:
                    draft.write_bytes(content)
    failures = [outcome for outcome in outcomes.values() if isinstance(outcome, str)]
    write_text(folder / "verdicts.csv", verdicts_csv(sections))
    report = html_report(sections, reproduction.data_notes(), protocol, failures)
    write_text(folder / "report.html", report)
    if store.trouble:
        print(f"note: {store.trouble}", file=sys.stderr)
    rows = [[s.name, c.text, c.verdict.value, c.tally] for s in sections for c in s.claims]
    print(f"{table(rows, left=4)}\n\nThe report is {folder / 'report.html'}")
    raise_failures(failures, len(outcomes))
