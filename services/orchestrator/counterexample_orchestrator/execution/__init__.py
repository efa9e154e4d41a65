"""Calling users' functions: harnesses, batching and back ends."""
