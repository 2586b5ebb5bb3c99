"""The `sandbox` of a lesson's page: its JSON, and what a claim can measure of it."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from msgspec import UNSET, UnsetType

from bmpa.errors import BmpaError, within
from bmpa.explain.sandbox import Sandbox, SandboxOutcome, work_out
from bmpa.formats.sandbox_json import SandboxChangesSchema, changed_sandbox, sandbox_fields

# These are the charts that a mark can name, each with its words in the lesson editor.
SANDBOX_CHARTS = {
    "bumps": "The bumps and their sum",
    "curves": "The model after the removal",
    "imitation": "The removed bump and its copy",
    "triangle": "The triangle",
}


class PageSandbox(NamedTuple):
    """The sandbox beside a page's text, and then beside its explanation."""

    start: Sandbox
    end: Sandbox


class PageSandboxSchema(SandboxChangesSchema, forbid_unknown_fields=True):
    """A page's `sandbox`."""

    then: SandboxChangesSchema | UnsetType = UNSET


def read_sandbox(stored: PageSandboxSchema | UnsetType, before: Sandbox) -> PageSandbox:
    """Return a page's sandbox. `before` is the one with which an earlier page ended."""
    if stored is UNSET:
        return PageSandbox(before, before)
    start = changed_sandbox(before, stored)
    with within("then"):
        return PageSandbox(
            start, start if stored.then is UNSET else changed_sandbox(start, stored.then)
        )


def sandbox_to_json(sandbox: PageSandbox) -> dict[str, Any]:
    """Return a page's `sandbox`, which does not depend on the pages before it."""
    start, end = map(sandbox_fields, sandbox)
    changes = {name: value for name, value in end.items() if value != start[name]}
    return {**start, "then": changes} if changes else start


def measure_sandbox(measure: str, sandbox: PageSandbox | None, example: int) -> float:
    """Return a measure of one example, counted from 0, in the sandbox with which a page ends."""
    if sandbox is None:
        raise BmpaError("the page has no sandbox")
    if example >= len(sandbox.end.examples):
        raise BmpaError(f"the sandbox has no example {example + 1}")
    return SANDBOX_MEASURES[measure](sandbox.end, work_out(sandbox.end), example)


def _dropped(_: Sandbox, outcome: SandboxOutcome, example: int) -> float:
    return float(outcome.costs.dropped[outcome.costs.ids == example][0])


def _projected(_: Sandbox, outcome: SandboxOutcome, example: int) -> float:
    return float(outcome.costs.projected[outcome.costs.ids == example][0])


def _share(sandbox: Sandbox, outcome: SandboxOutcome, example: int) -> float:
    """Return the share of the removed weight that an example has taken over."""
    removal = outcome.removal
    return sandbox.progress * float(removal.shares[removal.remaining_ids == example].sum())


def _change(sandbox: Sandbox, outcome: SandboxOutcome, example: int) -> float:
    """Return how far the removal has moved the scores at an example's place."""
    x = np.array([[sandbox.examples[example].place]])
    dropped = outcome.removal.dropped.scores(x)
    after = dropped + sandbox.progress * (outcome.removal.projected.scores(x) - dropped)
    return float(np.linalg.norm(after - outcome.learner.scores(x)))


SANDBOX_MEASURES: dict[str, Callable[[Sandbox, SandboxOutcome, int], float]] = {
    "dropped": _dropped,
    "projected": _projected,
    "share": _share,
    "change": _change,
}
