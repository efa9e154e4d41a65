"""The target of attacks and of a project's properties: a program, and its oracle if it has one."""
