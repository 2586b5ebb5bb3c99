import os
import subprocess
import sys

import pytest
from PySide6.QtGui import QImage

from bmpa import BmpaError, Experiment, show
from bmpa_gui.app.preflight import _missing


def bmpa_gui(tmp_path, *arguments, piped=None, **environment):
    environment = {**os.environ, "XDG_CONFIG_HOME": str(tmp_path), **environment}
    command = [sys.executable, "-m", "bmpa_gui", *map(str, arguments)]
    return subprocess.run(
        command, input=piped, env=environment, capture_output=True, text=True, timeout=300
    )


def test_it_plays_to_the_end_takes_a_picture_and_quits(tmp_path):
    flags = "vehicle --learner bmpa-s --budget 30 --gamma 1 --size 1280x720 --play --quit-at-end"
    done = bmpa_gui(tmp_path, *flags.split(), "--screenshot", tmp_path / "end.png")
    assert done.returncode == 0, done.stderr
    assert QImage(str(tmp_path / "end.png")).size().toTuple() == (1280, 720)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [("nothing.csv", "nothing.csv"), ("--learner x", "no learner"), ("--lesson x", "lesson")],
)
def test_bad_arguments_are_refused_in_one_line(tmp_path, arguments, cause):
    done = bmpa_gui(tmp_path, *arguments.split())
    assert done.returncode == 1
    assert cause in done.stderr
    assert len(done.stderr.splitlines()) == 1


def test_an_unattended_run_on_a_bad_file_fails_instead_of_waiting(tmp_path):
    (tmp_path / "empty.csv").touch()
    done = bmpa_gui(tmp_path, tmp_path / "empty.csv", "--play", "--quit-at-end")
    assert done.returncode == 1
    assert "empty" in done.stderr


@pytest.mark.skipif(sys.platform != "linux", reason="XDG_DATA_HOME moves the data folder")
@pytest.mark.parametrize("flags", ["--quit-at-end", "--learner x"])
def test_piped_data_that_does_not_open_is_deleted(tmp_path, flags):
    done = bmpa_gui(tmp_path, "-", *flags.split(), piped="no table", XDG_DATA_HOME=str(tmp_path))
    assert done.returncode == 1
    assert list(tmp_path.glob("bmpa-studio/piped-*")) == []


@pytest.mark.skipif(sys.platform != "linux", reason="only X11 can lack a display")
def test_a_missing_display_is_named(tmp_path):
    done = bmpa_gui(tmp_path, QT_QPA_PLATFORM="", DISPLAY="", WAYLAND_DISPLAY="")
    assert (done.returncode, "no display" in done.stderr) == (1, True)


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux has Wayland")
@pytest.mark.parametrize(
    ("platform", "cause"),
    [("", "gone-0 does not answer|system library"), ("nonsense", "Qt cannot start.*nonsense")],
)
def test_show_says_why_where_qt_would_abort(tmp_path, monkeypatch, platform, cause):
    monkeypatch.delenv("DISPLAY", raising=False)
    monkeypatch.setenv("QT_QPA_PLATFORM", platform)
    monkeypatch.setenv("XDG_RUNTIME_DIR", str(tmp_path))
    monkeypatch.setenv("WAYLAND_DISPLAY", "gone-0")
    with pytest.raises(BmpaError, match=cause):
        show(Experiment("spirals"))


def test_a_missing_library_is_named_with_its_remedy():
    message = _missing("libEGL.so.1: cannot open shared object file: No such file or directory")
    assert "libEGL.so.1" in message
    assert "apt install" in message
