"""Verdicts on real problems: accepted solutions must not be blamed, and rejected ones should be."""
