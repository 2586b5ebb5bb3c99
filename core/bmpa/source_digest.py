"""A hash of the program's own code, by which a cache notices that the code has changed."""

import functools
import hashlib
import sys
from collections.abc import Sequence
from pathlib import Path


def digest_of_sources(files: Sequence[Path]) -> str:
    """Return a hash of these source files.

    A bundle may have its code inside its executable and not in files. Then that is hashed.
    """
    if getattr(sys, "frozen", False) and not any(file.exists() for file in files):
        return _digest_of_executable()
    digest = hashlib.sha256()
    for file in files:
        digest.update(file.read_bytes().replace(b"\r\n", b"\n"))
    return digest.hexdigest()


@functools.cache
def _digest_of_executable() -> str:
    with open(sys.executable, "rb") as executable:
        return hashlib.file_digest(executable, "sha256").hexdigest()
