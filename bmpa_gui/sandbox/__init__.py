"""The Sandbox page, on which a few bumps can be moved and forgotten by hand."""
