"""What every service shares: health, reflection, authentication, logs and life cycle."""
