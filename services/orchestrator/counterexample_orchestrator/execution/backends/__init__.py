"""The places where code can run: our own sandbox, any Judge0, and Nebius Sandboxes."""
