from counterexample_orchestrator.search.lanes import OPTIONAL_FAMILIES


def only(*families):
    """An attack's options. A test of one family need not wait for the others."""
    return {"skip_families": [each for each in OPTIONAL_FAMILIES if each not in families]}
