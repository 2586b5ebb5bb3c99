"""Code from outside this package: running it, and reporting what goes wrong in it."""

import sys
import threading
import traceback
from collections.abc import Hashable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from types import ModuleType
from typing import Any, ClassVar, NamedTuple, Self

from bmpa.errors import BmpaError
from bmpa.learners.user.modules_beside import ModulesBeside, ReadSourceLoader
from bmpa.learners.user.seeding import RandomStates

_ONE_AT_A_TIME = threading.RLock()


class UserCode:
    """A rule or a learner that the user has brought: a file, a class or an object.

    Making, copying and unpickling one run nothing. Any exception in the user's code becomes a
    BmpaError of one line, which says where it was raised.
    """

    current_call: ClassVar[object | None] = None
    """A new object for each call into a user's code, so that a watchdog can spot a long one."""

    noun = "learner"  # what messages call it

    def __init__(self, name: str, file: Path | None = None) -> None:
        self.name = name  # with which messages begin
        self.file = file

    def __deepcopy__(self, memo: object) -> Self:
        return self

    def load(self) -> object:
        """Import or run whatever it needs, unless that is done. This may take seconds."""
        raise NotImplementedError

    def entry_points(self) -> list[object]:
        """Return the code that the app calls, as `SharedVariables.find` takes it."""
        return [self.load()]

    @contextmanager
    def in_use(self) -> Iterator[None]:
        """Keep other threads out of any user's code, whose generators and variables are global."""
        with _ONE_AT_A_TIME:
            yield

    @contextmanager
    def running(self) -> Iterator[None]:
        """Mark a call into the user's code, and turn its exceptions into BmpaErrors."""
        UserCode.current_call = object()
        try:
            yield
        except KeyboardInterrupt:
            raise
        except BaseException as error:  # sys.exit() too must stop only the user's own lane
            raise self._describe(error) from error
        finally:
            UserCode.current_call = None

    def error(self, text: str, line: int | None = None) -> BmpaError:
        """Return an error that names this code, and the line of its file if that is known."""
        return BmpaError(f"{self.name}, line {line}: {text}" if line else f"{self.name}: {text}")

    def _describe(self, error: BaseException) -> BmpaError:
        frames = traceback.extract_tb(error.__traceback__)
        lines = [frame.lineno for frame in frames if frame.filename == str(self.file)]
        line = lines[-1] if lines else None
        text = " ".join(str(error).split())
        if isinstance(error, SyntaxError) and not lines:
            line = error.lineno or 1
            text = error.msg
        name = type(error).__name__
        return self.error(f"{name}: {text}" if text else name, line)


class _RunFile(NamedTuple):
    """What running a plugin's file has made."""

    module: ModuleType
    beside: ModulesBeside


class PluginFile(UserCode):
    """The source of a user's file and of the modules beside it, run when it is first needed."""

    child_only: ClassVar[set[Path]] = set()
    """The files that this process has promised not to run itself."""

    _all_run: ClassVar[dict[Hashable, _RunFile]] = {}

    noun = "file"
    file: Path
    defines = ""  # the name that a plugin of this kind must define

    def __init__(self, file: Path, source: bytes, beside: Mapping[str, bytes]) -> None:
        super().__init__(file.name, file)
        self.source = source
        self.beside = beside  # as `read_modules_beside` returns them
        self._key = (file, source, *beside.items())
        self._run: _RunFile | None = None

    @classmethod
    def like(cls, other: "PluginFile") -> Self:
        """Return a plugin of this kind with the sources of another."""
        return cls(other.file, other.source, other.beside)

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.file, self.source, self.beside)

    def entry_points(self) -> list[object]:
        """Return the module, with the name that the app calls in it."""
        return [(self.module(), self.defines)]

    @contextmanager
    def in_use(self) -> Iterator[None]:
        """Also let the block import the modules beside the file."""
        with super().in_use(), self._run_once().beside.importable():
            yield

    def module(self) -> ModuleType:
        """Return what the file defines. It is run, unless this process has done so before."""
        return self._run_once().module

    def run_file(self) -> ModuleType:
        """Run the file in this process, and return what it defines."""
        module = ModuleType(f"bmpa_rule_{self.file.stem}")
        loader = ReadSourceLoader(module.__name__, self.file, self.source)
        module.__file__ = loader.path
        module.__loader__ = loader
        beside = ModulesBeside(self.file.parent, self.beside)
        # What the file draws as it runs must be the same in each process.
        with super().in_use(), beside.importable(), RandomStates.from_seed(0).in_use():
            sys.modules[module.__name__] = module  # dataclasses look their module up
            with self.running():
                loader.exec_module(module)
        self._run = PluginFile._all_run[self._key] = _RunFile(module, beside)
        return module

    def _run_once(self) -> _RunFile:
        if self.file in PluginFile.child_only:
            raise BmpaError(f"{self.name}: this {self.noun} may run only in a process of its own")
        self._run = self._run or PluginFile._all_run.get(self._key)
        if self._run is None:
            self.run_file()
        assert self._run
        return self._run
