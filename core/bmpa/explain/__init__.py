"""A step's stages and source, an example's weight history, the sandbox, and rounds."""
