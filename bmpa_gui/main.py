"""The `bmpa-gui` command. It reads the flags before Qt is imported."""

import argparse
import os
import sys
from collections.abc import Sequence
from contextlib import suppress
from typing import NoReturn

from bmpa.cli.main import Parser
from bmpa.cli.standard_streams import discard_output, prepare_standard_streams
from bmpa.errors import BmpaError


def parse(arguments: Sequence[str] | None) -> argparse.Namespace:
    """Read the command line, or exit with a message if it is wrong."""
    from bmpa.cli.setup_flags import add_setup_flags

    parser = Parser(prog="bmpa-gui", description="Watch budgeted kernel learners race.")
    add = parser.add_argument
    add("data", nargs="?", metavar="DATA", help="a name from `bmpa list`, data or an experiment")
    add("--lesson", metavar="NAME", help="open a lesson: a name from `bmpa list`, or a file")
    add("--play", action="store_true", help="start playing at once")
    add("--quit-at-end", action="store_true", help="with --play, run flat out; then quit")
    add("--screenshot", metavar="FILE.png", help="save the window once the run has come to rest")
    add("--gif", metavar="FILE.gif", help="save the whole run as an animation, and quit")
    add("--web", metavar="FILE.html", help="save the lesson or the race as a web page, and quit")
    add("--theme", choices=("system", "light", "dark"), help="default: as it was last time")
    add("--size", metavar="WIDTHxHEIGHT", type=_size, help="of the window, such as 1280x720")
    # bmpa.show() gives this flag, and sends its experiment through the standard input.
    add("--from-python", action="store_true", help=argparse.SUPPRESS)
    add_setup_flags(parser)
    args = parser.parse_args(arguments)
    if args.lesson and args.data:
        parser.error("a lesson brings its own data: give DATA or --lesson, not both")
    if args.gif and args.web:
        parser.error("give --gif or --web, not both")
    return args


def _size(text: str) -> tuple[int, int]:
    width, _, height = text.partition("x")
    if not (width.isdecimal() and height.isdecimal() and max(int(width), int(height)) <= 8192):
        raise argparse.ArgumentTypeError(f"{text!r} is not a size such as 1280x720")
    return int(width), int(height)


def main(arguments: Sequence[str] | None = None) -> int:
    """Run the app. Once the window has been open this ends the process, and does not return."""
    # Before NumPy loads: with more threads, small products in a worker starve the window.
    for variable in ("OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"):
        os.environ[variable] = "1"
    os.environ["PYQTGRAPH_QT_LIB"] = "PySide6"
    prepare_standard_streams()
    args = parse(arguments)

    def report(problem: str) -> None:
        if args.from_python:
            print(*problem.splitlines(), flush=True)
        print("bmpa-gui:", *problem.splitlines(), file=sys.stderr, flush=True)

    try:
        from bmpa.adapters.show import READY
        from bmpa.playback.precompiling import compile_opening_learners
        from bmpa_gui.app.preflight import check_qt, start_qt

        if not args.learner:
            compile_opening_learners()  # On a first launch, this goes on while Qt loads.
        check_qt()
        start_qt(report)
        if args.from_python:
            args.pickled_request = sys.stdin.buffer.read()
            print(READY, flush=True)
            discard_output()  # The program that called bmpa.show() reads no further.
        from bmpa_gui.app.application import run_application

        status = run_application(args)
    except BmpaError as error:
        report(str(error))
        return 1
    _end_process(status)


def _end_process(status: int) -> NoReturn:
    """Exit without shutting Python down, once everything that must be saved has been.

    A worker may be deep in compiled code or in the compiler, and shutting Python down around it
    can take seconds or crash.
    """
    import shiboken6
    from PySide6.QtCore import QCoreApplication

    # Qt hands what was copied over to the system only when the application is destroyed.
    if application := QCoreApplication.instance():
        shiboken6.delete(application)
    for stream in (sys.stdout, sys.stderr):
        with suppress(OSError):  # nobody reads it any more
            stream.flush()
    os._exit(status)
