"""The `bmpa` command: one file for each subcommand."""
