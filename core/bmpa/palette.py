"""Lane colours on white, shared by the window and by figures."""

LANE_COLOURS = ("#c2255c", "#b07a00", "#3949c0", "#0b93ad", "#43215f", "#5c4400")
