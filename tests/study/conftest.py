import pytest

from bmpa.learners.plugin import load_plugin
from bmpa.study.store import Store


@pytest.fixture
def store(tmp_path):
    return Store(tmp_path / "store")


@pytest.fixture
def rule(tmp_path):
    """Loads a removal rule with this body."""

    def load(body, name="mine"):
        file = tmp_path / f"{name}.py"
        head = "import os\ndef cost(examples, weights, ages, gram):\n"
        file.write_text(f"{head}    {body}\n", encoding="utf-8")
        return load_plugin(file).name

    return load
