"""Pictures, animations and tables made of what the window shows."""
