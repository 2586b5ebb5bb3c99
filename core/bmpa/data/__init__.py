"""Where examples come from: bundled sets, generators, drawings and files."""
