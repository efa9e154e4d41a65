"""The sandbox service: runs untrusted programs in jails."""
