"""Giving a function and its oracle the same calls, and confirming where their results differ."""
