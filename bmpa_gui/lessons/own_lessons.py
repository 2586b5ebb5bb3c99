"""The lessons that the user has lately saved or opened, and where their data was found."""

from PySide6.QtCore import QSettings

from bmpa.lessons.lesson import Lesson

_SETTING = "own_lessons"
_FOUND_SETTING = "found_lesson_files"
_MOST_LISTED = 12


def own_lessons(settings: QSettings) -> dict[str, str]:
    """Return the title of each remembered lesson, by its path."""
    titles = {}
    for index in range(settings.beginReadArray(_SETTING)):
        settings.setArrayIndex(index)
        titles[str(settings.value("path"))] = str(settings.value("title"))
    settings.endArray()
    return titles


def remember_lesson(settings: QSettings, lesson: Lesson) -> None:
    """Remember a lesson's file under its present title. The one used longest ago gives way."""
    path = str(lesson.path)
    titles = {known: title for known, title in own_lessons(settings).items() if known != path}
    titles[path] = lesson.title
    settings.beginWriteArray(_SETTING)
    for index, (known, title) in enumerate(list(titles.items())[-_MOST_LISTED:]):
        settings.setArrayIndex(index)
        settings.setValue("path", known)
        settings.setValue("title", title)
    settings.endArray()


def found_files(settings: QSettings) -> dict[str, str]:
    """Return where the user has found lessons' data files, by the paths that the lessons give."""
    found = settings.value(_FOUND_SETTING)
    return found if isinstance(found, dict) else {}


def remember_found_file(settings: QSettings, missing: str, found: str) -> None:
    """Remember where the user has found a lesson's data file."""
    settings.setValue(_FOUND_SETTING, found_files(settings) | {missing: found})
