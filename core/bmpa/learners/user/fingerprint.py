"""This module sums up the code that a model depends on, so that a study notices any change."""

import hashlib
import sys
import sysconfig
from collections.abc import Iterable
from pathlib import Path
from types import FunctionType, ModuleType


def code_fingerprint(code: Iterable[object]) -> str:
    """Return a hash of the modules that these classes, functions and modules lead to.

    It covers the text of the user's own files, through their imports, and the version of each
    installed package.
    """
    parts = set()
    seen = set()
    waiting = list(code)
    while waiting:
        module = module_of(waiting.pop())
        if module is None or module in seen:
            continue
        seen.add(module)
        if is_users_module(module):
            parts.add(hashlib.sha256(Path(str(module.__file__)).read_bytes()).hexdigest())
            waiting += vars(module).values()
        else:
            package = module.__name__.partition(".")[0]
            parts.add(f"{package} {getattr(sys.modules.get(package), '__version__', '')}")
    return hashlib.sha256(repr(sorted(parts)).encode()).hexdigest()


def module_of(value: object) -> ModuleType | None:
    """Return the module that defines a class, a function or an object's class, if it is loaded."""
    if isinstance(value, ModuleType):
        return value
    defined = value if isinstance(value, type | FunctionType) else type(value)
    return sys.modules.get(defined.__module__)


def is_users_module(module: ModuleType) -> bool:
    """Return whether a module is a file that belongs neither to Python nor to a package."""
    file = vars(module).get("__file__")
    if not file or not Path(file).is_file() or module.__name__.partition(".")[0] == "bmpa":
        return False
    path = Path(file)
    is_installed = not {"site-packages", "dist-packages"}.isdisjoint(path.parts)
    return not is_installed and not path.is_relative_to(sysconfig.get_path("stdlib"))
