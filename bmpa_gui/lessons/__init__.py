"""Taking and writing lessons in the window."""
