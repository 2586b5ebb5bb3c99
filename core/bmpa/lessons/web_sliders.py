"""The values at which a page's controls are recorded for the web page."""

import math
from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import Any

from bmpa.data.dataset import Dataset
from bmpa.explain.sandbox import LEAST_GAMMA, MOST_GAMMA, Sandbox
from bmpa.learners.params import BUDGET, GAMMA, MEMORY, Param
from bmpa.lessons.lesson import Page
from bmpa.lessons.web_page import RUN, WebSlider
from bmpa.run.experiment import Experiment
from bmpa.run.fields import ORDER, ORDERS

_DOUBLINGS = 3  # either way from the page's own value
_MOST_GAMMAS = 9
_NOISES = (0.0, 0.01, 0.02, 0.05, 0.1, 0.2, 0.3, 0.5)
_PROJECTION_PICTURES = 9
_PROJECTION_MILLISECONDS = 280


def setting_sliders(page: Page, experiment: Experiment, dataset: Dataset) -> list[WebSlider]:
    """Return a slider for each of a page's controls that has an order. The others get none."""
    sliders, controls = [], page.view.controls
    has_gamma = "gamma" in controls and experiment.uses("gamma")
    has_gamma = has_gamma and GAMMA.applies({"kernel": experiment.kernel})
    if "budget" in controls:
        # Beside γ, each budget is recorded at every γ, so there is room for fewer.
        stops_per_doubling = 1 if has_gamma else 4 if page.goal else 2
        sliders.append(_budget_slider(experiment, stops_per_doubling))
    if has_gamma:
        sliders.append(_gamma_slider(experiment, dataset))
    if "noise" in controls and experiment.is_generated:
        sliders.append(
            _slider("noise", "Label noise", _NOISES, experiment.data.noise, "{:g}".format)
        )
    if "order" in controls:
        sliders.append(_slider("order", ORDER.title, ORDERS, experiment.order, str))
    return sliders


def changes_for(experiment: Experiment, name: str, value: Any) -> dict[str, Any]:
    """Return the fields of an experiment that a slider sets."""
    return {"data": replace(experiment.data, noise=value)} if name == "noise" else {name: value}


def projection_slider(progress: float) -> WebSlider:
    """Return the slider from dropped (0) to projected (1)."""

    def label(share: float) -> str:
        return {0.0: "dropped", 1.0: "projected"}.get(share, f"{100 * share:.0f} % projected")

    shares = [index / (_PROJECTION_PICTURES - 1) for index in range(_PROJECTION_PICTURES)]
    slider = _slider("progress", "From dropped to projected", shares, progress, label)
    return replace(slider, milliseconds=_PROJECTION_MILLISECONDS)


def sandbox_run_slider(start: Sandbox, end: Sandbox) -> WebSlider | None:
    """Return the slider through the fractions of a sandbox's change, if that is gradual."""
    gradual_start = replace(start, parts=end.parts, forgotten=end.forgotten)
    if gradual_start == end or len(start.examples) != len(end.examples):
        return None
    slider = replace(projection_slider(1.0), name=RUN)
    if (start.progress, replace(gradual_start, progress=1.0)) == (0, end):
        return slider
    labels = [f"{100 * fraction:.0f} %" for fraction in slider.values]
    return replace(slider, title="The change", labels=labels)


def sandbox_gamma_slider(gamma: float) -> WebSlider:
    """Return the sandbox's slider for γ."""
    doublings = round(math.log2(MOST_GAMMA / LEAST_GAMMA))
    gammas = [LEAST_GAMMA * 2**power for power in range(doublings + 1)]
    return _slider("gamma", GAMMA.title, gammas, gamma, GAMMA.text)


def _budget_slider(experiment: Experiment, stops_per_doubling: int) -> WebSlider:
    param = BUDGET if experiment.memory is None else MEMORY
    own = getattr(experiment, param.name)
    reach = _DOUBLINGS * stops_per_doubling
    values = [round(own * 2 ** (stop / stops_per_doubling)) for stop in range(-reach, reach + 1)]
    return _slider(param.name, param.title, _within_limits(param, values), own, param.text)


def _gamma_slider(experiment: Experiment, dataset: Dataset) -> WebSlider:
    """Return a slider that reaches past the data's own γ, since a page may start far from it."""
    own = experiment.gamma
    usual = replace(experiment, gamma=None).with_defaults_of(dataset).gamma
    assert own is not None and usual is not None
    distance = round(math.log2(usual / own))
    lowest = min(distance - _DOUBLINGS, -1)
    highest = max(distance + _DOUBLINGS, 1)
    stride = math.ceil((highest - lowest) / (_MOST_GAMMAS + 1))
    values = [own * 2.0**power for power in range(lowest, highest + 1) if power % stride == 0]
    return _slider("gamma", GAMMA.title, _within_limits(GAMMA, values), own, GAMMA.text)


def _within_limits(param: Param, values: Iterable[float]) -> list[float]:
    return [value for value in values if param.low <= value <= param.high]


def _slider(
    name: str, title: str, values: Iterable[Any], own: Any, label: Callable[[Any], str]
) -> WebSlider:
    ordered = sorted({*values, own})
    return WebSlider(name, title, [label(value) for value in ordered], ordered.index(own), ordered)
