"""Standard input, output and error that behave alike on every system."""

import errno
import io
import os
import sys
from contextlib import suppress


def prepare_standard_streams() -> None:
    """Make sure that the three streams exist, and that any text can be printed.

    A stream is missing if the shell closed it, as `>&-` does, or in a Windows program that has no
    console. It is replaced by the null device.
    """
    # In this order each gets its usual file descriptor, which a data file would otherwise get.
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        if getattr(sys, name) is None:
            null_device = open(os.devnull, mode, encoding="utf-8")  # noqa: SIM115 (stays open)
            os.set_inheritable(null_device.fileno(), True)
            setattr(sys, name, null_device)
    for stream in (sys.stdout, sys.stderr):
        if not isinstance(stream, io.TextIOWrapper):
            continue
        # Windows would write files and pipes in a code page that has no γ.
        if not stream.isatty() and "PYTHONIOENCODING" not in os.environ:
            stream.reconfigure(encoding="utf-8")
        stream.reconfigure(errors="replace")


def is_closed_pipe(error: OSError) -> bool:
    """Return whether the error says that the program reading our output has stopped."""
    if isinstance(error, BrokenPipeError):
        return True
    # Windows reports it as an invalid argument. A bad file name does too, but names the file.
    return sys.platform == "win32" and error.errno == errno.EINVAL and error.filename is None


def discard_output() -> None:
    """Redirect stdout to nowhere, or Python would flush it again at exit and print a traceback."""
    with suppress(OSError):
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
