"""Seeded edits to real libraries, reviewed. docs/reference/benchmarks.md gives the method and the figures."""
