"""Gathering what a run is sent: projects, git changes, C and C++ sources, and the packages that they use.

`gathering` alone decides which of a user's files may leave their machine.
"""
