"""The research service: looks things up on the web, within an allowance."""
