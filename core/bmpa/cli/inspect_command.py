"""Show how a data file is understood: its rows, features, label and classes."""

import argparse
import json
import sys

import numpy as np

from bmpa.cli.console import progress_bar, table
from bmpa.cli.reader_flags import add_reading_flags, reading_from
from bmpa.data.dataset import Dataset, DataSource
from bmpa.data.import_report import SEPARATORS
from bmpa.data.loading import load
from bmpa.units import percent


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Add the arguments of `bmpa inspect`."""
    parser.add_argument("data", metavar="FILE", help="a file, or the name of a data set")
    parser.add_argument(
        "--json", action="store_true", help="print one object; notes go to standard error"
    )
    add_reading_flags(parser)


def run(args: argparse.Namespace) -> None:
    """Load the data, and print what was understood of it."""
    with progress_bar("Reading") as progress:
        dataset = load(DataSource(args.data, reading=reading_from(args)), progress=progress)
    counts = np.bincount(dataset.y, minlength=len(dataset.classes)).tolist()
    classes = dict(zip(dataset.classes, counts, strict=True))
    rows, features = dataset.x.shape
    if args.json:
        facts = {"rows": rows, "features": features, "label": dataset.label_name}
        print(json.dumps({**facts, "classes": classes}))
        for note in dataset.notes:
            print(_printable(note), file=sys.stderr)
        return
    print(
        table(
            [(name, _printable(value)) for name, value in _facts(dataset).items()], left_aligned=2
        )
    )
    shares = [(_printable(c), f"{n:,}", percent(n / max(rows, 1))) for c, n in classes.items()]
    print(table(shares, indent="  "))
    if dataset.notes:
        print("", *map(_printable, dataset.notes), sep="\n")


def _facts(dataset: Dataset) -> dict[str, str]:
    facts = {"data": dataset.name}
    if dataset.report:
        layout = dataset.report.layout
        facts["format"] = layout.format
        if layout.encoding:
            facts["encoding"] = layout.encoding
        if layout.sheet is not None:
            facts["sheet"] = layout.sheet
        if layout.separator is not None:
            names = {character: name for name, character in SEPARATORS.items()}
            facts["separator"] = names.get(layout.separator, layout.separator)
        if layout.header is not None:
            facts["header"] = "yes" if layout.header else "no"
    features = f"{dataset.x.shape[1]:,}"
    if dataset.image_shape:
        features += " ({} x {} images)".format(*dataset.image_shape)
    return facts | {
        "rows": f"{len(dataset.y):,}",
        "features": features,
        "defaults": f"--scale {dataset.scale} --order {dataset.order} --gamma {dataset.gamma:g}",
        "label": dataset.label_name,
        "classes": str(len(dataset.classes)),
    }


def _printable(text: str) -> str:
    """Return text with any control codes escaped, so that they never reach the terminal."""
    return text if text.isprintable() else repr(text)
