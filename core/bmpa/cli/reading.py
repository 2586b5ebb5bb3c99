"""The flags that overrule what a file reader would guess."""

import argparse

from bmpa.data.dataset import ReadOptions


def add_reading_flags(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("reading a file (each is guessed unless given)")
    group.add_argument(
        "--label", metavar="COLUMN", help="the column of classes: its name, or its number from 1"
    )
    group.add_argument(
        "--separator", metavar="CHARACTER", help="one character, or comma, semicolon, tab or space"
    )
    group.add_argument("--header", choices=("yes", "no"), help="whether a row names the columns")
    group.add_argument("--sheet", help="the sheet of a workbook: its name, or its number from 1")


def reading_from(args: argparse.Namespace) -> ReadOptions:
    header = None if args.header is None else args.header == "yes"
    return ReadOptions(label=args.label, separator=args.separator, header=header, sheet=args.sheet)
