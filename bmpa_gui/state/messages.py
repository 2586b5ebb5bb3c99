"""Messages for the user, from wherever they arise to the window."""

from PySide6.QtCore import QObject, Signal


class Messages(QObject):
    """Signals that carry short texts to the status bar, and errors to the banner."""

    status_posted = Signal(str)
    error_posted = Signal(str)

    def show_status(self, text: str) -> None:
        """Show a remark in the status bar for a few seconds."""
        self.status_posted.emit(text)

    def show_error(self, text: str) -> None:
        """Show an error in the banner until it is dismissed."""
        self.error_posted.emit(text)
