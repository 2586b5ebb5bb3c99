"""Lessons: pages of text around experiments, and the checks that keep the text true."""
