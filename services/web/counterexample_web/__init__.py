"""The web page and the Model Lab: a plain client of the orchestrator, with no state of its own."""
