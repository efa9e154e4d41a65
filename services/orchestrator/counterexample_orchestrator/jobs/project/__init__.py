"""The repair and verify jobs: a project's own rules, from its counterexample.toml."""
