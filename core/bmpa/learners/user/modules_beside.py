"""The modules beside a plugin's file, which are read with it and which only it can import.

So two plugins may each have a settings.py, a Dask worker needs none of the files, and a study's key
covers just the text that runs.
"""

import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from importlib import util
from importlib.machinery import ModuleSpec, SourceFileLoader
from pathlib import Path, PurePosixPath
from types import CodeType, ModuleType

from bmpa.learners.user.user_modules import file_of, follow_imports, imported_names, is_users_file


def read_modules_beside(file: Path, source: bytes) -> dict[str, bytes]:
    """Return the sources that a plugin imports from its folder, by their paths from there."""
    sources, _ = follow_imports(imported_names(source), partial(_files_beside, file))
    return {path.relative_to(file.parent).as_posix(): sources[path] for path in sorted(sources)}


def _files_beside(plugin: Path, name: str) -> list[Path]:
    module, package = plugin.with_name(f"{name}.py"), plugin.with_name(name)
    if module == plugin or not (module.is_file() or package.is_dir()) or _is_installed(name):
        return []
    if module.is_file() and not (package / "__init__.py").is_file():
        return [module]
    return list(package.rglob("*.py"))


def _is_installed(name: str) -> bool:
    """Return whether the name is taken, as another rule called random.py must not be imported."""
    file = file_of(name)
    return name in sys.stdlib_module_names or (file is not None and not is_users_file(name, file))


class ReadSourceLoader(SourceFileLoader):
    """A loader for a source that was read earlier. Its file may have changed, or be elsewhere."""

    def __init__(self, name: str, file: Path, source: bytes) -> None:
        super().__init__(name, str(file))
        self._source = source

    def get_code(self, fullname: str) -> CodeType:
        """Compile the source. A cached .pyc file could be that of another version."""
        return compile(self._source, self.path, "exec", dont_inherit=True)


class ModulesBeside:
    """A finder of the modules that `read_modules_beside` read, and those that it has loaded."""

    def __init__(self, folder: Path, sources: Mapping[str, bytes]) -> None:
        self._folder = folder
        self._sources = sources
        self._loaded: dict[str, ModuleType] = {}
        self._names: set[str] = set()  # of the modules, and of the packages that hold them
        for path in sources:
            parts = PurePosixPath(path).with_suffix("").parts
            self._names.update(".".join(parts[: end + 1]) for end in range(len(parts)))

    def find_spec(self, name: str, path: object, target: object = None) -> ModuleSpec | None:
        """Return the spec of one of these modules, as `sys.meta_path` asks."""
        if name not in self._names:
            return None
        stem = name.replace(".", "/")
        file = f"{stem}.py" if f"{stem}.py" in self._sources else f"{stem}/__init__.py"
        source = self._sources.get(file, b"")  # A package need not have an __init__.py.
        loader = ReadSourceLoader(name, self._folder / file, source)
        return util.spec_from_file_location(name, loader.path, loader=loader)

    @contextmanager
    def importable(self) -> Iterator[None]:
        """Let `import` find these modules within the block, and hide any others of their names."""
        if not self._names or self in sys.meta_path:
            yield
            return
        hidden = self._take_from_sys_modules()
        sys.modules.update(self._loaded)
        sys.meta_path.insert(0, self)
        try:
            yield
        finally:
            sys.meta_path.remove(self)
            self._loaded = self._take_from_sys_modules()
            sys.modules.update(hidden)

    def _take_from_sys_modules(self) -> dict[str, ModuleType]:
        return {name: sys.modules.pop(name) for name in self._names if name in sys.modules}
