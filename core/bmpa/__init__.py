"""Online kernel learning on a memory budget. The public names are listed in docs/python.md."""
