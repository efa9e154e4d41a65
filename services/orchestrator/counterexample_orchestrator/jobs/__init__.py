"""One folder for each kind of run. Each has `intake`, which reads the request, and `job`, which has the steps."""
