"""The program of both executables in the bundle: the window's and `bmpa`.

The app starts its child processes with `sys.executable`, which in a bundle is one of those
executables. So this script also stands in for `python -c` and `python -m`.
"""

import re
import runpy
import sys
from pathlib import Path

_INTERPRETER_FLAG = re.compile("-[A-Za-z]")


def main() -> int:
    """Run what the command line asks for, and return the exit status."""
    arguments = sys.argv[1:]
    if arguments and _INTERPRETER_FLAG.match(arguments[0]):
        for position, flag in enumerate(arguments[:-1]):
            if flag in ("-c", "-m"):
                _run_as_python(flag, arguments[position + 1], arguments[position + 2 :])
                return 0
    if Path(sys.executable).stem.lower() == "bmpa":
        from bmpa.cli.main import main as run_command

        return run_command()
    from bmpa_gui.main import main as run_window

    return run_window()


def _run_as_python(flag: str, program: str, arguments: list[str]) -> None:
    sys.argv = [flag, *arguments]
    if flag == "-m":
        runpy.run_module(program, run_name="__main__", alter_sys=True)
    else:
        exec(program, {"__name__": "__main__"})


if __name__ == "__main__":
    sys.exit(main())
