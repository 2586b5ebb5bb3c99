"""Count the predictions in students' reports, and list their written answers."""

import argparse

from bmpa.cli.console import print_note
from bmpa.errors import BmpaError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Add the arguments of `bmpa summary`."""
    parser.add_argument(
        "reports",
        metavar="REPORT",
        nargs="+",
        help="a report from the app or a browser, or a folder of them",
    )
    parser.add_argument("--out", metavar="FILE.csv", help="write a row for each student")


def run(args: argparse.Namespace) -> None:
    """Print the summary, after a note on each file that is skipped."""
    from bmpa.lessons.class_answers import collect_answers
    from bmpa.lessons.class_summary import as_shown, save_table, summary_text

    answers = collect_answers(args.reports)
    for note in answers.notes:
        print_note(as_shown(note))
    if not answers.lessons:
        raise BmpaError("there is no report to summarise")
    if args.out:
        save_table(answers, args.out)
    print(summary_text(answers))
