"""The interleave job, and the gates that a repair of a threaded program must pass."""
