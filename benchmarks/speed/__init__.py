"""Inputs a second, cold start and memory."""
