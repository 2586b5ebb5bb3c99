import os

import pytest

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")


@pytest.fixture(autouse=True, scope="session")
def _own_data_folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("user-data")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("platformdirs.user_data_path", lambda *_, **__: folder)
        yield


@pytest.fixture(autouse=True)
def _forget_plugins():
    from bmpa.learners.registry import LEARNERS

    before = dict(LEARNERS)
    yield
    LEARNERS.clear()
    LEARNERS.update(before)
