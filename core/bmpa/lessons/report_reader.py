"""The reader of the answers in a student's report, whether the app or a browser saved it."""

import re
from pathlib import Path

import msgspec

from bmpa.errors import BmpaError
from bmpa.lessons.report import RECORD_ID, REPORT_FORMAT, REPORT_VERSION, ReportRecord

_RECORD = re.compile(
    rb'<script type="application/json" id="%b">([^<]*)</script>' % RECORD_ID.encode()
)
_SEARCHED_BYTES = 10_000_000  # The record comes before the pictures.


class _Heading(msgspec.Struct):
    """The fields that every version has."""

    format: str
    version: int


def read_report(path: Path) -> ReportRecord:
    """Return the answers in a report, or raise a BmpaError that says why there are none."""
    try:
        if not path.is_file():
            raise BmpaError("there is no such file")
        with path.open("rb") as file:
            found = _RECORD.search(file.read(_SEARCHED_BYTES))
    except OSError as error:
        raise BmpaError(f"it cannot be read: {error.strerror}") from None
    if found is None:
        raise BmpaError("it is damaged, or not a report from BMPA Studio 0.2 or later")
    try:
        heading = msgspec.json.decode(found[1], type=_Heading)
        if heading.format != REPORT_FORMAT:
            raise BmpaError("it is not a report")
        if heading.version > REPORT_VERSION:
            raise BmpaError("it needs a newer BMPA Studio")
        record = msgspec.json.decode(found[1], type=ReportRecord)
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError):
        raise BmpaError("its answers are damaged") from None
    for page in record.pages:
        if not {page.prediction, page.right} <= {None, *range(1, len(page.choices) + 1)}:
            raise BmpaError("its answers are damaged")
    return record
