"""The one repair loop, over any rules: edits, locks, dispatches, patches and the router."""
