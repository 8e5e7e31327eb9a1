"""Scores of whole cases, and what can be said about them."""
