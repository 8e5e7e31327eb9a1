"""Scores of one pair under given settings."""
