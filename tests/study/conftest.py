import pytest

from bmpa.learners.user.plugin import load_plugin
from bmpa.study.run_store import RunStore


@pytest.fixture
def store(tmp_path):
    return RunStore(tmp_path / "store")


@pytest.fixture
def rule(tmp_path):
    """Return a function that registers a removal rule with a given body and returns its name."""

    def load(body, name="mine"):
        file = tmp_path / f"{name}.py"
        head = "import os\ndef cost(examples, weights, ages, gram):\n"
        file.write_text(f"{head}    {body}\n", encoding="utf-8")
        return load_plugin(file).name

    return load
