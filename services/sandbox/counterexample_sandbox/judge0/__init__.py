"""The Judge0 v1.13.1 API over the jail. docs/operate/judge0.md lists where it differs, and what it adds."""

VERSION = "1.13.1"  # the official SDK accepts only the versions that it knows
