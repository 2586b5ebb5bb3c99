"""The key figures of a page in words, for those who cannot see its picture."""

from PySide6.QtWidgets import QWidget

from bmpa.explain.rounds import Round
from bmpa.learners.registry import spec_of
from bmpa.pictures.frames import Frame
from bmpa.units import percent
from bmpa_gui.export.picture_footer import step_line
from bmpa_gui.race.metric_texts import metric_word
from bmpa_gui.race.page import RacePage
from bmpa_gui.race.you_choose.playable_model import PlayableModelChart
from bmpa_gui.sandbox.page import SandboxPage
from bmpa_gui.step.page import StepPage
from bmpa_gui.study.page import StudyPage
from bmpa_gui.widgets.formatting import example_name, number_text


def alt_text(page: QWidget, frame: Frame) -> str:
    """Return what a page shows now."""
    if isinstance(page, RacePage):
        sentences = _race_sentences(page, frame)
    elif isinstance(page, StepPage):
        sentences = _step_sentences(page, frame)
    elif isinstance(page, SandboxPage):
        sentences = _sandbox_sentences(page)
    else:
        assert isinstance(page, StudyPage)
        sentences = _study_sentences(page)
    return " ".join(f"{sentence.rstrip('.')}." for sentence in sentences if sentence)


def scores_line(finished: Round) -> str:
    """Return the errors at the end of a round of You choose, or "" if there are none."""
    errors = [
        f"{'the replay' if agreements is None else spec_of(learner).title} {percent(error)}"
        for learner, error, agreements in finished.scores
        if error is not None
    ]
    return f"Wrong of {finished.test_size:,} new examples: {', '.join(errors)}" if errors else ""


def _race_sentences(page: RacePage, frame: Frame) -> list[str]:
    sentences = [f"Charts of the race at {step_line(frame)}"]
    measure = metric_word(page.state.view.options.metric) or "mistakes"
    titles = page.state.document.lane_titles
    for title, column, lane in zip(titles, page.columns, frame.lanes, strict=False):
        figures = [f"{measure} {column.header.rate}"] if column.header.rate else []
        if lane.frame and lane.frame.stores:
            figures.append(f"{lane.frame.support_size:,} stored")
        sentences += [f"{title}: {', '.join(figures)}" if figures else title, lane.problem]
    for chart in page.charts():
        if isinstance(chart, PlayableModelChart) and chart.preview and chart.candidate is not None:
            error = number_text(chart.preview.error)
            sentences.append(f"Forgetting {example_name(chart.candidate)} has an error of {error}")
    return sentences


def _step_sentences(page: StepPage, frame: Frame) -> list[str]:
    sentences = [f"The stages of {step_line(frame)}"]
    if page.current_step:
        sentences += [f"{text.title}: {text.sentence}" for text in page.panel.texts]
        if page.current_step.explanation.removal:
            sentences.append(page.panel.triangle.accessibleDescription())
    return sentences


def _sandbox_sentences(page: SandboxPage) -> list[str]:
    assert page.image is not None
    sentences = [page.captions[chart].title for chart in page.charts()]
    sandbox = page.examples.sandbox
    if "curves" in sandbox.parts:
        sentences.append(
            f"The error is {number_text(page.image.triangle.error_at(sandbox.progress))}"
        )
    if "triangle" in sandbox.parts:
        sentences.append(page.triangle.accessibleDescription())
    if "costs" in sandbox.parts:
        costs = page.image.costs
        for example, dropped, projected in zip(
            costs.ids, costs.dropped, costs.projected, strict=True
        ):
            errors = f"{number_text(dropped)} if dropped, {number_text(projected)} if projected"
            sentences.append(f"Error of removing {example_name(int(example))}: {errors}")
    return sentences


def _study_sentences(page: StudyPage) -> list[str]:
    snapshot = page.views.snapshot
    assert snapshot is not None
    sentences = ["The results of a study", snapshot.answer.sentence if snapshot.answer else ""]
    for cells in snapshot.table.rows:
        named = zip(snapshot.table.header, cells, strict=True)
        sentences.append(", ".join(f"{heading} {cell}" for heading, cell in named if cell))
    return sentences
