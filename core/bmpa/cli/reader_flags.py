"""The flags that overrule what a file reader would guess."""

import argparse
import os
from dataclasses import replace

from bmpa.data.read_options import ReadOptions


def add_reading_flags(parser: argparse.ArgumentParser) -> None:
    """Add a flag for each field of ReadOptions."""
    group = parser.add_argument_group("reading a file (each is guessed unless given)")
    group.add_argument(
        "--label",
        metavar="COLUMN",
        help="the column of classes, by name or number from 1; or a file with one label a line",
    )
    add_layout_flags(group)
    group.add_argument(
        "--keep", action="append", metavar="COLUMN", help="use it as a feature; may be repeated"
    )
    group.add_argument(
        "--ignore", action="append", metavar="COLUMN", help="leave it out; may be repeated"
    )


def add_layout_flags(group: argparse._ArgumentGroup) -> None:
    """Add the flags that say how a file is laid out, but not what becomes of its columns."""
    group.add_argument(
        "--separator", metavar="CHARACTER", help="one character, or comma, semicolon, tab or space"
    )
    group.add_argument("--header", choices=("yes", "no"), help="whether a row names the columns")
    group.add_argument("--sheet", help="the sheet of a workbook: its name, or its number from 1")
    group.add_argument(
        "--encoding", metavar="NAME", help="the encoding of a text file, such as utf-8 or cp1250"
    )


def reading_from(args: argparse.Namespace) -> ReadOptions:
    """Return the ReadOptions that the flags ask for."""
    reading = replace(layout_from(args), keep=args.keep, ignore=args.ignore)
    if args.label is not None and _names_a_file(args.label):
        return replace(reading, label_file=args.label)
    return replace(reading, label=args.label)


def _names_a_file(label: str) -> bool:
    """Return whether --label is a file's path. A bare word such as "target" is always a column."""
    looks_like_path = os.path.dirname(label) or os.path.splitext(label)[1]
    return bool(looks_like_path) and os.path.isfile(os.path.expanduser(label))


def layout_from(args: argparse.Namespace) -> ReadOptions:
    """Return the ReadOptions that the flags of `add_layout_flags` ask for."""
    return ReadOptions(
        separator=args.separator,
        header=None if args.header is None else args.header == "yes",
        sheet=args.sheet,
        encoding=args.encoding,
    )
