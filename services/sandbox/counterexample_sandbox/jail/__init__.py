"""The jail. `client` is the service's side; `launcher` is the small process that forks and supervises runs."""
