"""Which learners' projection errors can be compared.

A projection error is a distance between two models. Its unit depends on the kernel, which defines
the distance, and on how large the learner makes its weights.
"""

from collections.abc import Hashable, Mapping

from bmpa.learners.registry import DEFAULT_LEARNER, is_removal_rule, spec_of

# These decide what is removed, or when, and leave the kernel and the size of an update alone.
_REMOVAL_PARAMS = frozenset(
    {"budget", "memory", "project", "discard", "removals", "newcomer", "merge", "threshold"}
)


def error_scale(learner: str, params: Mapping[str, object]) -> Hashable:
    """Return a key that is equal for two learners whose projection errors may share an axis.

    That takes the same update, with the same kernel and step size. All removal rules share BMPA's
    update. A learner that learns its kernel shares a scale only with an exact copy of itself.
    `params` must include the shared ones, as a `LanePlan` or a `LaneFrame` has them.
    """
    spec = spec_of(learner)
    params = {**{p.name: p.default for p in spec.params if p.default is not None}, **params}
    ignored = set() if spec.logits else set(_REMOVAL_PARAMS)
    if params.get("kernel") != "polynomial":
        ignored.add("degree")
    if params.get("kernel") == "linear":
        ignored.add("gamma")
    update = DEFAULT_LEARNER if is_removal_rule(learner) else learner
    return update, frozenset(item for item in params.items() if item[0] not in ignored)
