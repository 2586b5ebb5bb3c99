"""Things that the user can do. Each is built on the window and adds its own commands."""
