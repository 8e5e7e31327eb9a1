"""The canvas viewer: what Python tells it, and the routes that feed it."""
