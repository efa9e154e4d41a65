"""Making a failing input simpler. `shrinker` drives the passes that the other modules hold."""
