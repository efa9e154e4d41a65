"""The command line: a plain gRPC client of the orchestrator."""
