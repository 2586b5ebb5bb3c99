"""docs/python.md is the public surface."""

import inspect
import re
import subprocess
import sys
from dataclasses import fields
from pathlib import Path

import pytest

import bmpa
from bmpa.adapters.experiment_results import Result
from bmpa.learners.registry import LEARNERS

DOCS = Path(__file__).parents[2] / "docs"
PAGE = (DOCS / "python.md").read_text(encoding="utf-8")
EXAMPLES = re.findall(r"```python\n(.*?)```", PAGE, re.DOTALL)


def run_python(code):
    subprocess.run([sys.executable, "-c", code], check=True)


def test_the_page_lists_exactly_the_public_names():
    listed = re.findall(r"^\| `(\w+)` \|", PAGE.partition("\n## ")[0], re.MULTILINE)
    assert sorted(listed) == sorted(bmpa.__all__) == dir(bmpa)
    assert [getattr(bmpa, name).__name__ for name in listed] == listed
    assert not hasattr(bmpa, "Learner")


@pytest.mark.parametrize("name", ["BMPAClassifier", "RiverClassifier"])
def test_the_page_gives_a_classifiers_arguments_and_defaults(name):
    documented = eval("lambda " + re.search(rf"`{name}\((.*?)\)`", PAGE)[1] + ": None")
    shown, true = (inspect.signature(f).parameters for f in (documented, getattr(bmpa, name)))
    assert list(shown.values()) == [p.replace(annotation=p.empty) for p in true.values()]


def test_the_page_names_every_field_of_an_experiment_and_a_result():
    for field in (*fields(bmpa.Experiment)[2:], *fields(Result)):
        assert f"`{field.name}`" in PAGE


def test_the_docs_name_every_learner():
    text = "".join(page.read_text(encoding="utf-8") for page in DOCS.glob("*.md"))
    assert all(f"`{name}`" in text for name, spec in LEARNERS.items() if spec.plugin is None)


@pytest.mark.parametrize("code", EXAMPLES, ids=range(len(EXAMPLES)))
def test_the_examples_run(code, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("platformdirs.user_cache_path", lambda *_, **__: tmp_path)
    exec(code, {})


def test_importing_bmpa_is_free_and_nothing_needs_qt_or_river():
    run_python(
        "import sys, bmpa\n"
        "assert 'numpy' not in sys.modules\n"
        "sys.modules['river'] = None\n"
        "from bmpa import *\n"
        "assert RiverClassifier(classes='ab').predict_one({}) == 'a'\n"
        "BMPAClassifier().fit([[0], [1]], [0, 1])\n"
        "assert not {'PySide6', 'pyqtgraph', 'bmpa_gui'} & set(sys.modules)"
    )
