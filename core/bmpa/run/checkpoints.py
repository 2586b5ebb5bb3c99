"""Copies of a learner along its stream, thinned out to stay within a number of bytes."""

import numpy as np

from bmpa.learners.base import Learner


class Checkpoints:
    def __init__(self, blank: Learner, steps: int, most_bytes: int) -> None:
        self.most_bytes = most_bytes
        self.interval = max(256, steps // 1024) if most_bytes else steps + 1
        self._saved = {0: blank.copy()}
        self._bytes: dict[int, int] = {}

    @property
    def bytes(self) -> int:
        return sum(self._bytes.values())

    def next_after(self, step: int) -> int:
        return (step // self.interval + 1) * self.interval

    def offer(self, learner: Learner) -> None:
        if learner.steps % self.interval or learner.steps in self._saved:
            return
        self._saved[learner.steps] = learner.copy()
        self._bytes[learner.steps] = _array_bytes(tuple(vars(learner).values()))
        while self.bytes > self.most_bytes:
            self.interval *= 2
            for step in [step for step in self._saved if step % self.interval]:
                del self._saved[step], self._bytes[step]

    def before(self, step: int) -> Learner:
        """The latest copy at or before `step`. It is shared: copy it before it learns."""
        return self._saved[max(saved for saved in self._saved if saved <= step)]

    def adopt(self, other: "Checkpoints", stop: int) -> None:
        """Share the copies up to `stop` of a run that agrees with this one so far."""
        self.interval = other.interval
        self._saved |= {t: learner for t, learner in other._saved.items() if 0 < t <= stop}
        self._bytes |= {t: size for t, size in other._bytes.items() if t <= stop}


def _array_bytes(value: object) -> int:
    if isinstance(value, tuple):
        return sum(map(_array_bytes, value))
    return value.nbytes if isinstance(value, np.ndarray) else 0
