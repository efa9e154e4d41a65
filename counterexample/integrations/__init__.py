"""Links to other tools: coding agents over MCP, GitHub, exported tests, and test drivers for threaded services."""
