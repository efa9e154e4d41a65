"""Our own problems, attacked and repaired from their statements with replayed replies."""
