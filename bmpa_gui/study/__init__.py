"""The Study page, with its form and charts, and the mistake bound's dialog."""
