"""Asking models: the provider, routing, prices, recordings, and the check of every reply."""
