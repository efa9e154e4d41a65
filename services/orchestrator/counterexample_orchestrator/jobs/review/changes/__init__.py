"""What a change touched: the outline of each file, its changed functions, and their callers."""
