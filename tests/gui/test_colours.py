from itertools import combinations, product

import numpy as np
import pytest

from bmpa.palette import own_colour
from bmpa.pictures.class_colours import CLASS_COLOURS, CLASS_SYMBOLS
from bmpa_gui.widgets.theme import DARK, LANE_SYMBOLS, LIGHT

# Machado, Oliveira and Fernandes (2009), at full severity, on linear RGB.
VISION = {
    "normal": np.eye(3),
    "protan": [[0.152, 1.053, -0.205], [0.115, 0.786, 0.099], [-0.004, -0.048, 1.052]],
    "deutan": [[0.367, 0.861, -0.228], [0.280, 0.673, 0.047], [-0.012, 0.043, 0.969]],
    "tritan": [[1.256, -0.077, -0.179], [-0.078, 0.931, 0.148], [0.005, 0.691, 0.304]],
}
TO_XYZ = np.array([[0.434, 0.376, 0.190], [0.213, 0.715, 0.072], [0.018, 0.109, 0.873]])
# Ottosson's Oklab (2020). CIELAB overstates the distance between two browns of one lightness.
TO_CONES = np.array([[0.4122, 0.5363, 0.0514], [0.2119, 0.6807, 0.1074], [0.0883, 0.2817, 0.63]])
TO_OKLAB = np.array(
    [[0.2105, 0.7936, -0.0041], [1.978, -2.4286, 0.4506], [0.0259, 0.7828, -0.8087]]
)


def seen_rgb(colour, vision):
    rgb = np.array(list(bytes.fromhex(colour[1:]))) / 255
    linear = np.where(rgb < 0.04045, rgb / 12.92, ((rgb + 0.055) / 1.055) ** 2.4)
    return np.clip(VISION[vision] @ linear, 0, 1)


def oklab(colour, vision):
    return 100 * TO_OKLAB @ np.cbrt(TO_CONES @ seen_rgb(colour, vision))


def lab(colour, vision):
    xyz = TO_XYZ @ seen_rgb(colour, vision)
    x, y, z = np.where(xyz > 0.008856, np.cbrt(xyz), 7.787 * xyz + 16 / 116)
    return np.array([116 * y - 16, 500 * (x - y), 200 * (y - z)])


@pytest.mark.parametrize("vision", VISION)
@pytest.mark.parametrize("colours", [LIGHT, DARK], ids=["light", "dark"])
def test_lanes_stay_apart_for_colour_blind_viewers(colours, vision):
    seen = [oklab(colour, vision) for colour in (*colours.lanes, colours.surface)]
    assert min(np.linalg.norm(a - b) for a, b in combinations(seen, 2)) > 9
    oldest, smallest, auto = (seen[own_colour(name)] for name in ("bmpa-o", "bmpa-s", "bmpa-auto"))
    assert np.linalg.norm(oldest - smallest) > 15
    assert abs(oldest[0] - smallest[0]) > 8  # in lightness alone
    assert np.linalg.norm(oldest - auto) > 20


@pytest.mark.parametrize("colours", [LIGHT, DARK], ids=["light", "dark"])
def test_no_lane_looks_like_a_class(colours):
    assert len(set(LANE_SYMBOLS) - set(CLASS_SYMBOLS)) == len(colours.lanes)
    lanes = [lab(colour, "normal") for colour in colours.lanes]
    classes = [lab(colour, "normal") for colour in CLASS_COLOURS[:10]]
    assert min(np.linalg.norm(a - b) for a, b in product(lanes, classes)) > 20
    for (_, *lane), (_, *label) in product(lanes[:3], classes[:3]):
        assert abs(np.angle(complex(*lane) / complex(*label), deg=True)) > 40
