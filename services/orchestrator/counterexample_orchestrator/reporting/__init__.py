"""What every job says as it goes: its steps, notes and counts."""
