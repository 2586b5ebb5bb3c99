"""Exported web pages. The tests that take `browser` need Chromium, and are skipped without it."""

import json
import os
import re
import shutil
import subprocess
import sys
from dataclasses import replace

import pytest
from playwright.sync_api import expect, sync_playwright
from PySide6.QtWidgets import QApplication

from bmpa import DataSource, Experiment
from bmpa.lessons.answers import GoalTry, PageAnswer
from bmpa.lessons.lesson_reader import read_lesson
from bmpa.lessons.report import LessonReport, ReportPage, save_report
from bmpa.lessons.report_reader import read_report
from bmpa.run.run import Run
from bmpa.run.stream import open_stream
from bmpa.units import percent
from bmpa_gui.lessons.goals import goal_words
from bmpa_gui.state.task import wait_for_cancelled_tasks
from bmpa_gui.web import web_recorder
from bmpa_gui.web.hidden_window import HiddenWindow
from bmpa_gui.widgets.theme import theme
from exports import answer_with
from lesson_driver import LessonDriver

ODD = "</script><!--<script>document.title = 'hit'</script> {{lesson}} & 'it'"
MOONS = {"name": "moons", "length": 400, "noise": 0}
SETTINGS = {"budget": 6, "gamma": 6, "seed": 988}  # Step 7 removes an example.
PAGES = [
    {
        "title": f"A run {ODD}",
        "experiment": {"data": MOONS, "lanes": [{"learner": "bmpa-p"}], **SETTINGS, "gamma": 3},
        "view": {"rows": ["model"]},
        "step": 3,
        "text": f"What **happens**? {ODD}",
        "choices": ["Nothing", f"Something {ODD}"],
        "answer": 2,
        "run": {"to": 7, "speed": 2},
        "then": {"experiment": {"gamma": 6}},
        "explanation": "It is explained.",
        "question": "Why was it something?",
    },
    {"title": "A step", "view": {"tab": "Step"}, "text": "Look at the projection."},
    {
        "title": "A slider",
        "view": {"tab": "Race", "controls": ["budget"]},
        "step": 400,
        "text": "Change the budget.",
        "goal": {"target": 0.05, "smallest_budget": True},
    },
    {
        "title": "A sandbox",
        "view": {"tab": "Sandbox", "controls": []},
        "sandbox": {"progress": 0, "then": {"progress": 1}},
        "text": "Can the others take over?",
        "choices": ["They can", "No"],
        "answer": 1,
        "explanation": "They take over.",
    },
    {
        "title": "A study",
        "view": {"tab": "Study"},
        "text": "Does the budget matter?",
        "study": {"ranges": {"budget": "3, 12"}, "repeats": 2},
        "explanation": "It does matter.",
    },
    {
        "title": "A round",
        "experiment": {"lanes": [{"learner": "bmpa-you", "params": {"removals": 2}}], "budget": 2},
        "view": {"tab": "Race"},
        "step": 0,
        "text": "Choose one.",
    },
]
QUIET = [
    "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking",
    "--disable-component-update", "--disable-sync",
]  # fmt: skip


def export(file, *arguments):
    command = [sys.executable, "-m", "bmpa_gui", *map(str, arguments), "--web", str(file)]
    own_settings = {"XDG_CONFIG_HOME": str(file.parent)}
    subprocess.run(command, check=True, timeout=600, env=os.environ | own_settings)
    return file


def embedded(html, element_id):
    return json.loads(re.search(f'id="{element_id}">(.*?)</script>', html)[1])


def content_of(file):
    return embedded(file.read_text(encoding="utf-8"), "content")


def moons_with(**changes):
    return Experiment(DataSource(**MOONS), ["bmpa-p"], **SETTINGS | changes)


def mistake_rate(experiment):
    stream = open_stream(experiment)
    run = Run(stream, stream.experiment.plan(experiment.lanes[0]))
    run.advance(len(stream))
    return percent(run.trace.mistakes[len(stream)] / len(stream))


@pytest.fixture(scope="module")
def lesson_page(tmp_path_factory):
    folder = tmp_path_factory.mktemp("web")
    lesson = {"format": "bmpa-lesson", "version": 3, "title": f"All {ODD}", "pages": PAGES}
    (folder / "all.json").write_text(json.dumps({**lesson, "recap": ["Remember it."]}))
    return export(folder / "all.html", "--lesson", folder / "all.json")


@pytest.fixture(scope="module")
def race_page(tmp_path_factory):
    return export(tmp_path_factory.mktemp("web") / "race.html", "moons", "--limit", 6)


@pytest.fixture(scope="module")
def browser():
    path = shutil.which("chromium") or shutil.which("chromium-browser")
    if path is None:
        pytest.skip("there is no chromium on PATH to test the web pages in")
    is_root = hasattr(os, "geteuid") and os.geteuid() == 0  # Its sandbox does not start as root.
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(
            executable_path=path, args=QUIET, chromium_sandbox=not is_root
        )


@pytest.fixture
def tab(browser):
    """A tablet's tab, in which no script may fail and no request may leave the file."""
    context = browser.new_context(viewport={"width": 768, "height": 1024}, has_touch=True)
    tab = context.new_page()
    tab.clock.install(time=0)
    tab.clock.pause_at(3600)  # Pictures then play only in `run_for`.
    faults = []
    tab.on("pageerror", faults.append)
    tab.on("console", lambda message: faults.append(message.text))  # such as a blocked request
    tab.on("request", lambda sent: sent.is_navigation_request() or faults.append(sent.url))
    yield tab
    context.close()
    assert faults == []


def tap(tab, name):
    tab.get_by_role("button", name=name).tap()


def alt(tab):
    return tab.locator("#picture").get_attribute("alt")


def report_from(tab, name):
    tab.get_by_label("Go to a page").select_option("Recap")
    tab.get_by_label("Your name").fill(name)
    with tab.expect_download() as download:
        tap(tab, "Save a report")
    return download.value.path().read_text(encoding="utf-8")


def test_a_whole_lesson_is_taken_by_touch_and_reported_as_in_the_app(tab, lesson_page, tmp_path):
    tab.goto(lesson_page.as_uri())
    assert tab.title() == f"All {ODD}"
    expect(tab.locator("#words")).to_have_text(f"What happens? {ODD}")
    expect(tab.get_by_text("It is explained.")).to_be_hidden()
    expect(tab.locator("#caption")).to_contain_text("γ = 3 ")
    tap(tab, "Nothing")
    tap(tab, "Run")
    tab.clock.run_for(5000)
    expect(tab.get_by_text("Your prediction was wrong.")).to_be_visible()
    assert "step 7 of 400" in alt(tab)
    expect(tab.locator("#caption")).to_contain_text("γ = 6 ")
    tab.get_by_label("Why was it something?").fill(f"Because {ODD}")

    tap(tab, "Next")
    projected = alt(tab)
    tab.get_by_label("From dropped to projected").tap(position={"x": 2, "y": 20})
    expect(tab.get_by_text("dropped", exact=True)).to_be_visible()
    assert "stages of step 7" in projected and alt(tab) != projected

    tap(tab, "Next")
    tab.get_by_label("Budget B").tap(position={"x": 2, "y": 20})
    expect(tab.locator("#caption")).to_contain_text("B = 1 ")
    expect(tab.locator("#goal")).to_contain_text("under 5 %, with the smallest budget. Not reached")

    tap(tab, "Next")
    tap(tab, "They can")
    tap(tab, "Reveal")
    tap(tab, "Skip")
    expect(tab.get_by_text("Your prediction was right.")).to_be_visible()

    tap(tab, "Next")
    expect(tab.locator("#picture")).to_be_hidden()
    tap(tab, "Run")
    assert "results of a study" in alt(tab) and "%" in alt(tab)

    tap(tab, "Next")
    expect(tab.get_by_text("This round is a replay, in which Least error chooses")).to_be_visible()
    tab.get_by_label("Replay").press("End")
    expect(tab.locator("#caption")).to_contain_text("new examples: the replay")
    assert tab.evaluate("document.getElementById('picture').naturalWidth") > 1000
    assert tab.evaluate("document.documentElement.scrollWidth") == 768

    tap(tab, "Recap")
    expect(tab.get_by_text("Predictions right: 1 of 2")).to_be_visible()
    expect(tab.get_by_text("Remember it.")).to_be_visible()
    saved = report_from(tab, f"Ada {ODD}")
    record = embedded(saved, "bmpa-report")
    assert [(page["prediction"], page["right"]) for page in record["pages"][::3]] == [
        (1, 2),
        (1, 1),
    ]
    assert "B = 1 " in saved
    answers = {0: PageAnswer("Nothing", f"Because {ODD}"), 3: PageAnswer("They can")}
    pages = [ReportPage(answers.get(index, PageAnswer()), b"", [], True) for index in range(6)]
    lesson = read_lesson(lesson_page.with_suffix(".json"))
    tries = [GoalTry("B = 1", mistake_rate(moons_with(budget=1)), False, 1)]
    pages[2] = replace(pages[2], goal=goal_words(lesson.pages[2]), tries=tries)
    save_report(
        LessonReport(lesson, f"Ada {ODD}", record["date"], pages, {}), tmp_path / "app.html"
    )
    figures = re.compile("<figure>.*?</figure>", re.DOTALL)
    assert figures.sub("", saved) == figures.sub("", (tmp_path / "app.html").read_text("utf-8"))


def test_by_keyboard_a_prediction_locks_and_answers_survive_a_reload(tab, lesson_page):
    tab.goto(lesson_page.as_uri())
    for key in ("1", "2", "ArrowRight", "1"):
        tab.keyboard.press(key)
    assert "step 4 of" in alt(tab)
    tab.reload()
    tab.keyboard.press("1")
    for _ in ("play", "pause"):
        tab.keyboard.press("Space")
        tab.clock.run_for(1100)
        assert "step 5 of" in alt(tab)
    for _ in ("run", "skip"):
        tab.keyboard.press("PageDown")
    expect(tab.get_by_text("Your prediction was right.")).to_be_visible()
    tab.keyboard.type("1 big jump")  # Each of these is a key of some command.
    tab.reload()
    expect(tab.get_by_label("Why was it something?")).to_have_value("1 big jump")
    for key in ("PageUp", "1"):
        tab.keyboard.press(key)
    expect(tab.get_by_role("button", pressed=True)).to_contain_text("Something")

    tab.get_by_label("Go to a page").select_option("3. A slider")
    tab.keyboard.press("b")
    tab.reload()
    expect(tab.locator("#caption")).to_contain_text("B = 12 ")
    expect(tab.locator("#goal")).to_contain_text("Your smallest so far: B = 12.")

    tab.get_by_label("Go to a page").select_option("Recap")
    tab.once("dialog", lambda dialog: dialog.accept())
    tap(tab, "Clear my answers")
    expect(tab.get_by_role("button", pressed=True)).to_have_count(0)


def test_a_report_saved_at_once_has_no_answer_key(tab, lesson_page, tmp_path):
    tab.goto(lesson_page.as_uri())
    saved = report_from(tab, "Bo")
    (tmp_path / "bo.html").write_text(saved, encoding="utf-8")
    record = read_report(tmp_path / "bo.html")
    assert record.student == "Bo" and {page.right for page in record.pages} == {None}
    hidden = ["What happens:", "It is explained", "Why was it", "take over.", "Remember it"]
    assert [words for words in hidden if words in saved] == []
    assert saved.count("<figure>") == 3


def test_a_browser_without_storage_says_so_and_goes_on(tab, lesson_page):
    tab.add_init_script("Storage.prototype.setItem = () => { throw new Error('full'); }")
    tab.goto(lesson_page.as_uri())
    expect(tab.get_by_role("alert")).to_contain_text("Save a report before you close it")
    tap(tab, "Nothing")
    assert embedded(report_from(tab, "Cy"), "bmpa-report")["pages"][0]["prediction"] == 1


def test_a_race_plays_in_a_small_sandboxed_frame(tab, race_page):
    slide = race_page.with_name("slide.html")
    slide.write_text('<iframe src="race.html" sandbox="allow-scripts" width=700 height=400>')
    tab.goto(slide.as_uri())
    frame = tab.frames[1]
    frame.get_by_role("button", name="Play").tap()
    assert "step 0 of 6" in alt(frame)
    tab.clock.run_for(5000)
    assert "step 6 of 6" in alt(frame) and "Least error: mistakes" in alt(frame)
    assert frame.evaluate("document.documentElement.scrollHeight") == 400


def test_each_place_of_a_slider_shows_the_run_with_that_setting(lesson_page):
    page = content_of(lesson_page)["pages"][2]
    (slider,) = page["sliders"]
    assert {3, 6, 12, 48} <= set(slider["values"])
    for place, budget in enumerate(slider["values"]):
        experiment = moons_with(budget=budget)
        assert f"mistakes {mistake_rate(experiment)}," in page["shots"][str(place)]["alt"]


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "out").mkdir()
    return tmp_path / "out"


def is_recording():
    windows = QApplication.topLevelWidgets()
    return any(isinstance(each, HiddenWindow) and each.isVisible() for each in windows)


def test_the_race_on_screen_is_saved_whatever_the_user_does_meanwhile(app, folder, monkeypatch):
    monkeypatch.setattr(web_recorder, "MOST_FRAMES", 3)
    experiment = replace(app.experiment, data=DataSource("spirals", 300))
    app.open(experiment)
    app.settle()
    file = answer_with(monkeypatch, folder / "race.html")
    app.command("File/Export/Race as a web page…")
    app.window.state.document.edit(budget=3)
    app.until(lambda: file.exists() and not is_recording())
    *_, last = shots = content_of(file)["pages"][0]["shots"].values()
    assert len(shots) == 4 and f"Oldest: mistakes {mistake_rate(experiment)}," in last["alt"]
    assert app.experiment.budget == 3


def test_the_lesson_in_the_editor_is_exported_once_it_is_complete(app, folder, monkeypatch):
    teacher = LessonDriver(app, monkeypatch)
    app.seek(30)
    teacher.add_page("Look", "Who is ahead?")
    file = answer_with(monkeypatch, folder / "lesson.html")
    app.command("Lessons/Export as a web page…")
    assert "title" in teacher.pane.problem.text()
    teacher.type(teacher.pane.title, "Mine")
    app.command("Lessons/Export as a web page…")
    app.until(lambda: file.exists() and not is_recording())
    assert "Who is ahead?" in json.dumps(content_of(file)["pages"])
    assert "You have seen: Look" in content_of(file)["closing_html"]
    assert teacher.pane.isVisible() and teacher.pane.lesson.title == "Mine"
    teacher.will_answer("Discard")
    teacher.click(teacher.pane.close_editor)
    assert not app.window.commands.actions["Lessons/Export as a web page…"].isEnabled()


@pytest.mark.parametrize("ending", ["cancel", "theme"])
def test_an_export_that_is_cut_short_leaves_the_old_file(app, folder, monkeypatch, ending):
    file = answer_with(monkeypatch, folder / "lesson.html")
    file.write_text("old")
    app.open_lesson("projection")
    app.settle()
    app.command("Lessons/Export as a web page…")
    status = app.window.status
    app.until(lambda: status.cancel.isVisible() and status.bar.value() > 0 and is_recording())
    if ending == "cancel":
        status.cancel.click()
    else:
        theme.apply("light" if theme.is_dark else "dark")
        app.until(lambda: "was not saved" in app.banner_text)
    wait_for_cancelled_tasks(5)
    assert not is_recording() and app.lesson.page_index == 0
    assert list(folder.iterdir()) == [file] and file.read_text() == "old"
