"""Copies of a learner along its stream, from which a run can go back."""

from bmpa.learners.base import Learner

_LEAST_INTERVAL = 256  # steps
_LEAST_QUICK_INTERVAL = 1024  # for a learner that replays 256 steps in about the time of a copy
_MOST_COPIES = 1024


class Checkpoints:
    """A copy of a learner at each multiple of `interval` that it has passed.

    When the copies outgrow `most_bytes`, the interval doubles and every other one is dropped.
    With `most_bytes` of 0, only the blank learner is kept.
    """

    def __init__(self, blank: Learner, steps: int, most_bytes: int, is_quick: bool = False) -> None:
        self.most_bytes = most_bytes
        is_long = steps > 4 * _LEAST_QUICK_INTERVAL  # A short stream has few copies anyway.
        least = _LEAST_QUICK_INTERVAL if is_quick and is_long else _LEAST_INTERVAL
        self.interval = max(least, steps // _MOST_COPIES) if most_bytes else steps + 1
        self._saved = {0: blank.copy()}
        self._bytes: dict[int, int] = {}

    @property
    def bytes(self) -> int:
        """The size of the copies' arrays."""
        return sum(self._bytes.values())

    def next_after(self, step: int) -> int:
        """Return the first step beyond `step` at which a copy is wanted."""
        return (step // self.interval + 1) * self.interval

    def offer(self, learner: Learner) -> None:
        """Keep a copy of the learner, if one is wanted at its step."""
        if learner.steps % self.interval or learner.steps in self._saved:
            return
        self._saved[learner.steps] = learner.copy()
        self._bytes[learner.steps] = learner.copy_bytes()
        while self.bytes > self.most_bytes:
            self.interval *= 2
            for step in [step for step in self._saved if step % self.interval]:
                del self._saved[step], self._bytes[step]

    def before(self, step: int) -> Learner:
        """Return the latest copy at or before `step`. It is shared: copy it before it learns."""
        return self._saved[max(saved for saved in self._saved if saved <= step)]

    def adopt(self, other: "Checkpoints", limit: int) -> int:
        """Share another run's copies up to `limit`, and return the step of the last."""
        self.interval = other.interval
        # Copied first, since the other run may be at work on its own thread.
        self._saved |= {t: saved for t, saved in other._saved.copy().items() if 0 < t <= limit}
        self._bytes = {t: saved.copy_bytes() for t, saved in self._saved.items() if t}
        return max(self._saved)
