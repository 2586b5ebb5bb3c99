"""Print the label that a saved model predicts for each row of a file."""

import argparse
import sys

from bmpa.cli.console import print_note
from bmpa.cli.reader_flags import add_layout_flags, layout_from
from bmpa.data.dataset import DataSource
from bmpa.formats.run_tables import on_one_line
from bmpa.run.trained_model import load_model


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the arguments of `bmpa predict`."""
    parser.add_argument("model", metavar="MODEL", help="a file from `bmpa run --save-model`")
    parser.add_argument(
        "data",
        metavar="DATA",
        help="a data file, which needs no label column, or a name from `bmpa list`",
    )
    add_layout_flags(parser.add_argument_group("reading a file (each is guessed unless given)"))


def run(args: argparse.Namespace) -> None:
    """Carry out `bmpa predict`."""
    from bmpa.data.new_rows import features_of_source  # this imports pandas

    model = load_model(args.model)
    source = DataSource(args.data, reading=layout_from(args))
    features, notes = features_of_source(source, model.columns, model.decimal)
    for note in notes:
        print_note(note)
    lines = [on_one_line(str(label)) + "\n" for label in model.classes]
    sys.stdout.write("".join(lines[index] for index in model.class_indices(features).tolist()))
