"""Changing an input as little as will make it legal. Start reading at `fitting`."""
