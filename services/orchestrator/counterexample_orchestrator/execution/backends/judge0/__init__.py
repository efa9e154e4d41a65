"""Any Judge0-compatible server as a back end, using stock features only."""
