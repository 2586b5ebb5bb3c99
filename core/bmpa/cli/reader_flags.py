"""This module defines the flags that overrule what a file reader would guess."""

import argparse
from dataclasses import replace

from bmpa.data.dataset import ReadOptions


def add_reading_flags(parser: argparse.ArgumentParser) -> None:
    """Add a flag for each field of ReadOptions."""
    group = parser.add_argument_group("reading a file (each is guessed unless given)")
    group.add_argument(
        "--label", metavar="COLUMN", help="the column of classes: its name, or its number from 1"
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
    return replace(layout_from(args), label=args.label, keep=args.keep, ignore=args.ignore)


def layout_from(args: argparse.Namespace) -> ReadOptions:
    """Return the ReadOptions that the flags of `add_layout_flags` ask for."""
    return ReadOptions(
        separator=args.separator,
        header=None if args.header is None else args.header == "yes",
        sheet=args.sheet,
        encoding=args.encoding,
    )
