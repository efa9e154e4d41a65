"""The one loop of search, confirm and shrink. Start reading at `loop`."""
