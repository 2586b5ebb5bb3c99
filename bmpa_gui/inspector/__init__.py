"""The Step page, and the strip about a followed example."""
