"""The `bmpa` command, with one module for each subcommand."""
