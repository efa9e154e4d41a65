"""Nebius Sandboxes (Contree) as a back end: each batch is one disposable instance with no network."""
