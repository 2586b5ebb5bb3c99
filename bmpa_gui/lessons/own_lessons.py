"""The lessons that the user has lately saved or opened, as listed in the settings."""

from PySide6.QtCore import QSettings

from bmpa.lessons.lesson import Lesson

_SETTING = "own_lessons"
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
