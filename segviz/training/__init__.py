"""Scoring inside a training loop, one batch at a time."""
