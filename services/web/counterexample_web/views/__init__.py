"""From reports and events to what the templates show. Any of it may come from a share link, and so from anyone."""
