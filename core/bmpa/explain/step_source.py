"""The source of a learner's step function, with the stage that each line is in.

A line's stage follows from the operations that it calls, so it survives edits of the function.
"""

import ast
import functools
import inspect
import textwrap
from collections.abc import Callable
from typing import Any, NamedTuple

from bmpa.learners.base import Learner
from bmpa.learners.stages import Stage

# A statement that calls none of these goes on with the last stage of the statement before it.
_STAGES_OF_OPERATIONS = {
    "scores": (Stage.PREDICT,),
    "linear_scores": (Stage.PREDICT,),
    "predict_and_suffer_loss": (Stage.PREDICT, Stage.UPDATE),
    "bmpa_step": (Stage.PREDICT, Stage.UPDATE),  # as a user's rule calls it, with room to spare
    "size": (Stage.REMOVE,),
    "remove_and_project": (Stage.REMOVE, Stage.PROJECT),
    "pause": (Stage.REMOVE, Stage.PROJECT),
}


class SourceLine(NamedTuple):
    """One line of a step function."""

    number: int  # in its file, from 1
    text: str
    stages: tuple[Stage, ...]


class StepSource(NamedTuple):
    """The text of a step function, from its `def` to its end."""

    file: str  # from the top of the package, such as "bmpa/learners/algorithms/mpa.py"
    lines: tuple[SourceLine, ...]
    pauses: bool  # whether the function leaves the end of a step to plain Python


def step_source(learner: Learner, has_stages: bool) -> StepSource | None:
    """Return the function that takes the learner's next step, or None if there is none to read."""
    if not hasattr(learner, "driver"):
        return None
    try:
        return _read(inspect.unwrap(learner.driver.step), has_stages)
    except OSError:
        return None


@functools.cache
def _read(function: Callable[..., Any], has_stages: bool) -> StepSource:
    raw_lines, first_number = inspect.getsourcelines(function)
    text = textwrap.dedent("".join(raw_lines))
    [definition] = ast.parse(text).body
    assert isinstance(definition, ast.FunctionDef)
    stages = _stages_by_line(definition) if has_stages else {}
    lines = [
        SourceLine(first_number + number - 1, line, stages.get(number, ()))
        for number, line in enumerate(text.splitlines(), 1)
        if number >= definition.lineno  # This leaves out the decorator.
    ]
    file = function.__module__.replace(".", "/") + ".py"
    return StepSource(file, tuple(lines), pauses="pause" in _called_names(definition))


def _stages_by_line(definition: ast.FunctionDef) -> dict[int, tuple[Stage, ...]]:
    """Return the stages of the function's lines, by their numbers in its own text."""
    statements = [node for node in ast.walk(definition) if isinstance(node, ast.stmt)]
    statements.remove(definition)
    by_line = {}
    stages: tuple[Stage, ...] = ()
    for statement in sorted(statements, key=lambda statement: statement.lineno):
        # The statements inside an `if` come in their own turn.
        head = statement.test if isinstance(statement, ast.If) else statement
        known = [name for name in _called_names(head) if name in _STAGES_OF_OPERATIONS]
        stages = _STAGES_OF_OPERATIONS[known[0]] if known else stages[-1:]
        for number in range(statement.lineno, (head.end_lineno or head.lineno) + 1):
            by_line[number] = stages
    return by_line


def _called_names(code: ast.AST) -> list[str]:
    calls = [node for node in ast.walk(code) if isinstance(node, ast.Call)]
    return [call.func.id for call in calls if isinstance(call.func, ast.Name)]
