"""Input families and the shrinker. Pure and seeded: no I/O and no clock."""
