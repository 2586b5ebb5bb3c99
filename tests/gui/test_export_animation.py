from dataclasses import replace

import numpy as np
import pytest
from PIL import Image, ImageSequence
from PySide6.QtWidgets import QApplication

from bmpa import DataSource, Experiment
from bmpa_gui.export import animation, gif
from bmpa_gui.state.task import wait_for_cancelled_tasks
from bmpa_gui.widgets.theme import OffScreenWindow, theme
from driver import PATIENCE
from exports import save_gif


@pytest.fixture
def short(app, monkeypatch):
    """Few frames, and only the chart that has no measured times on it."""
    monkeypatch.setattr(animation, "MOST_FRAMES", 6)
    app.show(maximised=("mistakes", None))
    app.seek(123)
    return app


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "out").mkdir()
    return tmp_path / "out"


def frames_of(file):
    return [np.asarray(each.convert("RGB")) for each in ImageSequence.Iterator(Image.open(file))]


def off_screen_windows():
    return [
        w
        for w in QApplication.topLevelWidgets()
        if isinstance(w, OffScreenWindow) and w.isVisible()
    ]


@pytest.mark.parametrize("length", [1, 2, 49, 50, 51, 5_000, 50_000_000])
def test_the_frames_span_the_run_and_are_few(length):
    steps = animation.recorded_steps(length, animation.MOST_FRAMES)
    assert (steps[0], steps[-1]) == (1, length)
    assert len(steps) == len(set(steps)) == min(length, animation.MOST_FRAMES)


def test_a_gif_plays_back_what_it_was_given(tmp_path):
    given = np.full((4, 30, 60, 3), 255, np.uint8)
    given[:, :5, :, 0] = np.arange(60) * 4
    for index, frame in enumerate(given):
        frame[10:20, 10 * index :][:, :10] = 0xD1, 0x49, 0x5B
    frames = gif.GifFrames((60, 30), ["#ffffff", "#d1495b"])
    for frame in given:
        frames.add(Image.fromarray(frame))
    frames.save(file := tmp_path / "a.gif", lambda _: None)
    played = np.array(frames_of(file))
    assert np.array_equal(played[:, 5:], given[:, 5:])
    assert abs(played.astype(int) - given).max() <= 8
    assert (played[:, :5] == played[0, :5]).all()
    image = Image.open(file)
    assert image.info["loop"] == 0
    assert [f.info["duration"] for f in ImageSequence.Iterator(image)] == [180, 180, 180, 3000]


def test_the_user_keeps_their_place_and_cannot_spoil_it(short, folder):
    finished = []
    save_gif(short, folder / "undisturbed.gif", then=lambda: finished.append(True))
    assert short.settle().step == 123 and finished
    frames = frames_of(folder / "undisturbed.gif")
    assert len({frame.tobytes() for frame in frames}) == 6

    save_gif(short, folder / "busy.gif")
    short.edit(budget=3)
    short.remove_lane(0)
    theme.apply("light" if theme.is_dark else "dark")
    short.show(metric="windowed", maximised=None)
    short.open(replace(short.experiment, data=DataSource("spirals", 200)))
    short.settle()
    assert np.array_equal(frames_of(folder / "busy.gif"), frames)
    assert not off_screen_windows()


def test_cancel_leaves_the_old_file(short, folder):
    (path := folder / "race.gif").write_bytes(b"old")
    save_gif(short, path, then=pytest.fail)
    short.until(lambda: len(list(folder.iterdir())) == 2)
    short.press("Esc")
    short.until(lambda: len(list(folder.iterdir())) == 1)
    assert path.read_bytes() == b"old" and not off_screen_windows()


def test_closing_the_window_leaves_nothing_behind(short, folder):
    save_gif(short, folder / "race.gif")
    short.until(lambda: list(folder.iterdir()))
    short.close()
    wait_for_cancelled_tasks(PATIENCE / 1000)  # as the application does before it exits
    assert not list(folder.iterdir())


def test_a_change_in_the_size_of_type_ends_the_recording(short, folder):
    save_gif(short, folder / "race.gif")
    theme.apply(scale=1.5)
    short.settle()
    assert "size of the type" in short.banner_text
    assert not list(folder.iterdir())


def test_an_empty_drawing_is_refused(short, folder):
    short.open(Experiment("drawing"))
    short.settle()
    save_gif(short, folder / "race.gif")
    assert "no examples" in short.banner_text
