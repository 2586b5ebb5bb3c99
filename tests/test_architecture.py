"""The rules of docs/architecture.md, checked on the source."""

import ast
import re
import subprocess
import sys
from collections import Counter
from graphlib import TopologicalSorter
from pathlib import Path

import pytest

from bmpa.learners.registry import LEARNERS

ROOT = Path(__file__).parents[1]
SOURCES = {
    file.relative_to(ROOT).as_posix(): ast.parse(file.read_text(encoding="utf-8"))
    for folder in ("core", "bmpa_gui")
    for file in (ROOT / folder).rglob("*.py")
}
# A package imports only from the rows below its own.
CORE_LAYERS = [
    {"cli"},
    {"playback", "study", "lessons", "adapters"},
    {"pictures", "formats"},
    {"explain"},
    {"run"},
    {"learners", "data"},
]
GUI_LAYERS = [
    {"app"},
    {"documents", "web"},
    {"race", "step", "study", "sandbox", "lessons"},
    {"importing", "export"},
    {"charts"},
    {"widgets"},
    {"state"},
]


def nodes(*folders):
    for file, tree in SOURCES.items():
        if file.startswith(folders):
            for node in ast.walk(tree):
                yield file, node


def imports(*folders):
    """Yield each file with the dotted name of each thing that it imports."""
    for file, node in nodes(*folders):
        if isinstance(node, ast.Import):
            yield from ((file, alias.name) for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert node.level == 0, f"{file} has a relative import"
            yield from ((file, f"{node.module}.{alias.name}") for alias in node.names)


def importers(folder, *prefixes):
    return {file for file, name in imports(folder) if name.startswith(prefixes)}


def test_core_never_imports_qt():
    assert importers("core", "PySide6", "shiboken6", "pyqtgraph", "bmpa_gui") == set()


@pytest.mark.parametrize(
    ("folder", "package", "layers"),
    [("core/bmpa", "bmpa", CORE_LAYERS), ("bmpa_gui", "bmpa_gui", GUI_LAYERS)],
)
def test_imports_run_one_way(folder, package, layers):
    parts = {path.parent.name for path in (ROOT / folder).glob("*/__init__.py")}
    assert parts == set().union(*layers)
    not_below = set()
    for layer in layers:
        not_below |= layer
        for part in layer:
            forbidden = [f"{package}.{other}." for other in not_below - {part}]
            assert importers(f"{folder}/{part}/", *forbidden) == set(), part


def test_no_imports_run_in_a_circle():
    def module(file):
        return file.removeprefix("core/").removesuffix(".py").replace("/", ".")

    graph = {module(file): set() for file in SOURCES}
    for file, name in imports(""):
        graph[module(file)] |= {name, name.rpartition(".")[0]} & graph.keys()
    assert len(list(TopologicalSorter(graph).static_order())) == len(SOURCES)


def test_a_file_name_means_one_thing():
    same_job_in_each_package = {"__init__", "__main__", "main", "commands", "page"}
    counts = Counter(Path(file).stem for file in SOURCES)
    assert {name for name, count in counts.items() if count > 1} == same_job_in_each_package


def test_the_state_has_no_widgets():
    assert importers("bmpa_gui/state", "PySide6.QtWidgets", "pyqtgraph") == set()


def test_only_the_public_names_of_pyqtgraph_are_used():
    import pyqtgraph

    assert {name for _, name in imports("") if name.startswith("pyqtgraph")} == {"pyqtgraph"}
    used = {
        node.attr
        for _, node in nodes("bmpa_gui")
        if isinstance(node, ast.Attribute) and ast.unparse(node.value) in ("pg", "pyqtgraph")
    }
    assert {"PlotWidget", "ViewBox", "AxisItem"} <= used
    for name in used:  # A module, such as `pg.functions`, would lead to names that are not public.
        assert name in sys.modules[getattr(pyqtgraph, name).__module__].__all__, name


def test_nothing_outside_the_state_emits_its_signals():
    of_state = re.compile(
        r"\b_?(document|playback|selection|cursor|messages|tasks|view)\.\w+\.emit"
    )
    found = {
        file
        for file, node in nodes("bmpa_gui")
        if isinstance(node, ast.Attribute) and of_state.search(ast.unparse(node))
    }
    assert found == set()


def test_the_window_starts_threads_in_one_place():
    thread_classes = {"Thread", "QThread", "QThreadPool", "ThreadPoolExecutor"}
    found = {
        file
        for file, node in nodes("bmpa_gui")
        if getattr(node, "attr", getattr(node, "id", None)) in thread_classes
    }
    assert found == {"bmpa_gui/state/task.py"}


def test_nothing_outside_the_learners_names_one():
    outside = importers("", "bmpa.learners.algorithms")
    assert {file for file in outside if not file.startswith("core/bmpa/learners/")} == set()
    # The published experiments and the sandbox are about particular learners.
    may_name_them = (
        "core/bmpa/learners/",
        "core/bmpa/study/reproduction/",
        "core/bmpa/explain/sandbox.py",
    )
    named = {
        (file, node.value)
        for file, node in nodes("")
        if isinstance(node, ast.Constant) and node.value in LEARNERS
    }
    assert {(file, name) for file, name in named if not file.startswith(may_name_them)} == set()


def test_class_names_are_unique():
    counts = Counter(node.name for _, node in nodes("") if isinstance(node, ast.ClassDef))
    assert [name for name, count in counts.items() if count > 1] == []


def test_every_module_class_and_public_function_has_a_docstring():
    missing = []
    for file, tree in SOURCES.items():
        definitions = [
            node
            for node in tree.body
            if isinstance(node, ast.ClassDef | ast.FunctionDef) and not node.name.startswith("_")
        ]
        for node in [tree, *definitions]:
            if not ast.get_docstring(node):
                missing.append(f"{file}: {getattr(node, 'name', 'the module')}")
    assert missing == []


def test_no_docstring_opens_with_this_module_or_its_own_name():
    found = []
    for file, node in nodes(""):
        if isinstance(node, ast.Module | ast.ClassDef):
            name = getattr(node, "name", "module").lstrip("_")
            opening = rf"This |These |(An? |The )?_?{name} (is|are|holds|has|shows)\b"
            if re.match(opening, ast.get_docstring(node) or ""):
                found.append((file, name))
    assert found == []


@pytest.mark.parametrize(
    "start", ["import bmpa_gui.app.application", "import bmpa.cli.main as m; m._parser()"]
)
def test_starting_imports_nothing_heavy(start):
    heavy = "{'numba', 'scipy', 'pandas', 'sklearn', 'matplotlib', 'ziamath'}"
    code = f"import sys; {start}; print(sorted({heavy} & sys.modules.keys()))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "[]"
