"""From a statement, a signature and examples to a Spec. Knows nothing of gRPC or SQL."""
