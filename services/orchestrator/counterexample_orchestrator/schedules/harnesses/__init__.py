"""What runs in the jail, on any Python from 3.8: building a threaded program, and running it in every way."""
