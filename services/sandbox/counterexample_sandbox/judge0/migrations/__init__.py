"""Alembic migrations of the stored submissions."""
