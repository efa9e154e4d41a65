"""Checking a pull request: all that the GitHub Action and the GitHub App share."""
