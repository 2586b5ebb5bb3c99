"""Pictures, animations and tables of what the window shows. The package knows no page."""
