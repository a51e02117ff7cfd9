"""Keeping the graph equal to the files: finding them, parsing what changed, and linking."""
