"""Stubs generated from proto/counterexample/v1 by `make stubs`."""
