"""Rounds in which the user is the removal rule."""
