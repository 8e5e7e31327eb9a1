"""Serving the app: where it listens, how a browser gets in, and a server beside a notebook."""
