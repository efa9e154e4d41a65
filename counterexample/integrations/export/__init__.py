"""A report's counterexample as a test, or as input and answer files."""
