"""The GitHub App: its settings, and the work that its webhook queues."""
