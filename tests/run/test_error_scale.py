import pytest

from bmpa.run.error_scale import error_scale
from bmpa.run.experiment import Experiment, Lane


def scale_of(lane):
    plan = Experiment("spirals", (lane,), gamma=16.0).plan(lane)
    return error_scale(lane.learner, plan.params)


@pytest.mark.parametrize(
    ("one", "other", "is_shared"),
    [
        (Lane("bmpa-p"), Lane("bmpa-o", {"budget": 5, "project": False}), True),
        (Lane("bmpa-p"), Lane("bmpa-you"), True),
        (Lane("bmpa-p"), Lane("bmpa-p", {"degree": 3}), True),
        (Lane("bmpa-p"), Lane("bmpa-p", {"gamma": 2.0}), False),
        (Lane("bmpa-p"), Lane("bmpa-p", {"kernel": "linear"}), False),
        (Lane("bmpa-p"), Lane("bmpa-p", {"cap": 0.01}), False),
        (Lane("bmpa-p"), Lane("bogd"), False),
        (Lane("bmpa-p"), Lane("bmpa-auto"), False),
        (Lane("bogd"), Lane("bogd", {"budget": 5}), True),
        (Lane("bogd"), Lane("bogd", {"step": 0.01}), False),
        (Lane("bmpa-auto"), Lane("bmpa-auto", {"budget": 5}), False),
        (
            Lane("bmpa-p", {"kernel": "linear"}),
            Lane("bmpa-s", {"kernel": "linear", "gamma": 2.0}),
            True,
        ),
    ],
)
def test_errors_share_a_scale_only_with_the_same_kernel_and_update(one, other, is_shared):
    assert (scale_of(one) == scale_of(other)) == is_shared
