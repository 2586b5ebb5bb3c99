"""What an exported picture of a chart or a page holds.

Both are painted from an off-screen copy of the page, so that the window itself never changes size
or colours. The result is a recording, which encoding.py turns into a PNG or an SVG.
"""

from contextlib import closing

from bmpa.pictures.frames import Frame
from bmpa_gui.charts.chart import Chart
from bmpa_gui.charts.chart_page import ChartPage, PictureSpec
from bmpa_gui.export.encoding import RecordedPicture
from bmpa_gui.export.off_screen import PageCopy
from bmpa_gui.export.picture_composer import SIDE_MARGIN, PictureComposer
from bmpa_gui.export.picture_footer import SEPARATOR, setup_line, step_line
from bmpa_gui.state.app_state import AppState
from bmpa_gui.state.lane_titles import lane_title, lane_titles
from bmpa_gui.widgets import painting
from bmpa_gui.widgets.theme import Colours, theme


def record_page(
    page: ChartPage, frame: Frame, state: AppState, colours: Colours
) -> RecordedPicture:
    """Return a picture of a whole page, with a legend and a footer below it."""
    spec = page.describe_page(frame)
    size = spec.size * theme.scale
    composer = PictureComposer(size.width(), colours)
    with composer.painter, closing(PageCopy(page, state, size, colours)) as page_copy:
        composer.add_page(page_copy.page)
        if spec.class_legend:
            composer.add_legend(frame.stream.class_titles)
        composer.add_footer([*_names_of_shown_lane(spec, frame), *_footer_parts(spec, frame)])
    return composer.picture(spec.title)


def record_chart(
    page: ChartPage, chart: Chart, frame: Frame, state: AppState, colours: Colours
) -> RecordedPicture:
    """Return a picture of one of a page's charts, with a heading, axis titles and a footer."""
    spec = page.describe_chart(chart, frame)
    chart_size = spec.size * theme.scale
    page_size = page.describe_page(frame).size * theme.scale
    title = SEPARATOR.join([spec.title, *_names_of_shown_lane(spec, frame)])
    remark = spec.remark[:1].upper() + spec.remark[1:]
    room_for_y_title = round(painting.line_height()) if spec.y_title else 0
    left = SIDE_MARGIN + room_for_y_title
    composer = PictureComposer(left + chart_size.width() + SIDE_MARGIN, colours)
    if spec.maximised:  # the copy then makes only this chart, which is quicker
        page_copy = PageCopy(page, state, page_size, colours, maximised=spec.maximised)
        index_in_copy = 0
    else:
        page_copy = PageCopy(page, state, page_size, colours)
        index_in_copy = page.charts().index(chart)
    with composer.painter, closing(page_copy):
        composer.add_heading(title, remark)
        chart_copy = page_copy.take_chart(index_in_copy, chart_size)
        composer.add_chart(chart_copy, left, spec.x_title, spec.y_title)
        if spec.class_legend:
            composer.add_legend(frame.stream.class_titles)
        composer.add_footer(_footer_parts(spec, frame))
    return composer.picture(title)


def _names_of_shown_lane(spec: PictureSpec, frame: Frame) -> list[str]:
    """Return the names of the one lane that a picture shows, or none if it shows them all.

    A lane has a full name, and a title that tells it apart from the others in the race. Both are
    given only if neither contains the other.
    """
    if spec.lane is None:
        return []
    full_name = lane_title(frame.experiment.lanes[spec.lane])
    title_in_race = lane_titles(frame.experiment)[spec.lane]
    if title_in_race.lower() in full_name.lower():
        return [full_name]
    if full_name in title_in_race:
        return [title_in_race]
    return [full_name, title_in_race]


def _footer_parts(spec: PictureSpec, frame: Frame) -> list[str]:
    """Return the page's own footer if it has one, and otherwise the set-up and the step."""
    return list(spec.footer) or [setup_line(frame, spec.lane), step_line(frame, spec.lane)]
