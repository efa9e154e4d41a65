from counterexample_orchestrator.search.lanes import OPTIONAL_FAMILIES


def only(*families):
    """An attack's options. A test of one family need not wait for the others."""
    return {"skip_families": [family for family in OPTIONAL_FAMILIES if family not in families]}
