"""Which of a user's files may leave their machine. Projects, reviews, includes, MCP and uploads all ask here."""
