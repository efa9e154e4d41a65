"""Nebius AI Cloud on loopback, for the real SDK to call."""
