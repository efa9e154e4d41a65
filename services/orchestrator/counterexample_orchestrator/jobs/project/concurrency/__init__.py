"""The gates that a patch to a threaded program must pass."""
