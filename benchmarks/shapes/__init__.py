"""Every kind of problem, in eight languages."""
