"""What the learners' benchmarks share: the streams, and Markdown tables."""

import functools
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from bmpa.data.dataset import DataSource
from bmpa.data.loading import load
from bmpa.data.scaling import fit_scaling
from bmpa.learners.base import Learner
from bmpa.learners.registry import spec_of
from bmpa.types import Floats, Ints


class Stream(NamedTuple):
    x: Floats
    y: Ints
    classes: int
    gamma: float

    def first(self, count: int) -> "Stream":
        return self._replace(x=self.x[:count], y=self.y[:count])

    def learner(self, name: str, **wanted: object) -> Learner:
        """With those of the parameters that it declares, and by default the stream's own γ."""
        spec = spec_of(name)
        given = {k: v for k, v in {"gamma": self.gamma, **wanted}.items() if spec.has(k)}
        return spec.create(given, self.x, self.classes)

    def wrong(self, name: str, **wanted: object) -> Floats:
        """For each step, 100 if it was a mistake and 0 if not."""
        return 100.0 * (self.learner(name, **wanted).learn(self.x, self.y).prediction != self.y)


@functools.lru_cache(8)
def stream(name: str, seed: int = 0, length: int | None = None) -> Stream:
    """A data set with its default scaling, shuffled; or a generated stream as it comes."""
    data = load(DataSource(name, length), seed)
    x, y = fit_scaling(data.scale, data.x)(data.x), data.y
    order = slice(None) if length else np.random.RandomState(seed).permutation(len(y))
    return Stream(x[order], y[order], len(data.classes), data.gamma)


def print_table(title: str, header: Iterable[object], rows: Iterable[Iterable[object]]) -> None:
    header = list(header)
    print(f"\n## {title}\n")
    for row in (header, ["---"] * len(header)):
        print("|", " | ".join(map(str, row)), "|")
    for row in rows:
        print("|", " | ".join(map(str, row)), "|", flush=True)
