"""The compiled loop that takes an algorithm's `step` over a chunk of the stream."""

from collections.abc import Callable

from bmpa.learners.compiler.jit import compiled, compiled_around
from bmpa.learners.compiler.simd import flush_subnormals, restore_float_mode
from bmpa.learners.operations.log import Model, StepLog
from bmpa.learners.operations.lookahead import (
    LookAhead,
    block_size,
    follow_changes,
    new_look_ahead,
    prepare_column,
)
from bmpa.learners.operations.store import Store
from bmpa.learners.record import Record
from bmpa.types import Floats, Ints


class Driver:
    """A loop that calls `step(model, x, y)` for each example, and records what the step logs.

    With `fast_kernel` it looks ahead on wide data, and flushes subnormal numbers to zero. Both
    change the rounding, so switching them on can change a learner's decisions. With `flushes` it
    does only the second.
    """

    def __init__(
        self,
        step: Callable[[Model, Floats, int], None],
        fast_kernel: bool = False,
        flushes: bool = False,
    ) -> None:
        self.step = step  # The Step page shows its source.
        self._fast_kernel = fast_kernel
        flushes = flushes or fast_kernel

        # Where `ahead` is None, numba leaves the look-ahead out of the compiled loop.
        @compiled_around(step)
        def loop(
            model: Model,
            ahead: LookAhead | None,
            x: Floats,
            y: Ints,
            first: int,
            record: Record,
            t: int,
        ) -> int:
            log = model.log
            mode = flush_subnormals() if flushes else 0
            log.paused = False
            while t < len(y) and not log.paused:
                _reset(log, first + t)
                if ahead is not None:
                    log.has_column = prepare_column(ahead, model.store, x, t)
                step(model, x[t], int(y[t]))
                if ahead is not None:
                    follow_changes(ahead, model.store, log, t)
                _write(log, record, t)
                t += 1
            if flushes:
                restore_float_mode(mode)
            return t

        self._loop = loop

    def block_size(self, store: Store) -> int:
        """Return for how many examples at once `run` works out the kernel values."""
        return block_size(store) if self._fast_kernel else 1

    def run(self, model: Model, x: Floats, y: Ints, first: int, record: Record) -> int:
        """Learn the rows of x, and return how many were learned: all, unless a step pauses.

        x[0] is step `first` of the stream, counted from 0.
        """
        ahead = new_look_ahead(model.store, len(y)) if self._fast_kernel else None
        return self._loop(model, ahead, x, y, first, record, 0)

    def resume(self, model: Model, x: Floats, y: Ints, first: int, record: Record, t: int) -> int:
        """Do as `run` does, but from row t on and without looking ahead. Return the next row."""
        return self._loop(model, None, x, y, first, record, t)


def row_scorer(
    scores: Callable[[Model, Floats], Floats],
) -> Callable[[Model, Floats, Floats], None]:
    """Return a compiled `loop(model, x, out)` that sets out[t] to `scores(model, x[t])`."""

    @compiled_around(scores)
    def loop(model: Model, x: Floats, out: Floats) -> None:
        for t in range(len(x)):
            f = scores(model, x[t])
            for s in range(len(f)):
                out[t, s] = f[s]

    return loop


@compiled
def _reset(log: StepLog, step: int) -> None:
    log.step = step
    log.slot = -1
    log.removed = -1
    log.moved = -1
    log.error = 0.0
    log.tau = 0.0


@compiled
def _write(log: StepLog, record: Record, t: int) -> None:
    record.prediction[t] = log.prediction
    record.loss[t] = log.loss
    record.slot[t] = log.slot
    record.removed[t] = log.removed
    record.error[t] = log.error
    record.gauge[t] = log.gauge
