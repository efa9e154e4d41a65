"""The life of a run: its budget, its events and their store."""
