"""A page's `view` in a lesson's file: its ViewOptions, with its tab and the lane in focus."""

from collections.abc import Collection, Mapping
from dataclasses import fields
from typing import Annotated, Any

from msgspec import Meta, defstruct, structs

from bmpa.errors import BmpaError
from bmpa.lessons.lesson import STEP_STAGES, ControlName, MetricName, Page, TabName
from bmpa.pictures.data_map import Box
from bmpa.pictures.score_curves import recall_metric, recalled_class
from bmpa.pictures.view_options import STEP_ROW, ViewOptions
from bmpa.run.fields import LARGEST_STEP
from bmpa.validation import quote_value, validate

# These fields are not stored as ViewOptions has them. Their numbers count from 1.
_FILE_FIELDS: dict[str, tuple[Any, Any]] = {
    "tab": (TabName, "Race"),
    "controls": (list[ControlName], []),
    "metric": (MetricName, "cumulative"),
    "recall_of": (Annotated[int, Meta(ge=1, le=LARGEST_STEP)], 1),
    "focus": (int, 1),
    "enlarged_stage": (Annotated[int, Meta(ge=1, le=STEP_STAGES)] | None, None),
}
_OTHER_FIELDS = {
    field.name: (field.type, field.default)
    for field in fields(ViewOptions)
    if field.name not in (*_FILE_FIELDS, "maximised", "in_lesson", "goal_line")
}
_StoredView = defstruct(
    "_StoredView",
    [(name, kind, default) for name, (kind, default) in (_FILE_FIELDS | _OTHER_FIELDS).items()],
    forbid_unknown_fields=True,
)
# The first page inherits this view. Version 1 was written for charts that showed each removal
# and the whole membership, and cannot switch them off.
FIRST_VIEW: Mapping[str, Any] = {
    **structs.asdict(_StoredView()),
    "rows": ["mistakes", "model"],
    "each_removal": True,
    "whole_membership": True,
}
_LARGEST_COORDINATE = 1e30
_SMALLEST_SIDE = 1e-30
_SMALLEST_RELATIVE_SIDE = 1e-13  # A shorter side is lost in rounding when added to its corner.


def view_from_json(
    content: Mapping[str, Any], chart_names: Collection[str]
) -> tuple[str, ViewOptions, int]:
    """Return a page's tab, view and focus. `content` includes the fields that it inherits."""
    stored = structs.asdict(validate(content, _StoredView, "the view"))
    tab, focus = stored.pop("tab"), stored.pop("focus")
    recall_of, stage = stored.pop("recall_of"), stored.pop("enlarged_stage")
    stored["controls"] = frozenset(stored["controls"])
    if stored["metric"] == "recall":
        stored["metric"] = recall_metric(recall_of - 1)
    if tab == "Step" and stage is not None:
        stored["maximised"] = (STEP_ROW, stage - 1)
    view = ViewOptions(**stored)
    _check_options(view, chart_names)
    return tab, view, focus - 1


def view_to_json(page: Page) -> dict[str, Any]:
    """Return a page's `view`, with all its fields."""
    view = page.view
    recalled = recalled_class(view.metric)
    row, stage = view.maximised or ("", None)
    return {
        "tab": page.tab,
        **{name: getattr(view, name) for name in _OTHER_FIELDS},
        "rows": sorted(view.rows),
        "controls": sorted(view.controls),
        "metric": view.metric if recalled is None else "recall",
        "recall_of": (recalled or 0) + 1,
        "focus": page.focus + 1,
        "enlarged_stage": stage + 1 if row == STEP_ROW and stage is not None else None,
    }


def _check_options(view: ViewOptions, chart_names: Collection[str]) -> None:
    if unknown := view.rows.difference(chart_names):
        known = ", ".join(chart_names)
        raise BmpaError(f"each of rows must be one of {known}, not {quote_value(min(unknown))}")
    if view.time_range and view.time_range[0] >= view.time_range[1]:
        raise BmpaError("time_range must end after it starts")
    if view.map_box and not _can_be_drawn(view.map_box):
        raise BmpaError(
            "map_box must be [left, bottom, width, height] with sides that are long enough to "
            f"draw, not {quote_value(view.map_box)}"
        )


def _can_be_drawn(box: Box) -> bool:
    if not all(abs(number) < _LARGEST_COORDINATE for number in box):
        return False
    sides = ((box.left, box.width), (box.bottom, box.height))
    return all(
        side > max(_SMALLEST_SIDE, abs(start) * _SMALLEST_RELATIVE_SIDE) for start, side in sides
    )
