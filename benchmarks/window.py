"""How promptly the real window answers, as a Markdown table.

It needs a display. Name some parts to run only those:

    python benchmarks/window.py [WIDTHxHEIGHT] [launch] [play] [slider] [long] [wide]

Or compare a frame's cost and a slider's answer with those of another checkout, such as a release:

    python benchmarks/window.py [WIDTHxHEIGHT] --against FOLDER [--rounds N]
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

os.environ["OPENBLAS_NUM_THREADS"] = "1"

import numpy as np
from PySide6.QtCore import QEventLoop, QSettings, Qt, QTimer
from PySide6.QtWidgets import QApplication

from bmpa.data.dataset import DataSource
from bmpa.learners.registry import OPENING_LEARNERS
from bmpa.pictures.frames import Frame
from bmpa_gui.app.application import prepare_interpreter
from bmpa_gui.app.main_window import MainWindow
from bmpa_gui.app.override_guard import guard_overrides
from bmpa_gui.state.playback import FLAT_OUT

LENGTH = 1_000_000
BUDGET = 100
WIDE_SHAPE = (300, 100_000)
PLAY_MILLISECONDS = 6000
MOST_RATIO = 1.2  # of this checkout's times to the other's
# What is compared, and the row of the table whose first figure it is.
COMPARED = {
    "the GUI thread's CPU time a frame": "CPU time for each of them",
    "a slider's answer": "a slider move at the opening race's end",
    "all threads' CPU time for that answer": "CPU time for such a move",
}
LANE_FLAGS = [f"--learner={name}" for name in OPENING_LEARNERS]

# This runs the real `bmpa-gui --play`. It prints the time when the window first takes input, and
# again when every lane has learned something.
TIMED_LAUNCH = """
import os, sys, time
from bmpa_gui.app import preflight
from bmpa_gui.main import main

def on_frame(frame):
    if all(lane.frame and lane.frame.step for lane in frame.lanes):
        print(time.time(), flush=True)
        os._exit(0)

def watch_the_window():
    from bmpa_gui.app.startup import StartupActions

    def begin(actions, really_begin=StartupActions.begin):
        print(time.time())
        actions.parent().state.playback.frame_ready.connect(on_frame)
        really_begin(actions)

    StartupActions.begin = begin

preflight.check_qt = watch_the_window  # It is called just before Qt is imported.
main(["--play", "--size", sys.argv[1]])
"""


def print_row(name: str, value: str) -> None:
    """Print one row of the table."""
    print(f"| {name} | {value} |", flush=True)


def median_and_worst(seconds: list[float]) -> str:
    """Return the median and the largest of some times, in milliseconds."""
    return f"{1000 * np.median(seconds):.0f} ms; {1000 * max(seconds):.0f} ms"


def run_python(*arguments: str) -> tuple[float, float]:
    """Run Python in a new process, and return its seconds by the clock and its CPU seconds."""
    before = os.times()
    began = time.perf_counter()
    subprocess.run([sys.executable, *arguments], check=True, stdout=subprocess.DEVNULL)
    after = os.times()
    user = after.children_user - before.children_user
    system = after.children_system - before.children_system
    return time.perf_counter() - began, user + system


def open_window(folder: str, size: str) -> MainWindow:
    """Return a window that shows the opening race, at rest."""
    app = QApplication([])
    guard_overrides()
    window = MainWindow(QSettings(f"{folder}/window.ini", QSettings.Format.IniFormat))
    window.setWindowState(Qt.WindowState.WindowNoState)
    window.resize(*map(int, size.split("x")))
    window.show()
    prepare_interpreter(app)
    window.state.playback.start()
    window.trade_offs.start()
    wait(window)
    return window


def wait(
    window: MainWindow, is_awaited: Callable[[Frame], bool] = lambda frame: frame.settled
) -> float:
    """Wait until such a frame has been painted, and return the time then."""
    loop = QEventLoop()
    playback = window.state.playback

    def check(frame: Frame) -> None:
        if is_awaited(frame):
            loop.quit()

    playback.frame_ready.connect(check)
    loop.exec()
    playback.frame_ready.disconnect(check)
    for _ in range(2):  # the widgets' updates, and then the paint that they ask for
        QApplication.processEvents()
    return time.perf_counter()


def idle(milliseconds: int) -> None:
    """Run the event loop for a while."""
    loop = QEventLoop()
    QTimer.singleShot(milliseconds, loop.quit)
    loop.exec()


class FrameLog:
    """The time and the GUI thread's CPU time of each frame."""

    def __init__(self, window: MainWindow) -> None:
        self._playback = window.state.playback
        self._times: list[float] = []
        self._cpu_times: list[float] = []
        self._playback.frame_ready.connect(self._note)

    def finish(self) -> tuple[float, np.ndarray]:
        """Stop, and return the frames a second and the CPU milliseconds of each frame."""
        self._playback.frame_ready.disconnect(self._note)
        costs = 1000 * np.diff(self._cpu_times)
        return len(costs) / (self._times[-1] - self._times[0]), costs

    def _note(self, frame: Frame) -> None:
        self._times.append(time.perf_counter())
        self._cpu_times.append(time.thread_time())


def measure_launches(size: str) -> None:
    """Time a launch with an empty cache, and then another."""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as cache:
        for name in ("first launch", "later launch"):
            began = time.time()
            command = [sys.executable, "-c", TIMED_LAUNCH, size]
            printed = subprocess.check_output(command, env={**os.environ, "NUMBA_CACHE_DIR": cache})
            usable, learning = (float(moment) - began for moment in printed.split())
            print_row(f"{name}: usable; learning", f"{usable:.1f} s; {learning:.1f} s")


def measure_wide_data(folder: str, size: str) -> None:
    """Compare the CPU time of the window and of the command line, from launch to exit."""
    random = np.random.default_rng(0)
    rows, features = WIDE_SHAPE
    x = random.random(WIDE_SHAPE, np.float32)
    y = random.integers(3, size=rows)
    np.savez(f"{folder}/wide.npz", x=x, y=y)
    np.savez(f"{folder}/small.npz", x=x[:, : features // 100], y=y)
    run_python("-m", "bmpa", "run", f"{folder}/small.npz", *LANE_FLAGS)  # This compiles.
    flags = [f"{folder}/wide.npz", f"--budget={BUDGET}", *LANE_FLAGS]
    _, command_line = run_python("-m", "bmpa", "run", *flags)
    _, window = run_python("-m", "bmpa_gui", *flags, "--play", "--quit-at-end", "--size", size)
    print_row(
        f"{rows} × {features:,}, CPU time: the window; the command line; their ratio",
        f"{window:.1f} s; {command_line:.1f} s; {window / command_line:.1f}×",
    )


def measure_play(window: MainWindow) -> None:
    """Count the frames of the opening race at the opening speed."""
    playback = window.state.playback
    log = FrameLog(window)
    began = time.process_time()
    playback.play()
    idle(PLAY_MILLISECONDS)
    rate, costs = log.finish()
    all_threads = 1000 * (time.process_time() - began) / len(costs)
    playback.pause()
    print_row("frames a second at the opening speed", f"{rate:.1f}")
    print_row(
        "CPU time for each of them: the GUI thread; all threads",
        f"{costs.mean():.1f} ms; {all_threads:.1f} ms",
    )


def measure_slider(window: MainWindow) -> None:
    """Time moves of the γ slider at the end of the opening race."""
    window.state.playback.seek(LENGTH)
    wait(window)
    slider = window.sidebar.controls["gamma"].slider
    answers = []
    costs = []
    for change in [1, 1, -1, -1, -1, -1, 1, 1] * 3:
        idle(150)
        began = time.perf_counter()
        cpu_began = time.process_time()
        slider.setValue(slider.value() + change)
        answers.append(wait(window) - began)
        costs.append(time.process_time() - cpu_began)
    print_row("a slider move at the opening race's end: median; worst", median_and_worst(answers))
    print_row("CPU time for such a move: median; worst", median_and_worst(costs))


def measure_long_run(window: MainWindow) -> None:
    """Play a million examples flat out, and compare that with the command line."""
    playback = window.state.playback
    playback.seek(0)
    window.state.document.edit(data=DataSource("spirals", LENGTH, 0.03), budget=BUDGET)
    playback.set_speed(FLAT_OUT)
    wait(window)
    beats = []
    pulse = QTimer(interval=2, timerType=Qt.TimerType.PreciseTimer)
    pulse.timeout.connect(lambda: beats.append(time.perf_counter()))
    pulse.start()
    log = FrameLog(window)
    began = time.perf_counter()
    cpu_began = time.process_time()
    playback.play()
    seconds = wait(window, lambda frame: frame.stopped) - began
    cpu_seconds = time.process_time() - cpu_began
    pulse.stop()
    rate, costs = log.finish()
    gaps = 1000 * np.diff(beats)
    first, *_, last = (np.median(part) for part in np.array_split(costs, 5))
    measure_seeks(window)

    window.state.shutdown()  # Whatever it does in the background would slow the command line.
    flags = ["spirals", f"--length={LENGTH}", "--noise=0.03", f"--budget={BUDGET}", *LANE_FLAGS]
    command_line, command_line_cpu = run_python("-m", "bmpa", "run", *flags)
    print_row(
        "the long run: the window; the command line; their ratio",
        f"{seconds:.1f} s; {command_line:.1f} s; {seconds / command_line:.1f}×",
    )
    print_row(
        "its CPU time: the window; the command line",
        f"{cpu_seconds:.1f} s; {command_line_cpu:.1f} s",
    )
    print_row("its frames a second", f"{rate:.1f}")
    print_row(
        "its event-loop gaps under 50 ms; the longest",
        f"{100 * np.mean(gaps < 50):.1f} %; {gaps.max():.0f} ms",
    )
    print_row("the GUI thread's CPU time a frame: first fifth; last", f"{first:.0f}; {last:.0f} ms")


def measure_seeks(window: MainWindow) -> None:
    """Time jumps to random steps of the long run."""
    answers = []
    for step in np.random.default_rng(0).integers(0, LENGTH, 40).tolist():
        idle(50)
        began = time.perf_counter()
        window.state.playback.seek(step)
        answers.append(wait(window) - began)
    print_row("a seek in the long run: median; worst", median_and_worst(answers))


def print_peak_memory() -> None:
    """Print the most memory that this process has held, where the system tells it."""
    if sys.platform != "win32":
        import resource

        unit = 1 if sys.platform == "darwin" else 1024
        peak = unit * resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
        print_row("peak memory", f"{peak / 1e6:.0f} MB")


def measure_checkout(folder: Path, size: str) -> list[float]:
    """Run a checkout's own copy of this script, and return the milliseconds of COMPARED."""
    sources = os.pathsep.join(str(folder / part) for part in ("core", "assets", ""))
    command = [sys.executable, str(folder / "benchmarks" / "window.py"), size, "play", "slider"]
    environment = {**os.environ, "PYTHONPATH": sources, "PYTHONUTF8": "1"}
    table = subprocess.check_output(command, env=environment, encoding="utf-8")
    rows = [line.split("|")[1:3] for line in table.splitlines() if line.startswith("|")]
    return [
        next(float(figures.split()[0]) for name, figures in rows if name.strip().startswith(start))
        for start in COMPARED.values()
    ]


def compare_with(other: Path, size: str, rounds: int) -> bool:
    """Measure two checkouts in turn, print the medians, and return whether this one keeps up."""
    folders = (other.resolve(), Path(__file__).resolve().parents[1])
    times = [[measure_checkout(folder, size) for folder in folders] for _ in range(rounds)]
    theirs, ours = np.median(times, axis=0)
    print(f"| at {size}, median of {rounds} | {other.name} | this checkout | ratio |")
    print("|---|--:|--:|--:|")
    for name, old, new in zip(COMPARED, theirs, ours, strict=True):
        print(f"| {name} | {old:.1f} ms | {new:.1f} ms | {new / old:.2f}× |")
    return bool(np.all(ours <= MOST_RATIO * theirs))


WINDOW_PARTS = {"play": measure_play, "slider": measure_slider, "long": measure_long_run}
PARTS = ("launch", *WINDOW_PARTS, "wide")


def main() -> None:
    """Run the parts that the command line names, or all of them."""
    parser = argparse.ArgumentParser(description="Measure how promptly the window answers.")
    parser.add_argument("words", nargs="*", metavar="WIDTHxHEIGHT | " + " | ".join(PARTS))
    parser.add_argument("--against", type=Path, metavar="FOLDER", help="another checkout")
    parser.add_argument("--rounds", type=int, default=5, help="of the comparison")
    arguments = parser.parse_args()
    words = arguments.words
    size = words.pop(0) if words and words[0][0].isdigit() else "1920x1080"
    if unknown := set(words) - set(PARTS):
        parser.error(f"there is no part {min(unknown)!r}")
    if arguments.against:
        if not (arguments.against / "benchmarks" / "window.py").is_file():
            parser.error(f"{arguments.against} is no checkout of this project")
        if not compare_with(arguments.against, size, arguments.rounds):
            sys.exit(f"This checkout takes more than {MOST_RATIO} times as long.")
        return
    parts = words or PARTS
    print(f"| at {size} | measured |\n|---|---|", flush=True)
    with tempfile.TemporaryDirectory() as folder:
        os.environ["XDG_CONFIG_HOME"] = folder  # On Linux, the launches leave your settings alone.
        if "launch" in parts:
            measure_launches(size)
        if chosen := [measure for name, measure in WINDOW_PARTS.items() if name in parts]:
            window = open_window(folder, size)
            for measure in chosen:
                measure(window)
            print_peak_memory()
            window.state.shutdown()
        if "wide" in parts:
            measure_wide_data(folder, size)


if __name__ == "__main__":
    main()
