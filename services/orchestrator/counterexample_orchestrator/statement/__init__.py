"""From a statement, a signature and examples to a Spec. Start reading at `understanding`."""
