"""Data sets, lessons and the icon that ship with BMPA Studio."""
