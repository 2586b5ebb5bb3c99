"""The disk cache of compiled functions. Where it fails, they are simply compiled again.

It takes the place of numba's own cache, which stops a run when a file is damaged or the disk is
full, needs the source files, and can retry for hours in a Windows folder that denies writes.
"""

import functools
import hashlib
import logging
import os
import pickle
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from importlib import import_module
from pathlib import Path
from typing import Any

from bmpa.files import replacing
from bmpa.source_digest import digest_of_sources

# Compiled code contains the functions and constants that it uses, so the cache's folder is named
# after all of these files.
_COMPILED_SOURCES = (
    "algorithms/*.py",
    "compiler/*.py",
    "operations/*.py",
    "driver.py",
    "record.py",
)
_CHECKSUM_BYTES = hashlib.sha256().digest_size
_FOLDER_NAME_LENGTH = 16
_FILE_KEY_LENGTH = 24

_log = logging.getLogger(__name__)
_may_compile = ContextVar("may_compile", default=True)  # Each thread has its own value.


class NotCachedError(Exception):
    """The error for a function that would have to be compiled within `cache_only`."""


@contextmanager
def cache_only() -> Iterator[None]:
    """Within this block, let this thread raise NotCachedError where it would compile."""
    token = _may_compile.set(False)
    try:
        yield
    finally:
        _may_compile.reset(token)


def compiled_sources() -> list[Path]:
    """Return the files on which the cache is keyed."""
    learners = Path(__file__).parents[1]
    return sorted(file for pattern in _COMPILED_SOURCES for file in learners.glob(pattern))


def cache_folder() -> Path:
    """Return the folder for the code that is compiled from these sources. It may not exist yet."""
    import platformdirs

    base = os.environ.get("NUMBA_CACHE_DIR") or platformdirs.user_cache_dir("bmpa-studio", False)
    return Path(base, _sources_digest()[:_FOLDER_NAME_LENGTH])


class CompileCache:
    """The saved machine code of one function, in the form that numba's dispatcher asks for.

    There is one file for each set of argument types, so processes that compile at the same time
    share no index. A file starts with a checksum, since damaged machine code could crash a run.
    """

    suffix = ".nbc"
    obeys_cache_only = True
    cache_path = None  # Private: the dispatcher's `stats` reads this.

    def __init__(self, function: Callable[..., Any]) -> None:
        self._function = function

    def load_overload(self, signature: Any, context: Any) -> Any:
        """Return the compiled function for these argument types, or None if it must be compiled."""
        context.refresh()
        found = self._read(signature, context)
        if found is None and self.obeys_cache_only and not _may_compile.get():
            raise NotCachedError(self._function.__qualname__)
        return found

    def _read(self, signature: Any, context: Any) -> Any:
        """Return the function that was saved for these argument types, or None."""
        try:
            content = self._path(signature, context.codegen()).read_bytes()
            checksum = content[:_CHECKSUM_BYTES]
            payload = content[_CHECKSUM_BYTES:]
            if hashlib.sha256(payload).digest() != checksum:
                return None
            saved_signature, parts = pickle.loads(payload)
            if saved_signature != signature:  # two types may have the same name
                return None
            return self._rebuild(context, parts)
        except Exception:
            _log.debug("%s is not in the cache", self._function.__qualname__, exc_info=True)
            return None

    def save_overload(self, signature: Any, result: Any) -> None:
        """Save a function that has just been compiled, if that is possible."""
        if result.library.has_dynamic_globals:  # it holds addresses in this process
            return
        try:
            parts = self._take_apart(result)
            payload = import_module("numba.core.serialize").dumps((signature, parts))
            path = self._path(signature, result.codegen)
            path.parent.mkdir(parents=True, exist_ok=True)
            with replacing(path, wait_for_disk=False) as draft:
                draft.write_bytes(hashlib.sha256(payload).digest() + payload)
        except Exception:
            _log.debug("%s cannot be cached", self._function.__qualname__, exc_info=True)

    def _take_apart(self, result: Any) -> Any:
        """Return the parts of a compiled function that can be pickled."""
        return result._reduce()  # Private: numba's own cache saves a function in the same way.

    def _rebuild(self, context: Any, parts: Any) -> Any:
        """Return the compiled function that these are the parts of."""
        return import_module("numba.core.compiler").CompileResult._rebuild(context, *parts)

    def _path(self, signature: Any, codegen: Any) -> Path:
        """Return the file that is named after all that decides the machine code."""
        function = self._function
        description = [
            function.__module__,
            function.__qualname__,
            digest_of_sources([Path(function.__code__.co_filename)]),  # it may not be a learner's
            pickle.dumps([cell.cell_contents for cell in function.__closure__ or ()]),
            str(signature),
            codegen.magic_tuple(),  # the system and the processor
            import_module("numba").__version__,
            sys.implementation.cache_tag,
        ]
        key = hashlib.sha256(repr(description).encode()).hexdigest()[:_FILE_KEY_LENGTH]
        return cache_folder() / f"{function.__name__}-{key}{self.suffix}"


@functools.cache
def _sources_digest() -> str:
    return digest_of_sources(compiled_sources())
