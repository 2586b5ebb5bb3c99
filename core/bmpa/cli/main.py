"""The entry point of `bmpa`, which reports each foreseeable failure in one line."""

import argparse
import sys
from collections.abc import Sequence
from importlib import import_module, metadata
from typing import Any, NoReturn

from bmpa.cli.pipes import pipes_as_temporary_files
from bmpa.cli.standard_streams import discard_output, is_closed_pipe, prepare_standard_streams
from bmpa.errors import BmpaError

# The first line of each module's docstring is its command's help text.
_COMMANDS = ("run", "predict", "study", "reproduce", "summary", "list", "inspect")


class Parser(argparse.ArgumentParser):
    """An argument parser that reports an error in one line, and accepts no abbreviated flags."""

    def __init__(self, **options: Any) -> None:
        # An abbreviation that works today would break when a flag is added.
        super().__init__(**options, allow_abbrev=False)

    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: {message} (see {self.prog} --help)\n")


def _parser() -> Parser:
    parser = Parser(prog="bmpa", description="Online kernel learning on a memory budget.")
    parser.add_argument("--version", action="version", version=metadata.version("bmpa-studio"))
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for name in _COMMANDS:
        module = import_module(f"bmpa.cli.{name}_command")
        summary = str(module.__doc__).splitlines()[0]
        command = commands.add_parser(name, help=summary, description=summary)
        module.add_arguments(command)
        command.set_defaults(command=module.run)
    return parser


def main(arguments: Sequence[str] | None = None) -> int:
    """Run the `bmpa` command, and return its exit status."""
    prepare_standard_streams()
    try:
        try:
            args = _parser().parse_args(arguments)
            with pipes_as_temporary_files(args):
                args.command(args)
        finally:
            sys.stdout.flush()  # also after --help, which exits
    except BmpaError as error:
        print("bmpa:", *str(error).splitlines(), file=sys.stderr)
        return 1
    except MemoryError:
        print("bmpa: out of memory; try a smaller budget or --limit", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print("bmpa: interrupted", file=sys.stderr)
        return 130
    except OSError as error:
        discard_output()
        if is_closed_pipe(error):  # the reader has seen enough, as with `| head`
            return 0
        print(f"bmpa: {error.filename or 'cannot write'}: {error.strerror}", file=sys.stderr)
        return 1
    return 0
