"""The orchestrator service: runs jobs and keeps their record."""
