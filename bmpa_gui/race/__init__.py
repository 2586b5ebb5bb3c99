"""The Race page, on which the lanes learn side by side."""
