"""Runs beside the race: the charts above the sliders, and the luck check."""
