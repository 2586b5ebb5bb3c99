"""The algorithms stay plain, and the compiler stays in its folder."""

import ast
from pathlib import Path

import pytest

import bmpa
from bmpa.learners.compiler.cache import compiled_sources

CORE = Path(bmpa.__file__).parent
LEARNERS = CORE / "learners"
ALGORITHMS = sorted(set((LEARNERS / "algorithms").glob("*.py")) - set(LEARNERS.rglob("__*")))


def tree_of(source):
    return ast.parse(source.read_text(encoding="utf-8"))


def imported_modules(source):
    """Yield the modules that a file imports, also through `import_module`."""
    for node in ast.walk(tree_of(source)):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield node.module
        elif isinstance(node, ast.Call) and "import_module" in ast.dump(node.func):
            yield from (part.value for part in node.args if isinstance(part, ast.Constant))


def compiled_functions(source):
    for node in ast.walk(tree_of(source)):
        decorators = " ".join(map(ast.dump, getattr(node, "decorator_list", ())))
        if "compiled" in decorators or "inlined" in decorators:
            yield node


def names_in_body(function):
    nodes = (node for statement in function.body for node in ast.walk(statement))
    return {node.id for node in nodes if isinstance(node, ast.Name)}


def step_of(source):
    [step] = [function for function in compiled_functions(source) if function.name == "step"]
    return step


def test_bmpas_step_has_at_most_20_lines():
    step = step_of(LEARNERS / "algorithms" / "bmpa.py")
    assert step.end_lineno - step.lineno + 1 <= 20


@pytest.mark.parametrize("source", ALGORITHMS, ids=lambda source: source.name)
def test_an_algorithm_is_a_step_over_operations_without_vectors(source):
    if source.name != "baselines.py":  # It is plain NumPy, and needs no compiled step.
        assert [argument.arg for argument in step_of(source).args.args] == ["model", "x", "y"]
    hidden = ("simd", "lookahead")
    assert [module for module in imported_modules(source) if module.endswith(hidden)] == []


def test_only_the_compiler_folder_imports_numba_or_llvm():
    sources = [*CORE.rglob("*.py"), *(Path(__file__).parents[2] / "bmpa_gui").rglob("*.py")]
    folders = {
        source.parent
        for source in sources
        for module in imported_modules(source)
        if module.split(".")[0] in ("numba", "llvmlite")
    }
    assert folders == {LEARNERS / "compiler"}


def test_nothing_outside_the_learners_imports_an_algorithm():
    sources = [*CORE.rglob("*.py"), *(Path(__file__).parents[2] / "bmpa_gui").rglob("*.py")]
    importers = {
        source
        for source in sources
        for module in imported_modules(source)
        if module.startswith("bmpa.learners.algorithms") and LEARNERS not in source.parents
    }
    assert importers == set()


def test_compiled_code_uses_only_the_files_that_the_cache_is_keyed_on():
    """Numba copies in what a function uses, but notices edits only to that function's own file."""
    keyed = compiled_sources()
    for source in CORE.rglob("*.py"):
        unkeyed = {
            alias.asname or alias.name
            for node in tree_of(source).body
            if isinstance(node, ast.ImportFrom) and node.module.startswith("bmpa")
            if CORE.parent.joinpath(*node.module.split(".")).with_suffix(".py") not in keyed
            for alias in node.names
        }
        annotations = {"Floats", "Ints"}
        for function in compiled_functions(source):
            assert not names_in_body(function) & (unkeyed - annotations), function.name
