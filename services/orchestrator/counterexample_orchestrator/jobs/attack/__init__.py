"""The attack job. Start reading at `job`."""
