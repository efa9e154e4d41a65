"""The bugs that small random inputs miss, attacked by us and by two peers."""
