"""The two exceptions that cross package boundaries."""


class BmpaError(ValueError):
    """Bad input. The message is one line for the user, and names the cause."""


class Cancelled(Exception):
    """Raised by a progress callback to abandon the work that called it."""
