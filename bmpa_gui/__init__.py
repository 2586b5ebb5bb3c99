"""The window of BMPA Studio. It holds no algorithm, and nothing in it is public."""
