"""Opening and saving files, and the session that comes back at the next start."""
