"""The export of a lesson or a race as a web page."""
