"""The servers under load."""
