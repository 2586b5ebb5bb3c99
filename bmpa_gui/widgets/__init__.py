"""The theme, and the controls that all pages share."""
