"""The shapes that a problem can have. Each makes an Outline."""
