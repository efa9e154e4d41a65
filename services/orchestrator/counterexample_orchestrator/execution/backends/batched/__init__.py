"""What the remote back ends share. They run a program only to its end, so each batch of requests is one such run."""
