"""A reader for each file format. Each returns a FileTable."""
