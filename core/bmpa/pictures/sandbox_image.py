"""The sampled curves that the Sandbox page shows."""

from dataclasses import dataclass

import numpy as np

from bmpa.explain.sandbox import FARTHEST_PLACE, HEIGHT_PER_WEIGHT, Sandbox, work_out
from bmpa.learners.stages import Costs, Triangle
from bmpa.pictures.bumps import Bumps, bumps_of, curves_of
from bmpa.pictures.kernel_values import kernel_values
from bmpa.types import Floats

REACH = 1.35 * FARTHEST_PLACE  # of the x axis, either way, so that the outer bumps are seen whole
_GRID_POINTS = 541


@dataclass(frozen=True, eq=False)
class SandboxImage:
    """The curves of f_1 − f_0 for a sandbox, sampled at `bumps.xs`.

    All of it is linear between dropped and projected, so it serves for any `progress`.
    """

    sandbox: Sandbox
    bumps: Bumps  # of the model before the removal
    dropped: Floats
    projected: Floats
    places: Floats  # of the examples, by index
    heights: Floats  # of their bumps
    gains: Floats  # what projecting adds to each of those heights
    kernels: Floats  # (examples, xs): each one's bump at a height of 1
    costs: Costs
    triangle: Triangle

    @property
    def before(self) -> Floats:
        """The model's curve with all its examples."""
        curve: Floats = self.bumps.curves[0]
        return curve

    @property
    def remaining(self) -> list[int]:
        """The indices of the examples that stay."""
        return [index for index in range(len(self.places)) if index != self.sandbox.forgotten]

    def heights_at(self, progress: float) -> Floats:
        """Return the heights of the bumps on the way from dropped (0) to projected (1)."""
        return self.heights + progress * self.gains

    def after(self, progress: float) -> Floats:
        """Return the curve on the way from dropped (0) to projected (1)."""
        return self.dropped + progress * (self.projected - self.dropped)


def draw_sandbox(sandbox: Sandbox) -> SandboxImage:
    """Work a sandbox out, and sample its curves. This must not run on the GUI thread."""
    learner, costs, removal = work_out(sandbox)
    places, weights = np.array(sandbox.examples).T
    heights = HEIGHT_PER_WEIGHT * weights
    gains = np.zeros(len(places))
    gains[removal.remaining_ids] = removal.shares * heights[sandbox.forgotten]
    xs = np.union1d(np.linspace(-REACH, REACH, _GRID_POINTS), places)
    return SandboxImage(
        sandbox,
        bumps_of(learner, xs),
        dropped=curves_of(removal.dropped, xs)[0],
        projected=curves_of(removal.projected, xs)[0],
        places=places,
        heights=heights,
        gains=gains,
        kernels=kernel_values(learner.kernel, places[:, None], xs[:, None]),
        costs=costs,
        triangle=removal.triangle,
    )
