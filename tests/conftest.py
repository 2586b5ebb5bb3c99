import os

import pytest

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")


@pytest.fixture(autouse=True)
def _forget_plugins():
    from bmpa.learners.registry import LEARNERS

    before = dict(LEARNERS)
    yield
    LEARNERS.clear()
    LEARNERS.update(before)
