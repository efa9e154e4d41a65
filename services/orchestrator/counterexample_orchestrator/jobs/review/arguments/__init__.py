"""Making the arguments of a call: builders, from types and from patterns."""
