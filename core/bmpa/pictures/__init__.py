"""What a frame draws, as arrays: maps, bumps, curves and colours."""
