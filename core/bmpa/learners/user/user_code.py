"""This module calls code that this package did not write, and reports what goes wrong in it."""

import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from types import ModuleType
from typing import Any, ClassVar, Self

from bmpa.errors import BmpaError


class UserCode:
    """A UserCode is a rule or a learner that the user has brought: a file, a class or an object.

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


class PluginFile(UserCode):
    """A PluginFile is the source of a user's file, which is run when it is first needed."""

    child_only: ClassVar[set[Path]] = set()
    """The files that this process has promised not to run itself."""

    _modules: ClassVar[dict[tuple[Path, bytes], ModuleType]] = {}

    noun = "file"
    file: Path

    def __init__(self, file: Path, source: bytes) -> None:
        super().__init__(file.name, file)
        self.source = source

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.file, self.source)

    def module(self) -> ModuleType:
        """Return what the file defines. It is run, unless this process has done so before."""
        if self.file in PluginFile.child_only:
            raise BmpaError(f"{self.name}: this {self.noun} may run only in a process of its own")
        return PluginFile._modules.get((self.file, self.source)) or self.run_file()

    def run_file(self) -> ModuleType:
        """Run the file in this process, and return what it defines."""
        module = ModuleType(f"bmpa_rule_{self.file.stem}")
        module.__file__ = str(self.file)
        sys.modules[module.__name__] = module  # dataclasses look their module up
        with self.running():
            exec(compile(self.source, str(self.file), "exec"), vars(module))
        PluginFile._modules[self.file, self.source] = module
        return module
