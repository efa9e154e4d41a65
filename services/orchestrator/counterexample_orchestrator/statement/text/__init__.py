"""From a statement to constraints. Every sentence ends up enforced, restricting nothing, or unread."""
