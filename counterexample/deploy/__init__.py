"""Deploying the services to Nebius AI Cloud. Nothing is kept on this machine: the cloud holds all of the state."""
