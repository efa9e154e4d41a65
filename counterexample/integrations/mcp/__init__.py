"""The MCP server, through which coding agents use the jobs."""
