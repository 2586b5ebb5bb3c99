"""The modules that a user wrote: which they are, and what they import."""

import ast
import hashlib
import sys
import sysconfig
from collections.abc import Callable, Iterable
from contextlib import suppress
from importlib import util
from pathlib import Path
from types import FunctionType, ModuleType


def module_of(value: object) -> ModuleType | None:
    """Return the module that defines a class, a function or an object's class, if it is loaded."""
    if isinstance(value, ModuleType):
        return value
    defined = value if isinstance(value, type | FunctionType) else type(value)
    return sys.modules.get(defined.__module__)


def file_of(name: str) -> str | None:
    """Return the file of the top-level module of this name, without importing it."""
    if name in sys.modules:
        return getattr(sys.modules[name], "__file__", None)
    spec = util.find_spec(name)
    return spec.origin if spec else None


def is_users_file(name: str, file: str | None) -> bool:
    """Return whether a module's file belongs neither to Python nor to an installed package."""
    if not file or not Path(file).is_file() or name.partition(".")[0] == "bmpa":
        return False
    path = Path(file)
    is_installed = not {"site-packages", "dist-packages"}.isdisjoint(path.parts)
    return not is_installed and not path.is_relative_to(sysconfig.get_path("stdlib"))


def is_users_module(module: ModuleType) -> bool:
    """Return whether a module was loaded from a file of the user's."""
    return is_users_file(module.__name__, vars(module).get("__file__"))


def imported_names(source: bytes) -> set[str]:
    """Return the top-level names that a source imports, in its functions too."""
    try:
        tree = ast.parse(source)
    except (SyntaxError, ValueError, RecursionError, MemoryError):  # Running it will say so.
        return set()
    names = []
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            names += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
            names.append(node.module)
    return {name.partition(".")[0] for name in names}


def follow_imports(
    names: Iterable[str], files_of: Callable[[str], list[Path]]
) -> tuple[dict[Path, bytes], set[str]]:
    """Read the files of these modules, and of those that they import in turn.

    Return their sources, and the names for which `files_of` gave no file.
    """
    sources: dict[Path, bytes] = {}
    files_by_name: dict[str, list[Path]] = {}
    waiting = list(names)
    while waiting:
        name = waiting.pop()
        if name in files_by_name:
            continue
        files_by_name[name] = files_of(name)
        for file in files_by_name[name]:
            with suppress(OSError):  # Importing it will say so.
                sources[file] = file.read_bytes()
                waiting += imported_names(sources[file])
    return sources, {name for name, files in files_by_name.items() if not files}


def modules_fingerprint(names: Iterable[str]) -> str:
    """Return a hash of the modules that these lead to, so that a study notices any change.

    It covers the text of the user's own files, and the version of each installed package.
    """
    sources, packages = follow_imports(names, _users_files)
    parts = [hashlib.sha256(source).hexdigest() for source in sources.values()]
    parts += [f"{name} {getattr(sys.modules.get(name), '__version__', '')}" for name in packages]
    return hashlib.sha256(repr(sorted(parts)).encode()).hexdigest()


def code_fingerprint(code: Iterable[object]) -> str:
    """Return the `modules_fingerprint` of the modules that define these classes and functions."""
    modules = [module_of(each) for each in code]
    main = sys.modules["__main__"]
    if main in modules:  # A notebook has no file in which to read its imports.
        modules += map(module_of, list(vars(main).values()))
    return modules_fingerprint(module.__name__.partition(".")[0] for module in modules if module)


def _users_files(name: str) -> list[Path]:
    file = file_of(name)
    if file is None:  # A folder without __init__.py may hold anything, so take what is loaded.
        within = [each for key, each in list(sys.modules.items()) if key.startswith(f"{name}.")]
        return [Path(str(each.__file__)) for each in within if each and is_users_module(each)]
    if not is_users_file(name, file):
        return []
    path = Path(file)
    return list(path.parent.rglob("*.py")) if path.name == "__init__.py" else [path]
