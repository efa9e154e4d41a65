"""Seeded edits to real libraries, reviewed. docs/benchmarks-review.md gives the method and the figures."""
