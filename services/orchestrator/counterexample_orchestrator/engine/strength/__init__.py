"""What a pass is worth: coverage, sizes, and the mutants that the inputs would catch."""
