"""Lessons: pages of text around experiments, with their claims and a student's answers."""
