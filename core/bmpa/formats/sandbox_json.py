"""A sandbox as JSON, for lessons and sessions."""

from dataclasses import replace
from typing import Annotated, Any

from msgspec import UNSET, Meta, Struct, UnsetType

from bmpa.errors import BmpaError
from bmpa.explain import sandbox as limits
from bmpa.explain.sandbox import Sandbox, SandboxExample, SandboxPart


def _between(low: float, high: float) -> Meta:
    return Meta(ge=low, le=high, description=f"a number from {low:g} to {high:g}")


class SandboxExampleSchema(Struct, forbid_unknown_fields=True):
    """One of a sandbox's `examples`."""

    place: Annotated[float, _between(-limits.FARTHEST_PLACE, limits.FARTHEST_PLACE)]
    weight: Annotated[float, _between(-limits.LARGEST_WEIGHT, limits.LARGEST_WEIGHT)]


class SandboxChangesSchema(Struct, forbid_unknown_fields=True):
    """The fields in which a sandbox differs from the one before."""

    examples: list[SandboxExampleSchema] | UnsetType = UNSET
    gamma: Annotated[float, _between(limits.LEAST_GAMMA, limits.MOST_GAMMA)] | UnsetType = UNSET
    remove: int | UnsetType = UNSET
    progress: Annotated[float, _between(0, 1)] | UnsetType = UNSET
    parts: list[SandboxPart] | UnsetType = UNSET


def changed_sandbox(sandbox: Sandbox, stored: SandboxChangesSchema) -> Sandbox:
    """Return a sandbox with the fields that `stored` has, or raise a BmpaError."""
    if stored.examples is not UNSET:
        if not limits.FEWEST_EXAMPLES <= len(stored.examples) <= limits.MOST_EXAMPLES:
            counts = f"{limits.FEWEST_EXAMPLES} to {limits.MOST_EXAMPLES}"
            raise BmpaError(f"examples must hold {counts}, not {len(stored.examples)}")
        examples = tuple(SandboxExample(each.place, each.weight) for each in stored.examples)
        sandbox = replace(sandbox, examples=examples)
    if stored.gamma is not UNSET:
        sandbox = replace(sandbox, gamma=stored.gamma)
    if stored.remove is not UNSET:
        sandbox = replace(sandbox, forgotten=stored.remove - 1)  # The file counts from 1.
    if stored.progress is not UNSET:
        sandbox = replace(sandbox, progress=stored.progress)
    if stored.parts is not UNSET:
        sandbox = replace(sandbox, parts=frozenset(stored.parts))
    if not 0 <= sandbox.forgotten < len(sandbox.examples):
        count = len(sandbox.examples)
        raise BmpaError(f"remove must be from 1 to {count}, not {sandbox.forgotten + 1!s:.20}")
    return sandbox


def sandbox_fields(sandbox: Sandbox) -> dict[str, Any]:
    """Return the JSON object for a sandbox, with all its fields."""
    return {
        "examples": [example._asdict() for example in sandbox.examples],
        "gamma": sandbox.gamma,
        "remove": sandbox.forgotten + 1,
        "progress": sandbox.progress,
        "parts": sorted(sandbox.parts),
    }
