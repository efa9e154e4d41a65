"""Running a threaded program under the scheduler, for the interleave job and for a project's gates."""
