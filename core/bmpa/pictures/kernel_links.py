"""The largest kernel values in a step's formulas, for a map to show."""

from typing import NamedTuple

import numpy as np

from bmpa.explain.step_explanation import StepExplanation
from bmpa.learners.base import Support
from bmpa.pictures.kernel_values import kernel_values
from bmpa.types import Floats, Ints

_MOST_EXAMPLES = 60  # of K; those with the largest shares are kept
_MOST_LINKS = 80
_WEAKEST_LINK = 0.005  # of the strongest


class KernelLink(NamedTuple):
    """The kernel value of two examples, which are given by their ids."""

    one: int
    other: int
    value: float


class StepLinks(NamedTuple):
    """The kernel values that matter in one step, each kind the largest first."""

    of_example: tuple[KernelLink, ...] = ()  # k(x_i, x)
    of_removed: tuple[KernelLink, ...] = ()  # k_q
    of_remaining: tuple[KernelLink, ...] = ()  # K, without its diagonal


def step_links(explanation: StepExplanation, x: Floats) -> StepLinks:
    """Return the kernel values of a step whose example is x."""
    before = explanation.before.support_view()
    if before is None or explanation.update is None:
        return StepLinks()
    of_example = _links_from(explanation.example, x, before)
    removal, removed = explanation.removal, explanation.removed
    if removal is None or removed is None:
        return StepLinks(of_example)

    remaining = removal.projected.support_view()
    assert remaining is not None
    of_removed = _links_from(removed, before.points[before.ids == removed][0], remaining)
    slots = np.flatnonzero(np.isin(remaining.ids, removal.remaining_ids[:_MOST_EXAMPLES]))
    gram = kernel_values(remaining.kernel, remaining.points[slots], remaining.points[slots])
    rows, columns = np.triu_indices(len(slots), 1)
    ids = remaining.ids[slots]
    of_remaining = _largest(ids[rows], ids[columns], gram[rows, columns])
    return StepLinks(of_example, of_removed, of_remaining)


def _links_from(example: int, point: Floats, support: Support) -> tuple[KernelLink, ...]:
    [values] = kernel_values(support.kernel, point[None], support.points)
    return _largest(np.full(len(values), example), support.ids, values)


def _largest(ones: Ints, others: Ints, values: Floats) -> tuple[KernelLink, ...]:
    sizes = np.abs(values)
    order = np.argsort(-sizes, kind="stable")[:_MOST_LINKS]
    order = order[sizes[order] > _WEAKEST_LINK * sizes.max(initial=0.0)]
    return tuple(KernelLink(int(ones[i]), int(others[i]), float(values[i])) for i in order)
