"""Threaded programs with bugs, their right twins, and patches that cheat."""
