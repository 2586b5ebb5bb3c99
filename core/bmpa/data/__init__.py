"""Examples from bundled sets, generators, drawings and files."""
